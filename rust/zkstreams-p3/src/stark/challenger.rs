//! A challenger that grinds on the devices.

use p3_challenger::{CanObserve, CanSample, CanSampleBits, GrindingChallenger};
use p3_field::PrimeCharacteristicRing;
use zkstreams::hash::Puzzle;
use zkstreams::{Error, Result};

use super::ResidentPcs;
use super::config::{Config, Duplex};
use crate::native_elements;

/// Passes everything else on to the config's challenger.
pub(super) struct Grinder<'a, SC: Config> {
    inner: &'a mut SC::Duplex,
    pcs: &'a ResidentPcs<SC>,
    /// Plonky3's trait cannot report one.
    failure: Option<Error>,
}

impl<'a, SC: Config> Grinder<'a, SC> {
    /// Fails if `steps` does, or any grinding in it.
    pub(super) fn run<T>(
        pcs: &'a ResidentPcs<SC>,
        inner: &'a mut SC::Duplex,
        steps: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut grinder = Self { inner, pcs, failure: None };
        let result = steps(&mut grinder);
        grinder.failure.map_or(result, Err)
    }
}

impl<SC: Config<Duplex: CanObserve<T>>, T> CanObserve<T> for Grinder<'_, SC> {
    fn observe(&mut self, value: T) {
        CanObserve::<T>::observe(self.inner, value);
    }
}

impl<SC: Config> CanSample<SC::Val> for Grinder<'_, SC> {
    fn sample(&mut self) -> SC::Val {
        CanSample::<SC::Val>::sample(self.inner)
    }
}

impl<SC: Config> CanSampleBits<usize> for Grinder<'_, SC> {
    fn sample_bits(&mut self, bits: usize) -> usize {
        self.inner.sample_bits(bits)
    }
}

impl<SC: Config> GrindingChallenger for Grinder<'_, SC> {
    type Witness = SC::Val;

    fn grind(&mut self, bits: usize) -> SC::Val {
        if bits == 0 {
            return SC::Val::ZERO;
        }
        let (state, witness_index) = self.inner.next_state();
        let puzzle = Puzzle {
            state: native_elements(&state),
            witness_index: witness_index as u32,
            // Samples are taken from the end of the rate.
            sample_index: SC::Duplex::SHAPE.rate - 1,
            bits: bits.try_into().unwrap_or(u32::MAX),
        };
        let witness = self.pcs.hashes.challenger.grind(self.pcs.streams(), &puzzle).unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            0
        });
        let witness = SC::Val::from_u64(witness);
        // This advances the transcript. The witness passes unless the proof has failed, or is only rehearsed.
        let _ = self.inner.check_witness(bits, witness);
        witness
    }
}
