//! From an AIR's symbolic constraints to the expression of its quotient.

use std::collections::HashMap;
use std::{iter, ptr};

use p3_air::Air;
use p3_air::symbolic::{AirLayout, BaseEntry, BaseLeaf, ExtLeaf, SymbolicAirBuilder, SymbolicExpr};
use zkstreams::expression::{Expr, Expression, Graph};
use zkstreams::stark::Selector;
use zkstreams::{Error, ErrorKind, Result};

use super::config::{Config, Wide};
use crate::native_element;

/// Each has a run of the constraints, so that a device with few rows still has enough to do side by side.
const OUTPUTS: usize = 4;

type Node<'g, SC> = Expr<'g, Wide<SC>>;

/// The constraints, folded by the one challenge in the order that the AIR asserts them, over the vanishing polynomial.
pub(super) fn compile_quotient<SC: Config, A>(air: &A, layout: AirLayout) -> Result<Expression<Wide<SC>>>
where
    A: Air<SymbolicAirBuilder<SC::Val, SC::Extension>>,
{
    let mut builder = SymbolicAirBuilder::new(layout);
    air.eval(&mut builder);
    let (base, extension) = (builder.base_constraints(), builder.extension_constraints());
    let places = builder.constraint_layout();
    let graph = Graph::new();
    let mut translator = Translator::<SC> { graph: &graph, layout, done: HashMap::new() };
    let mut constraints = vec![];
    for (place, constraint) in places.base_indices.iter().zip(&base) {
        constraints.push((place, translator.translate(constraint, Translator::base_leaf)?));
    }
    for (place, constraint) in places.ext_indices.iter().zip(&extension) {
        constraints.push((place, translator.translate(constraint, Translator::extension_leaf)?));
    }
    constraints.sort_by_key(|&(place, _)| place);

    let (alpha, inverse_vanishing) = (graph.challenge(0), graph.column(Selector::InverseVanishing as usize));
    let (mut outputs, mut later) = (vec![], 0);
    for run in constraints.rchunks(constraints.len().div_ceil(OUTPUTS).max(1)) {
        let folded = graph.fold(run.iter().map(|&(_, constraint)| constraint), alpha);
        outputs.push(times_power::<SC>(folded, alpha, later) * inverse_vanishing);
        later += run.len();
    }
    if outputs.is_empty() {
        outputs.push(graph.fold([], alpha));
    }
    graph.compile(&outputs)
}

fn times_power<'g, SC: Config>(factor: Node<'g, SC>, base: Node<'g, SC>, exponent: usize) -> Node<'g, SC> {
    let squares = iter::successors(Some(base), |&square| Some(square * square));
    let bits = (0..usize::BITS - exponent.leading_zeros()).map(|bit| exponent >> bit & 1 == 1);
    let power = bits.zip(squares).filter_map(|(is_set, square)| is_set.then_some(square)).reduce(|a, b| a * b);
    power.map_or(factor, |power| factor * power)
}

struct Translator<'g, SC: Config> {
    graph: &'g Graph<Wide<SC>>,
    layout: AirLayout,
    /// By address. Constraints share their parts so much that visiting each use could take exponential time.
    done: HashMap<*const (), Node<'g, SC>>,
}

impl<'g, SC: Config> Translator<'g, SC> {
    /// With a stack of its own, since a sum over thousands of columns is as deep.
    fn translate<L>(
        &mut self,
        root: &SymbolicExpr<L>,
        leaf: fn(&mut Self, &L) -> Result<Node<'g, SC>>,
    ) -> Result<Node<'g, SC>> {
        let address = |expression: &SymbolicExpr<L>| ptr::from_ref(expression).cast::<()>();
        let mut pending = vec![root];
        while let Some(&expression) = pending.last() {
            let operands = match expression {
                SymbolicExpr::Leaf(_) => [None, None],
                SymbolicExpr::Neg { x, .. } => [Some(&**x), None],
                SymbolicExpr::Add { x, y, .. } | SymbolicExpr::Sub { x, y, .. } | SymbolicExpr::Mul { x, y, .. } => {
                    [Some(&**x), Some(&**y)]
                }
            };
            if let Some(missing) = operands.into_iter().flatten().find(|x| !self.done.contains_key(&address(x))) {
                pending.push(missing);
                continue;
            }
            let done = |operand: &SymbolicExpr<L>| self.done[&address(operand)];
            let node = match expression {
                SymbolicExpr::Leaf(value) => leaf(self, value)?,
                SymbolicExpr::Neg { x, .. } => -done(x),
                SymbolicExpr::Add { x, y, .. } => done(x) + done(y),
                SymbolicExpr::Sub { x, y, .. } => done(x) - done(y),
                SymbolicExpr::Mul { x, y, .. } => done(x) * done(y),
            };
            self.done.insert(address(expression), node);
            pending.pop();
        }
        Ok(self.done[&address(root)])
    }

    fn base_leaf(&mut self, leaf: &BaseLeaf<SC::Val>) -> Result<Node<'g, SC>> {
        let main = Selector::COUNT;
        let preprocessed = main + self.layout.main_width;
        let periodic = preprocessed + self.layout.preprocessed_width;
        let public = periodic + self.layout.num_periodic_columns;
        let (column, rotation) = match leaf {
            BaseLeaf::Constant(value) => return Ok(self.graph.constant(native_element(SC::Extension::from(*value)))),
            BaseLeaf::IsFirstRow => (Selector::FirstRow as usize, 0),
            BaseLeaf::IsLastRow => (Selector::LastRow as usize, 0),
            BaseLeaf::IsTransition => (Selector::Transition as usize, 0),
            BaseLeaf::Variable(variable) => match variable.entry {
                BaseEntry::Main { offset } => (main + variable.index, offset),
                BaseEntry::Preprocessed { offset } => (preprocessed + variable.index, offset),
                BaseEntry::Periodic => (periodic + variable.index, 0),
                BaseEntry::Public => (public + variable.index, 0),
            },
        };
        Ok(self.graph.rotated_column(column, rotation as i32))
    }

    fn extension_leaf(&mut self, leaf: &ExtLeaf<SC::Val, SC::Extension>) -> Result<Node<'g, SC>> {
        match leaf {
            ExtLeaf::Base(expression) => self.translate(expression, Self::base_leaf),
            ExtLeaf::ExtConstant(value) => Ok(self.graph.constant(native_element(*value))),
            ExtLeaf::ExtVariable(_) => {
                Err(Error::new(ErrorKind::Unsupported, "the AIR reads a permutation argument, which a uni-STARK lacks"))
            }
        }
    }
}
