//! KZG on batches of blobs, in the G1 of any curve with a pairing and for any power-of-two length. For Ethereum's sizes
//! and byte formats, use the crate `zkstreams-kzg`.
//!
//! A blob is the `n` values of a polynomial at the `n`-th roots of unity, in bit-reversed order. Its cells are its values
//! at the `2n`-th roots, in that order too, in pieces of one length. Scalars are big-endian integers of 32 bytes. Every
//! argument holds the items of all blobs end to end, and the streams get whole blobs.
//!
//! ```
//! use zkstreams::kzg::{OpeningKey, Setup};
//! use zkstreams::{CudaStreams, U256, bn254::G1Affine, fixed_base};
//!
//! let streams = CudaStreams::auto()?;
//! let powers = fixed_base(&streams[0], &G1Affine::generator(), &[1, 5].map(U256::from))?.to_vec()?; // the secret is 5
//! let key = OpeningKey::new(&streams, Setup::monomial(&powers))?;
//! let mut blob = [0; 64];
//! (blob[31], blob[63]) = (3, 1); // 2 + x, at 1 and -1
//! let mut commitment = [G1Affine::infinity()];
//! key.commit(&streams, &mut commitment, &blob)?;
//! assert_eq!(commitment[0], powers[0] + powers[0] + powers[1]);
//! # Ok::<(), zkstreams::Error>(())
//! ```
//!
//! # Errors
//! Every call fails with `LengthMismatch` unless its arguments hold the same whole number of blobs, with `InvalidElement`
//! at the first scalar that is not below the modulus, and with `WrongDevice` if no stream is on a device of the key.

use std::marker::PhantomData;

use zkstreams_sys as sys;

use crate::error::{check, output};
use crate::handle::Owned;
use crate::{Affine, Destination, Error, ErrorKind, Group, Result, Source, StreamSet};

/// The `n` points of a trusted setup in natural order, in either form.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a, G: Group> {
    points: &'a [Affine<G>],
    basis: sys::zks_kzg_basis,
    table_bytes: usize,
}

impl<'a, G: Group> Setup<'a, G> {
    /// The commitments to the Lagrange polynomials. An [`OpeningKey`] is made soonest from these.
    pub fn lagrange(points: &'a [Affine<G>]) -> Self {
        Self { points, basis: sys::ZKS_KZG_LAGRANGE, table_bytes: 0 }
    }

    /// The commitments to the powers of `x`. A [`CellKey`] is made soonest from these.
    pub fn monomial(points: &'a [Affine<G>]) -> Self {
        Self { points, basis: sys::ZKS_KZG_MONOMIAL, table_bytes: 0 }
    }

    /// Bounds what a key takes on each device. By default an opening key takes 512 times the points on a GPU and 32 times
    /// on the CPU backend, and a cell key twice that, but neither more than a sixteenth of the device.
    #[must_use]
    pub fn with_table_bytes(self, bytes: usize) -> Self {
        Self { table_bytes: bytes.max(1), ..self }
    }

    fn key(self, streams: &StreamSet, cell_length: usize) -> Result<Key<G>> {
        let setup = sys::zks_kzg_setup {
            struct_size: size_of::<sys::zks_kzg_setup>(),
            group: G::ID,
            basis: self.basis,
            points: self.points.span().0,
            cell_length,
            table_bytes: self.table_bytes,
            reserved: 0,
        };
        // SAFETY: the points are borrowed for the call.
        let handle = output(|handle| unsafe { sys::zks_kzg_key_create(streams.raw(), &setup, handle) })?;
        Ok(Key { handle: Owned(handle), group: PhantomData })
    }
}

#[derive(Debug)]
struct Key<G> {
    handle: Owned<sys::zks_kzg_key>,
    group: PhantomData<G>,
}

impl<G: Group> Key<G> {
    fn cells(&self, streams: &StreamSet, cells: &mut [u8], proofs: &mut [Affine<G>], blobs: &[u8]) -> Result<()> {
        let request = sys::zks_kzg_cells_request {
            struct_size: size_of::<sys::zks_kzg_cells_request>(),
            key: self.handle.0,
            cells: cells.span_mut().0,
            proofs: proofs.span_mut().0,
            blobs: blobs.span().0,
            reserved: 0,
        };
        // SAFETY: exclusive outputs and a shared input, whose lengths the library checks.
        check(unsafe { sys::zks_kzg_cells(streams.raw(), &request) })
    }
}

/// What commitments and proofs at a point need, on each device of a stream set.
#[derive(Debug)]
pub struct OpeningKey<G: Group>(Key<G>);

