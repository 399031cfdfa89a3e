//! Transforms whose coefficients and values are points.

use zkstreams_sys as sys;

use crate::error::check;
use crate::memory::{RawSpan, raw_spans};
use crate::sealed::Sealed;
use crate::{Affine, Destination, Error, ErrorKind, Field, Group, Ntt, Result, Sharded, StreamSet};

/// Points that a transform works on in place: any [`Destination`] of them, or a [`Sharded`] batch whose items are whole
/// columns.
pub trait PointColumns<G: Group>: Sealed {
    /// The parts, and how many columns of this length they have if that follows from them.
    #[doc(hidden)]
    fn parts(&mut self, column: usize) -> Result<(Vec<RawSpan>, Option<usize>)>;
}

impl<G: Group, D: Destination<Item = Affine<G>> + ?Sized> PointColumns<G> for D {
    fn parts(&mut self, _: usize) -> Result<(Vec<RawSpan>, Option<usize>)> {
        Ok((vec![self.span_mut()], None))
    }
}

impl<G: Group> PointColumns<G> for Sharded<Affine<G>> {
    fn parts(&mut self, column: usize) -> Result<(Vec<RawSpan>, Option<usize>)> {
        if !self.width().is_multiple_of(column) {
            let message = format!("items of width {} are not whole columns of {column}", self.width());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let spans = self.spans();
        let points = spans.iter().map(|span| span.bytes).sum::<usize>() / size_of::<Affine<G>>();
        Ok((spans.into_iter().map(RawSpan).collect(), Some(points / column)))
    }
}

impl<F: Field> Ntt<F> {
    /// From coefficients to evaluations in a G1 whose scalar field this is, in place, with the plan's root, shift, orders
    /// and layout. The number of columns of a [`Sharded`] batch follows from its shards.
    ///
    /// Points on a device are transformed where they lie, and those on the host are divided by columns over the streams.
    /// They may be infinity or equal. They are not checked: one outside the prime-order subgroup gives meaningless results.
    ///
    /// # Errors
    /// `LengthMismatch` if the points do not fit the plan, `InvalidArgument` if its two strides differ, `WrongDevice` if
    /// the points lie outside the set, and `Unsupported` in G2.
    pub fn forward_points<G: Group<Scalar = F>>(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        points: &mut (impl PointColumns<G> + ?Sized),
    ) -> Result<()> {
        self.run_on_points(streams.as_ref(), sys::ZKS_DIRECTION_FORWARD, points)
    }

    /// Undoes [`forward_points`](Self::forward_points). It turns a KZG setup in monomial form into the Lagrange form.
    ///
    /// # Errors
    /// Those of `forward_points`.
    pub fn inverse_points<G: Group<Scalar = F>>(
        &self,
        streams: &(impl AsRef<StreamSet> + ?Sized),
        points: &mut (impl PointColumns<G> + ?Sized),
    ) -> Result<()> {
        self.run_on_points(streams.as_ref(), sys::ZKS_DIRECTION_INVERSE, points)
    }

    fn run_on_points<G: Group>(
        &self,
        streams: &StreamSet,
        direction: sys::zks_direction,
        points: &mut (impl PointColumns<G> + ?Sized),
    ) -> Result<()> {
        let (parts, columns) = points.parts(self.size())?;
        let parts: Vec<_> = parts.into_iter().map(|part| part.0).collect();
        let plan = sys::zks_ntt_plan { columns: columns.unwrap_or(self.plan.columns), ..self.plan };
        let request = sys::zks_point_ntt_request {
            struct_size: size_of::<sys::zks_point_ntt_request>(),
            group: G::ID,
            direction,
            plan: &plan,
            points: raw_spans(&parts),
            reserved: 0,
        };
        // SAFETY: exclusive parts, whose lengths the library checks.
        check(unsafe { sys::zks_point_ntt(streams.raw(), &request) })
    }
}
