//! For the types of `ff` and `group` 0.14, such as those of `pasta_curves` 0.6.

use ff_14::{Field, PrimeField};
use group_14::{Curve, CurveAffine};

#[allow(clippy::duplicate_mod, reason = "the same code, for other traits")]
#[path = "generic/mod.rs"]
mod generic;

pub use generic::*;