impl<G: Group> OpeningKey<G> {
    /// Checks the points, and tabulates their multiples.
    ///
    /// # Errors
    /// `InvalidPoint` at the first point outside the prime-order subgroup, `LengthMismatch` if their number is no power of
    /// two, and `Unsupported` unless `G` is the G1 of a curve with a pairing.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), setup: Setup<'_, G>) -> Result<Self> {
        setup.key(streams.as_ref(), 0).map(Self)
    }

    /// Writes each blob's commitment. See the module for its errors.
    pub fn commit(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        commitments: &mut [Affine<G>],
        blobs: &[u8],
    ) -> Result<()> {
        let request = sys::zks_kzg_commit_request {
            struct_size: size_of::<sys::zks_kzg_commit_request>(),
            key: self.0.handle.0,
            commitments: commitments.span_mut().0,
            blobs: blobs.span().0,
            reserved: 0,
        };
        // SAFETY: an exclusive output and a shared input, whose lengths the library checks.
        check(unsafe { sys::zks_kzg_commit(streams.as_ref().raw(), &request) })
    }

    /// Writes each blob's value at its own point, which may lie in the domain, and the proof of that. See the module for
    /// its errors.
    pub fn open(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        proofs: &mut [Affine<G>],
        values: &mut [u8],
        blobs: &[u8],
        points: &[u8],
    ) -> Result<()> {
        let request = sys::zks_kzg_open_request {
            struct_size: size_of::<sys::zks_kzg_open_request>(),
            key: self.0.handle.0,
            proofs: proofs.span_mut().0,
            values: values.span_mut().0,
            blobs: blobs.span().0,
            points: points.span().0,
            reserved: 0,
        };
        // SAFETY: exclusive outputs and shared inputs, whose lengths the library checks.
        check(unsafe { sys::zks_kzg_open(streams.as_ref().raw(), &request) })
    }

    /// Writes each blob's cells, which take twice its bytes. See the module for its errors.
    pub fn cells(&self, streams: &(impl AsRef<StreamSet> + ?Sized), cells: &mut [u8], blobs: &[u8]) -> Result<()> {
        self.0.cells(streams.as_ref(), cells, &mut [], blobs)
    }
}

/// At least half of the cells of each of some blobs.
#[derive(Clone, Copy, Debug)]
pub struct KnownCells<'a> {
    /// The cells.
    pub cells: &'a [u8],
    /// Of each cell within its blob, where they must ascend.
    pub indexes: &'a [usize],
    /// How many cells each blob has.
    pub counts: &'a [usize],
}

/// What the proofs of cells need, on each device of a stream set.
#[derive(Debug)]
pub struct CellKey<G: Group>(Key<G>);

impl<G: Group> CellKey<G> {
    /// Checks the points, transforms them, and tabulates their multiples. A cell has `cell_length` elements.
    ///
    /// # Errors
    /// Those of [`OpeningKey::new`], and an error if `cell_length` is no power of two or exceeds the number of points.
    pub fn new(streams: &(impl AsRef<StreamSet> + ?Sized), setup: Setup<'_, G>, cell_length: usize) -> Result<Self> {
        if cell_length == 0 {
            return Err(Error::new(ErrorKind::LengthMismatch, "cell_length is 0, which is no power of two"));
        }
        setup.key(streams.as_ref(), cell_length).map(Self)
    }

    /// Writes each blob's cells and, unless `proofs` is empty, the proof of each. See the module for its errors.
    pub fn cells(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        cells: &mut [u8],
        proofs: &mut [Affine<G>],
        blobs: &[u8],
    ) -> Result<()> {
        self.0.cells(streams.as_ref(), cells, proofs, blobs)
    }

    /// The same from some of the cells. It does not check that they agree with each other.
    ///
    /// # Errors
    /// `InvalidArgument` if a blob has fewer than half of its cells, or indexes that are out of range or do not ascend. See
    /// the module for the others.
    pub fn recover(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        cells: &mut [u8],
        proofs: &mut [Affine<G>],
        known: KnownCells<'_>,
    ) -> Result<()> {
        let request = sys::zks_kzg_recover_request {
            struct_size: size_of::<sys::zks_kzg_recover_request>(),
            key: self.0.handle.0,
            cells: cells.span_mut().0,
            proofs: proofs.span_mut().0,
            known_cells: known.cells.span().0,
            indexes: known.indexes.as_ptr(),
            index_count: known.indexes.len(),
            counts: known.counts.as_ptr(),
            blob_count: known.counts.len(),
            reserved: 0,
        };
        // SAFETY: exclusive outputs and shared inputs, each with its own length.
        check(unsafe { sys::zks_kzg_recover(streams.as_ref().raw(), &request) })
    }
}
