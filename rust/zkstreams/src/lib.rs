//! MSM, NTT and data movement across the GPUs of one machine.
//!
//! Calls enqueue work on a [`Stream`] and return. The library orders work that touches the same memory, on whichever
//! streams it runs, so safe code cannot race or use freed memory. The same API runs on a CPU backend.
//!
//! ```
//! use zkstreams::{Bases, CudaStreams, DeviceVec, Field, Ntt, bn254};
//!
//! let streams = CudaStreams::auto()?;
//! let points = vec![bn254::G1Affine::generator(); 1 << 10];
//! let bases = Bases::upload(&streams, &points)?;
//!
//! let mut poly = DeviceVec::from_slice(&streams[0], &[bn254::Fr::from_u64(1); 1 << 10])?;
//! Ntt::new(10)?.inverse(&streams[0], &mut poly)?;
//! assert_eq!(bases.msm(&streams, &poly)?, bn254::G1Affine::generator());
//! # Ok::<(), zkstreams::Error>(())
//! ```

mod arithmetic;
mod bases;
mod catalog;
#[cfg(any(feature = "expressions", feature = "merkle", feature = "polynomials"))]
mod columns;
mod dry_run;
#[cfg(feature = "encodings")]
pub mod encoding;
mod error;
mod event;
#[cfg(feature = "expressions")]
pub mod expression;
mod extension;
mod field;
#[cfg(feature = "stark")]
pub mod fri;
#[cfg(feature = "groth16")]
pub mod groth16;
mod handle;
#[cfg(feature = "merkle")]
pub mod hash;
mod index_list;
pub mod kernel;
#[cfg(feature = "kzg")]
pub mod kzg;
mod matrix;
mod memory;
#[cfg(feature = "merkle")]
pub mod merkle;
#[cfg(doctest)]
mod misuse;
mod msm;
#[cfg(feature = "expressions")]
pub mod multilinear;
mod ntt;
mod pending;
mod point;
mod point_arithmetic;
#[cfg(feature = "point-ntt")]
mod point_ntt;
#[cfg(feature = "polynomials")]
pub mod polynomial;
mod rehearsal;
mod scalar;
mod settings;
mod sharded;
#[cfg(feature = "small-msm")]
pub mod small_msm;
#[cfg(feature = "sparse")]
pub mod sparse;
#[cfg(feature = "stark")]
pub mod stark;
mod stream;
mod stream_set;
pub mod vector;

pub use arithmetic::Arithmetic;
pub use bases::{Bases, BasesOptions, Placement, RecordLayout};
pub use bytemuck::Pod;
pub use catalog::*;
#[cfg(any(feature = "expressions", feature = "merkle", feature = "polynomials"))]
pub use columns::{Columns, ColumnsMut, Contains, Matrix};
#[allow(deprecated, reason = "released")]
pub use dry_run::{dry_run, in_dry_run};
pub use error::{Error, ErrorKind, Refused, Result};
pub use event::Event;
pub use extension::ExtensionField;
pub use field::{ByteOrder, Field, U256};
pub use index_list::IndexList;
pub use matrix::{Major, ShardedMatrix, Split};
pub use memory::*;
pub use msm::{BasesView, PendingBatch, PendingMsm, fixed_base, msm};
pub use ntt::{Direction, Layout, Ntt, NttSteps, Order};
pub use pending::{PendingElement, PendingVec};
pub use point::{Affine, Group, PointCheck};
#[cfg(feature = "point-ntt")]
pub use point_ntt::PointColumns;
pub use rehearsal::rehearse;
pub use scalar::{Bit, MsmScalar, Scalar, Scalars};
pub use settings::{PeerUse, cap_host_threads, host_threads, set_peer_use};
pub use sharded::{Distribution, Replicated, Sharded, Sharding};
pub use stream::{Backend, DeviceProperties, MemoryUsage, Stream};
pub use stream_set::{CudaStreams, Priority, StreamSet, gpu_count};

mod sealed {
    pub trait Sealed {}
}
