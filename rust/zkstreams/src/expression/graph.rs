//! The nodes that expressions are made of.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::{fmt, ptr};

use zkstreams_sys as sys;

use super::Expression;
use crate::error::check;
use crate::handle::Owned;
use crate::{Error, ErrorKind, Field, Result, Source};

/// Holds the nodes of expressions whose constants and challenges are of the field `F`. If that is an extension, columns
/// may also be of its base field, and whatever depends only on those is computed there.
///
/// There is no need to share equal subexpressions: compiling does.
#[derive(Debug, Default)]
pub struct Graph<F> {
    nodes: RefCell<Vec<sys::zks_node>>,
    constants: RefCell<Vec<F>>,
    /// The first node with an operand of another graph. An operator has no way to report that.
    stray: Cell<Option<u32>>,
}

/// A node of a [`Graph`]. `+`, `-` and `*` combine it with another node, or with a field element on the right.
#[derive(Clone, Copy)]
pub struct Expr<'g, F> {
    pub(super) graph: &'g Graph<F>,
    node: u32,
}

impl<F> Expr<'_, F> {
    /// The number by which errors name it.
    pub fn node(&self) -> u32 {
        self.node
    }
}

impl<F> fmt::Debug for Expr<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}", self.node)
    }
}

/// The library refuses anything this large.
fn saturated(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

impl<F: Field> Graph<F> {
    /// An empty graph.
    pub fn new() -> Self {
        Self { nodes: RefCell::default(), constants: RefCell::default(), stray: Cell::default() }
    }

    /// The row's element of a column. Columns are numbered in the order of the [`Inputs`](super::Inputs).
    pub fn column(&self, index: usize) -> Expr<'_, F> {
        self.rotated_column(index, 0)
    }

    /// The first `N` columns.
    pub fn columns<const N: usize>(&self) -> [Expr<'_, F>; N] {
        std::array::from_fn(|index| self.column(index))
    }

    /// The element that many [steps](super::Inputs::rotation_step) after the row, going around the end.
    pub fn rotated_column(&self, index: usize, rotation: i32) -> Expr<'_, F> {
        self.leaf(sys::ZKS_NODE_COLUMN, index, rotation)
    }

    /// A value that is known now.
    pub fn constant(&self, value: F) -> Expr<'_, F> {
        self.constants.borrow_mut().push(value);
        self.leaf(sys::ZKS_NODE_CONSTANT, self.constants.borrow().len() - 1, 0)
    }

    /// A value that each evaluation gives anew, among its [challenges](super::Inputs::challenges).
    pub fn challenge(&self, index: usize) -> Expr<'_, F> {
        self.leaf(sys::ZKS_NODE_CHALLENGE, index, 0)
    }

    /// The row's point of the [domain](super::Inputs::domain), `shift * root^row`.
    pub fn point(&self) -> Expr<'_, F> {
        self.leaf(sys::ZKS_NODE_POINT, 0, 0)
    }

    /// `terms[0] * by^(n - 1) + ... + terms[n - 1]`, which is how Plonky3 and halo2 fold constraints. No terms give zero.
    ///
    /// For terms of a base field and a challenge of its extension, this takes fewer products than the same in operators.
    pub fn fold<'g>(&'g self, terms: impl IntoIterator<Item = Expr<'g, F>>, by: Expr<'g, F>) -> Expr<'g, F> {
        let total = terms.into_iter().reduce(|total, term| self.operation(sys::ZKS_NODE_FOLD, &[total, term, by]));
        total.unwrap_or_else(|| self.constant(F::zeroed()))
    }

    /// An expression with these outputs. The graph stays as it is, and nodes that they do not need cost nothing later.
    ///
    /// # Errors
    /// `InvalidArgument` without outputs, or if a node or an output is of another graph, or a constant is not reduced.
    /// `Unsupported` for more than 2^24 nodes.
    pub fn compile(&self, outputs: &[Expr<'_, F>]) -> Result<Expression<F>> {
        if let Some(node) = self.stray.get() {
            return Err(Error::new(ErrorKind::InvalidArgument, format!("node {node} has an operand of another graph")));
        }
        if let Some(output) = outputs.iter().position(|output| !self.owns(output)) {
            return Err(Error::new(ErrorKind::InvalidArgument, format!("output {output} is of another graph")));
        }
        let outputs: Vec<u32> = outputs.iter().map(Expr::node).collect();
        let (nodes, constants) = (self.nodes.borrow(), self.constants.borrow());
        let graph = sys::zks_graph {
            struct_size: size_of::<sys::zks_graph>(),
            field: F::ID,
            nodes: nodes.as_ptr(),
            node_count: nodes.len(),
            constants: constants.span().0,
            outputs: outputs.as_ptr(),
            output_count: outputs.len(),
            ..Default::default()
        };
        let (mut handle, mut degree) = Default::default();
        // SAFETY: the three lists have the lengths given, and the library copies them.
        check(unsafe { sys::zks_expression_create(&graph, &mut handle, &mut degree) })?;
        Ok(Expression { handle: Owned(handle), outputs: outputs.len(), degree, field: PhantomData })
    }

    pub(super) fn operation(&self, kind: sys::zks_node_kind, operands: &[Expr<'_, F>]) -> Expr<'_, F> {
        let positions = std::array::from_fn(|i| operands.get(i).map_or(0, Expr::node));
        let made = self.add(sys::zks_node { kind, operands: positions, ..Default::default() });
        if !operands.iter().all(|operand| self.owns(operand)) {
            self.stray.set(self.stray.get().or(Some(made.node)));
        }
        made
    }

    fn leaf(&self, kind: sys::zks_node_kind, index: usize, rotation: i32) -> Expr<'_, F> {
        self.add(sys::zks_node { kind, index: saturated(index), rotation, ..Default::default() })
    }

    fn add(&self, node: sys::zks_node) -> Expr<'_, F> {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Expr { graph: self, node: saturated(nodes.len() - 1) }
    }

    fn owns(&self, expr: &Expr<'_, F>) -> bool {
        ptr::eq(expr.graph, self)
    }
}
