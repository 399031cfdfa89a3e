//! Poseidon2 over BabyBear, KoalaBear and Goldilocks: the permutation, a sponge over rows, compression and grinding.
//! The manual's page on STARKs has examples.

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::columns::raw::RawColumns;
use crate::error::{check, output};
use crate::handle::Owned;
use crate::{Columns, Contains, Field, Resident, ResidentMut, Result, Source, StreamSet};

/// The lengths of a hash, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Of the permutation's state: 16 or 24 in the 31-bit fields, and 8 or 12 in Goldilocks.
    pub width: u32,
    /// Of each block that the sponge takes in.
    pub rate: u32,
    /// Of a digest, which is the start of a state.
    pub digest_length: u32,
}

/// The round constants of Poseidon2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoundConstants<F> {
    /// A whole state for each of the first external rounds, of which there are at most 8.
    pub initial: Vec<F>,
    /// One for each internal round, of which there are at most 64.
    pub internal: Vec<F>,
    /// For as many external rounds again.
    pub terminal: Vec<F>,
}

/// A permutation with its [`Shape`]. It belongs to no device: each shard of an operand is worked on by its own stream.
#[derive(Debug)]
pub struct Hash<F> {
    pub(crate) handle: Owned<sys::zks_hash>,
    shape: Shape,
    field: PhantomData<F>,
}

impl<F: Field> Hash<F> {
    /// Poseidon2 with the S-box and the matrices that Plonky3 has for the field and the width.
    ///
    /// # Errors
    /// `Unsupported` for another field or width, `LengthMismatch` unless the constants make whole rounds, and
    /// `InvalidArgument` unless the rate and the digest are shorter than the state.
    pub fn poseidon2(shape: Shape, constants: &RoundConstants<F>) -> Result<Self> {
        let setup = sys::zks_poseidon2_setup {
            struct_size: size_of::<sys::zks_poseidon2_setup>(),
            field: F::ID,
            width: shape.width,
            rate: shape.rate,
            digest_length: shape.digest_length,
            initial: constants.initial.span().0,
            internal: constants.internal.span().0,
            terminal: constants.terminal.span().0,
            reserved: 0,
        };
        // SAFETY: the constants are borrowed for the call, which copies them.
        let handle = Owned(output(|handle| unsafe { sys::zks_poseidon2_create(&setup, handle) })?);
        Ok(Self { handle, shape, field: PhantomData })
    }

    /// The lengths that it was made with.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Permutes states that lie end to end.
    ///
    /// # Errors
    /// `LengthMismatch` unless each shard has whole states.
    pub fn permute(&self, states: &mut (impl ResidentMut<Item = F> + ?Sized)) -> Result<()> {
        let states = states.raw_shards()?;
        // SAFETY: the states are borrowed exclusively, and the library orders what outlasts the call.
        check(unsafe { sys::zks_hash_permute(self.handle.0, states.raw()) })
    }

    /// Writes a digest for each row, as Plonky3's `PaddingFreeSponge` does. An element of an extension counts as its
    /// coefficients.
    ///
    /// # Errors
    /// `LengthMismatch` unless all columns have a row for each digest, and `WrongDevice` if a row is not on one device.
    pub fn hash_rows(
        &self,
        digests: &mut (impl ResidentMut<Item = F> + ?Sized),
        columns: &(impl Columns<Item: Contains<F>> + ?Sized),
    ) -> Result<()> {
        let (digests, raw) = (digests.raw_shards()?, RawColumns::of(columns)?);
        let request = sys::zks_hash_rows_request {
            struct_size: size_of::<sys::zks_hash_rows_request>(),
            digests: digests.raw(),
            columns: raw.raw(),
            column_field: field_of(columns),
            reserved: 0,
        };
        // SAFETY: an exclusive output and shared inputs, and the library orders what outlasts the call.
        check(unsafe { sys::zks_hash_rows(self.handle.0, &request) })
    }

    /// Makes one digest of each two neighbours, as Plonky3's `TruncatedPermutation` does.
    ///
    /// # Errors
    /// `LengthMismatch` unless the input is twice as long as the output, and each shard of that has whole digests.
    /// `InvalidArgument` if two digests are longer than a state.
    pub fn compress(
        &self,
        output: &mut (impl ResidentMut<Item = F> + ?Sized),
        input: &(impl Resident<Item = F> + ?Sized),
    ) -> Result<()> {
        let (output, input) = (output.raw_shards()?, input.raw_shards()?);
        // SAFETY: an exclusive output and a shared input, and the library orders what outlasts the call.
        check(unsafe { sys::zks_hash_compress(self.handle.0, output.raw(), input.raw()) })
    }

    /// The smallest integer that solves the puzzle. It waits.
    ///
    /// # Errors
    /// `InvalidArgument` if an index is outside the state, or no element of the field is a witness.
    pub fn grind(&self, streams: &(impl AsRef<StreamSet> + ?Sized), puzzle: &Puzzle<'_, F>) -> Result<u64> {
        let request = sys::zks_grind_request {
            struct_size: size_of::<sys::zks_grind_request>(),
            state: puzzle.state.span().0,
            witness_index: puzzle.witness_index,
            sample_index: puzzle.sample_index,
            bits: puzzle.bits,
            reserved: 0,
        };
        // SAFETY: the state is borrowed for the call, and the output is valid.
        output(|witness| unsafe { sys::zks_hash_grind(streams.as_ref().raw(), self.handle.0, &request, witness) })
    }
}

/// A proof of work.
#[derive(Clone, Copy, Debug)]
pub struct Puzzle<'a, F> {
    /// What is permuted.
    pub state: &'a [F],
    /// The element that the witness replaces.
    pub witness_index: u32,
    /// The element of the permuted state that is tested.
    pub sample_index: u32,
    /// How many of the low bits of its integer must be zero.
    pub bits: u32,
}

pub(crate) fn field_of<C: Columns + ?Sized>(_: &C) -> sys::zks_field {
    C::Item::ID
}
