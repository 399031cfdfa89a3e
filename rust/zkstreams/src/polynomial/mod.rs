//! Scans, openings and sorting: the steps of a prover between its transforms. They need the feature `polynomials`.
//!
//! A call takes [`Columns`](crate::Columns) where they lie, on one device or sharded, and each part is worked on by the
//! stream that it was allocated on. Challenges and small results may be on the host or on a device. Only a result in
//! ordinary host memory makes a call wait.
//!
//! ```
//! use zkstreams::{CudaStreams, Field, bn254::Fr, polynomial};
//!
//! let streams = CudaStreams::auto()?;
//! let f = streams.scatter(&[5, 0, 1].map(Fr::from_u64))?; // x^2 + 5
//! let g = streams.scatter(&[1, 2].map(Fr::from_u64))?; // 2x + 1
//! let mut values = [Fr::default(); 4];
//! polynomial::evaluate(&mut values, &[&f, &g], &[3, 10].map(Fr::from_u64))?;
//! assert_eq!(values, [14, 7, 105, 21].map(Fr::from_u64));
//! # Ok::<(), zkstreams::Error>(())
//! ```
//!
//! # Errors
//! Every call refuses these, and then changes nothing:
//! - `LengthMismatch`: an empty vector or column, or a [`Matrix`](crate::Matrix) whose parts do not fit its shape.
//! - `InvalidArgument`: no columns, cyclic shards, or an element on the host that is not reduced.
//! - `WrongDevice`: operands of different backends.

mod divide;
mod lookup;
mod open;
mod scan;

pub use divide::{divide_by_linear, divide_by_linear_into, divide_by_vanishing, divide_by_vanishing_on_coset};
pub use lookup::{count, sort, sort_into};
pub use open::{Weights, add_combination, combine, evaluate, evaluate_from_coset};
pub use scan::Scan;
