//! The files of circom and snarkjs: from those tools, and from a known trapdoor where they are missing or too slow.

mod known_key;
mod snarkjs;

pub use known_key::{KnownKey, SectionedFile};
pub use snarkjs::Folder;
