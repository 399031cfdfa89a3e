//! For the types of `ff` and `group` 0.13: those of halo2curves and its forks, and of `pasta_curves` 0.5.

use ff_13::{Field, PrimeField};
use group_13::Curve;
use group_13::prime::PrimeCurveAffine as CurveAffine;

#[path = "generic/mod.rs"]
mod generic;

pub use generic::*;
