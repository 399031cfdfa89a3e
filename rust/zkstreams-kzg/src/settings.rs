//! A trusted setup on the devices of a stream set.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fmt, fs};

use zkstreams::bls12_381::{Fr, G1, G1Affine};
use zkstreams::kzg::{CellKey, OpeningKey, Setup};
use zkstreams::{ByteOrder, CudaStreams, Field, Ntt, Order, StreamSet, msm};

use crate::setup::invalid;
use crate::{Error, FIELD_ELEMENTS_PER_BLOB, FIELD_ELEMENTS_PER_CELL, Result, TrustedSetup};

/// A trusted setup that is ready for use on a stream set. Threads may share it.
///
/// Each GPU keeps 192 MiB of tables, and 384 MiB more from the first proof of cells on. On a card of under 6 GiB, under a
/// memory limit and on the CPU backend they are smaller.
pub struct KzgSettings {
    pub(crate) streams: CudaStreams,
    pub(crate) opening_key: OpeningKey<G1>,
    setup: TrustedSetup,
    cell_key: OnceLock<CellKey<G1>>,
    /// Held while the cell key is being made.
    preparing: Mutex<()>,
}

impl KzgSettings {
    /// Checks the setup and puts it on the devices. Monomial points that it lacks are computed when cells need them.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` if a Lagrange point is outside the subgroup, if they do not sum to the generator, or if they
    /// do not fit the monomial points. Without those, nothing checks their order.
    pub fn new(streams: CudaStreams, setup: TrustedSetup) -> Result<Self> {
        let opening_key = OpeningKey::new(&streams, Setup::lagrange(setup.g1_lagrange()))
            .map_err(|error| setup.lagrange.explain(error))?;
        let settings = Self { streams, opening_key, setup, cell_key: OnceLock::new(), preparing: Mutex::new(()) };
        settings.check_basis().map(|()| settings)
    }

    /// Loads lists of compressed points: 4,096, 4,096 and 65.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` if a list is incomplete, and those of [`TrustedSetup::from_bytes`] and [`new`](Self::new).
    pub fn load_trusted_setup(
        streams: CudaStreams,
        g1_monomial_bytes: &[u8],
        g1_lagrange_bytes: &[u8],
        g2_monomial_bytes: &[u8],
    ) -> Result<Self> {
        Self::new(
            streams,
            TrustedSetup::from_bytes(g1_monomial_bytes, g1_lagrange_bytes, g2_monomial_bytes)?.complete()?,
        )
    }

    /// Loads the same lists from c-kzg's text or the ceremony's JSON.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` if a list is incomplete, and those of [`TrustedSetup::parse`] and [`new`](Self::new).
    pub fn parse_kzg_trusted_setup(streams: CudaStreams, trusted_setup: &str) -> Result<Self> {
        Self::new(streams, TrustedSetup::parse(trusted_setup)?.complete()?)
    }

    /// Loads a file of either form.
    ///
    /// # Errors
    /// `LoadingTrustedSetupFailed` if it cannot be read as UTF-8, and those of
    /// [`parse_kzg_trusted_setup`](Self::parse_kzg_trusted_setup).
    pub fn load_trusted_setup_file(streams: CudaStreams, path: impl AsRef<Path>) -> Result<Self> {
        let failed = |source| Error::LoadingTrustedSetupFailed { path: path.as_ref().into(), source };
        Self::parse_kzg_trusted_setup(streams, &fs::read_to_string(&path).map_err(failed)?)
    }

    /// The streams that it works on.
    pub fn streams(&self) -> &StreamSet {
        &self.streams
    }

    /// The setup that it was made from.
    pub fn trusted_setup(&self) -> &TrustedSetup {
        &self.setup
    }

    /// Makes the tables for proofs of cells now, rather than in the first call that needs them.
    ///
    /// # Errors
    /// `InvalidTrustedSetup` if a monomial point is outside the subgroup. After a lack of memory, a later call tries again.
    pub fn prepare_cell_proofs(&self) -> Result<()> {
        self.cell_key().map(drop)
    }

    /// Commits to the polynomial with these coefficients, lowest first, by the Lagrange points.
    fn commit_to_coefficients(&self, coefficients: &[Fr]) -> Result<G1Affine> {
        let mut values = coefficients.to_vec();
        values.resize(FIELD_ELEMENTS_PER_BLOB, Fr::default());
        Ntt::for_len(values.len())?.with_evaluation_order(Order::BitReversed).forward(&self.streams, &mut values)?;
        let mut commitment = [G1Affine::infinity()];
        self.opening_key.commit(&self.streams, &mut commitment, &Fr::slice_to_bytes(&values, ByteOrder::Big)?)?;
        Ok(commitment[0])
    }

    pub(crate) fn cell_key(&self) -> Result<&CellKey<G1>> {
        // It guards no data, so a panic cannot have left any half written.
        let _turn = self.preparing.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(key) = self.cell_key.get() {
            return Ok(key);
        }
        let (list, setup) = match self.setup.g1_monomial() {
            [] => (&self.setup.lagrange, Setup::lagrange(self.setup.g1_lagrange())),
            points => (&self.setup.monomial, Setup::monomial(points)),
        };
        let key = CellKey::new(&self.streams, setup, FIELD_ELEMENTS_PER_CELL).map_err(|error| list.explain(error))?;
        Ok(self.cell_key.get_or_init(|| key))
    }

    /// Any other valid points would give wrong commitments and no error. This catches a mix-up, not a forgery.
    fn check_basis(&self) -> Result<()> {
        if self.commit_to_coefficients(&[Fr::from_u64(1)])? != G1Affine::generator() {
            return Err(invalid(if self.setup.g1_lagrange()[0] == G1Affine::generator() {
                "its G1 points are in monomial form, since the first is the generator; the Lagrange form must come first"
            } else {
                "its G1 points are not in Lagrange form, since they do not sum to the generator"
            }));
        }
        // The sum is blind to the order, but a polynomial whose coefficients all differ is not.
        let monomial = self.setup.g1_monomial();
        let coefficients: Vec<_> = (1..=monomial.len() as u64).map(Fr::from_u64).collect();
        if self.commit_to_coefficients(&coefficients)? != msm(&self.streams, monomial, &coefficients)? {
            return Err(invalid(
                "its Lagrange points do not fit its monomial points: they are out of order, as when bit-reversed, or from \
                 another ceremony",
            ));
        }
        Ok(())
    }
}

/// Leaves out the points.
impl fmt::Debug for KzgSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KzgSettings").field("streams", &self.streams).finish_non_exhaustive()
    }
}
