//! What can go wrong. A message speaks of the file as "it", so that it reads well after the file's name.

use crate::Curve;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal of a key or a witness, or a failure of the machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are those of another kind of file.
    #[error("it should be {expected}, but is {found}")]
    WrongKind {
        /// What the call reads.
        expected: &'static str,
        /// What the first bytes say.
        found: &'static str,
    },
    /// The file is cut short, its parts disagree, or it holds an invalid number or point.
    #[error("{0}")]
    Malformed(String),
    /// The file is for another proof system or field, or of a later version.
    #[error("{0}")]
    Unsupported(String),
    /// The witness was computed in the field of the other curve.
    #[error("it is a witness for {witness}, but the key is for {key}")]
    OtherCurve {
        /// The witness's curve.
        witness: Curve,
        /// The key's curve.
        key: Curve,
    },
    /// The witness has another length than the key's circuit needs.
    #[error("it is a witness for another circuit: it has {values} values, but the key has {variables} variables")]
    OtherCircuit {
        /// The witness's length.
        values: usize,
        /// The length that the key needs.
        variables: usize,
    },
    /// The proof does not verify. A key lacks the matrix C, so it cannot tell which constraint is broken.
    #[error(
        "it does not satisfy the key's constraints; if `snarkjs wtns check` passes it, the key is damaged or for another circuit"
    )]
    Unsatisfied,
    /// The system gave no random numbers for the blinding.
    #[error("the system has no randomness: {0}")]
    NoRandomness(String),
    /// A device failed, or memory ran out.
    #[error(transparent)]
    Library(#[from] zkstreams::Error),
}

impl Error {
    /// For a call in which every argument that can be wrong comes from a file.
    pub(crate) fn of_contents(error: zkstreams::Error) -> Self {
        use zkstreams::ErrorKind::{InvalidArgument, InvalidElement, InvalidPoint, LengthMismatch};

        match error.kind() {
            InvalidArgument | LengthMismatch | InvalidElement { .. } | InvalidPoint { .. } => damaged(error),
            _ => error.into(),
        }
    }
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Malformed(format!("it is damaged: {cause}"))
}
