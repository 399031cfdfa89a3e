//! Ethereum's KZG on GPUs: the commitments and proofs of EIP-4844, and the cells, cell proofs and recovery of EIP-7594.
//!
//! The names and byte formats are those of the `c-kzg` crate, and each function has a `_batch` form that spreads many
//! blobs over a stream set. Verification stays with `c-kzg`.
//!
//! ```no_run
//! use zkstreams_kzg::{Blob, CudaStreams, KzgSettings};
//!
//! let kzg = KzgSettings::load_trusted_setup_file(CudaStreams::auto()?, "trusted_setup.txt")?;
//! let blob = Blob::from_bytes(&std::fs::read("blob.bin")?)?;
//! let commitment = kzg.blob_to_kzg_commitment(&blob)?;
//! let (cells, proofs) = kzg.compute_cells_and_kzg_proofs(&blob)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bytes;
mod cells;
mod error;
mod openings;
mod settings;
mod setup;

pub use bytes::{Blob, Bytes32, Bytes48, Cell, KzgCommitment, KzgProof};
pub use error::{Error, Result};
pub use settings::KzgSettings;
pub use setup::TrustedSetup;
pub use zkstreams::{self, CudaStreams};

/// The size of a scalar, as a big-endian integer.
pub const BYTES_PER_FIELD_ELEMENT: usize = 32;
/// The size of a commitment, as a compressed point.
pub const BYTES_PER_COMMITMENT: usize = 48;
/// The size of a proof, as a compressed point.
pub const BYTES_PER_PROOF: usize = 48;
/// The scalars in a blob.
pub const FIELD_ELEMENTS_PER_BLOB: usize = 4096;
/// The scalars in all cells of a blob.
pub const FIELD_ELEMENTS_PER_EXT_BLOB: usize = 2 * FIELD_ELEMENTS_PER_BLOB;
/// The scalars in a cell.
pub const FIELD_ELEMENTS_PER_CELL: usize = 64;
/// The size of a blob.
pub const BYTES_PER_BLOB: usize = FIELD_ELEMENTS_PER_BLOB * BYTES_PER_FIELD_ELEMENT;
/// The size of a cell.
pub const BYTES_PER_CELL: usize = FIELD_ELEMENTS_PER_CELL * BYTES_PER_FIELD_ELEMENT;
/// The cells of a blob, of which any half gives the others.
pub const CELLS_PER_EXT_BLOB: usize = FIELD_ELEMENTS_PER_EXT_BLOB / FIELD_ELEMENTS_PER_CELL;

/// All cells of one blob.
pub type CellsPerExtBlob = [Cell; CELLS_PER_EXT_BLOB];
/// The proofs of those.
pub type ProofsPerExtBlob = [KzgProof; CELLS_PER_EXT_BLOB];
