//! Memory that devices can use. Its kind is in its type: the host cannot read a [`DeviceVec`], and no kernel takes a
//! `Vec`.

mod operand;
mod resident;
mod segment;
mod shared;
mod slice;
mod vec;
mod wiping;

#[cfg(any(feature = "point-ntt", feature = "small-msm"))]
pub(crate) use operand::RawSpan;
pub(crate) use operand::raw_spans;
pub use operand::{Destination, Source};
#[cfg(feature = "stark")]
pub(crate) use resident::RawShards;
pub use resident::{Resident, ResidentMut};
pub use segment::{GlobalPointer, Segment, SegmentPart};
pub use shared::{ManagedVec, PinnedVec};
pub use slice::{DeviceSlice, Reach};
pub use vec::{Available, DeviceVec};
pub use wiping::{Wiping, set_wiping};
