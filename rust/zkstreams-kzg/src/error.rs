//! What can go wrong. Indexes of blobs count within the call's batch.

use zkstreams::ErrorKind;

use crate::FIELD_ELEMENTS_PER_BLOB;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal of the input, which says where it is wrong, or a failure of the machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A blob has a number that is no scalar.
    #[error("blob {blob}: element {element} is not below the modulus of the scalar field")]
    InvalidBlob {
        /// The first such blob.
        blob: usize,
        /// Its first such element.
        element: usize,
    },
    /// A cell has a number that is no scalar.
    #[error("blob {blob}: element {element} of cell {cell} is not below the modulus of the scalar field")]
    InvalidCell {
        /// The first such blob.
        blob: usize,
        /// The cell index of its first such cell.
        cell: u64,
        /// Its first such element.
        element: usize,
    },
    /// The point at which a blob is to be opened is no scalar.
    #[error("blob {blob}: z is not below the modulus of the scalar field")]
    InvalidZ {
        /// The first such blob.
        blob: usize,
    },
    /// A commitment is no point of the group.
    #[error("blob {blob}: its commitment is not a compressed point of G1's prime-order subgroup")]
    InvalidKzgCommitment {
        /// The first such blob.
        blob: usize,
    },
    /// A blob has too few or too many cells, or indexes that are out of range or do not ascend.
    #[error("{0}")]
    InvalidCellIndices(String),
    /// Bytes of another length than their type's.
    #[error("{0}")]
    InvalidBytesLength(String),
    /// Text that is not hexadecimal.
    #[error("{0}")]
    InvalidHexFormat(String),
    /// A setup that is malformed, or whose points are invalid or do not fit each other.
    #[error("{0}")]
    InvalidTrustedSetup(String),
    /// Lists that go together have different lengths.
    #[error("{0}")]
    MismatchLength(String),
    /// The setup's file could not be read.
    #[error("{}: {source}", path.display())]
    LoadingTrustedSetupFailed {
        /// The file.
        path: std::path::PathBuf,
        /// Why.
        source: std::io::Error,
    },
    /// A device failed, or memory ran out.
    #[error(transparent)]
    Library(#[from] zkstreams::Error),
}

impl Error {
    /// For a call in which only the blobs can have a bad element.
    pub(crate) fn of_blobs(error: zkstreams::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidElement { index } => {
                Self::InvalidBlob { blob: index / FIELD_ELEMENTS_PER_BLOB, element: index % FIELD_ELEMENTS_PER_BLOB }
            }
            _ => error.into(),
        }
    }
}

pub(crate) fn check_same_length(a: usize, a_name: &str, b: usize, b_name: &str) -> Result<()> {
    if a == b { Ok(()) } else { Err(Error::MismatchLength(format!("there are {a} {a_name} but {b} {b_name}"))) }
}

/// A zeroed vector, or an error where `vec!` would abort.
pub(crate) fn zeroed_vec<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let no_room = |()| zkstreams::Error::new(ErrorKind::OutOfMemory, "the host has no room for the results").into();
    bytemuck::try_zeroed_vec(len).map_err(no_room)
}
