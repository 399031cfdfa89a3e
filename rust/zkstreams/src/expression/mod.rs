//! Expressions over columns, evaluated on every row in one pass. They need the feature `expressions`.
//!
//! Write them in a [`Graph`] with ordinary operators, compile that once, and evaluate the [`Expression`] on any
//! [`Inputs`].
//!
//! ```
//! use zkstreams::expression::{Graph, Inputs};
//! use zkstreams::{CudaStreams, Field, bn254::Fr};
//!
//! let graph = Graph::<Fr>::new();
//! let [now, next] = [0, 1].map(|rotation| graph.rotated_column(0, rotation));
//! let expression = graph.compile(&[now * next + graph.challenge(0)])?;
//!
//! let streams = CudaStreams::auto()?;
//! let column = streams.scatter(&[1, 2, 3].map(Fr::from_u64))?;
//! let mut output = streams.scatter(&[Fr::default(); 3])?;
//! expression.evaluate(&mut output, &Inputs::new().columns(&column).challenges(&[Fr::from_u64(10)]))?;
//! assert_eq!(output.to_vec()?, [12, 16, 13].map(Fr::from_u64));
//! # Ok::<(), zkstreams::Error>(())
//! ```

mod graph;
mod operands;
mod operators;

use std::marker::PhantomData;
use std::ptr;

pub use graph::{Expr, Graph};
pub use operands::{Inputs, Outputs};
use zkstreams_sys as sys;

use crate::error::check;
use crate::handle::Owned;
use crate::{ColumnsMut, Contains, Field, Result};

/// The compiled outputs of a [`Graph`]. It belongs to no device, and any number of threads may use it at once.
///
/// Its first call with matrices of given widths and fields makes the program for those, and later calls reuse that.
#[derive(Debug)]
pub struct Expression<F> {
    pub(crate) handle: Owned<sys::zks_expression>,
    outputs: usize,
    degree: u32,
    field: PhantomData<F>,
}

impl<F: Field> Expression<F> {
    /// The number of outputs.
    pub fn output_count(&self) -> usize {
        self.outputs
    }

    /// The highest degree of an output in the columns, as it was written, or `u32::MAX` if that is larger.
    pub fn degree(&self) -> u32 {
        self.degree
    }

    /// Writes a column for each output, and returns at once. The columns say how many rows there are, and each of their
    /// shards is computed by its own stream. They may be of the base field if their values are.
    ///
    /// # Errors
    /// These name the node, and nothing changes:
    /// - `InvalidArgument` if it reads a column that the inputs lack, or the point without a domain over the base field,
    ///   or if its values do not fit the field of its output.
    /// - `LengthMismatch` if its column, its domain or the list of challenges has the wrong length.
    ///
    /// Also `LengthMismatch` unless there is a column for each output and all are sharded alike, and `WrongDevice` unless
    /// their shards are on the same devices.
    pub fn evaluate<S: Field>(
        &self,
        outputs: &mut (impl ColumnsMut<Item = S> + ?Sized),
        inputs: &Inputs<'_, F>,
    ) -> Result<()>
    where
        F: Contains<S>,
    {
        self.evaluate_mixed(Outputs::new().columns(outputs), inputs)
    }

    /// As [`evaluate`](Self::evaluate), for outputs of which some are of an extension and some of its base field.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_mixed(&self, outputs: Outputs<'_, F>, inputs: &Inputs<'_, F>) -> Result<()> {
        let request = sys::zks_expression_request {
            struct_size: size_of::<sys::zks_expression_request>(),
            outputs: outputs.matrices.raw()?,
            inputs: inputs.matrices.raw()?,
            challenges: inputs.challenges,
            domain: inputs.domain.as_ref().map_or(ptr::null(), ptr::from_ref),
            rotation_step: inputs.rotation_step,
            order: (inputs.order.map(crate::Order::raw))
                .or(inputs.domain.map(|plan| plan.evaluation_order))
                .unwrap_or(sys::ZKS_ORDER_NATURAL),
            ..Default::default()
        };
        // SAFETY: `outputs` borrows its columns exclusively and `inputs` shares the rest; the library checks all lengths.
        check(unsafe { sys::zks_expression_evaluate(self.handle.0, &request) })
    }
}
