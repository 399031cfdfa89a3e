//! Each operator adds a node to the graph of its left operand.

use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use zkstreams_sys as sys;

use super::Expr;
use crate::Field;

macro_rules! binary {
    ($kind:ident, $trait:ident::$method:ident, $assign_trait:ident::$assign:ident) => {
        impl<F: Field> $trait for Expr<'_, F> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.graph.operation(sys::$kind, &[self, other])
            }
        }

        impl<F: Field> $trait<F> for Expr<'_, F> {
            type Output = Self;

            fn $method(self, constant: F) -> Self {
                self.$method(self.graph.constant(constant))
            }
        }

        impl<F: Field, Other> $assign_trait<Other> for Expr<'_, F>
        where
            Self: $trait<Other, Output = Self>,
        {
            fn $assign(&mut self, other: Other) {
                *self = self.$method(other);
            }
        }
    };
}

binary!(ZKS_NODE_ADD, Add::add, AddAssign::add_assign);
binary!(ZKS_NODE_SUBTRACT, Sub::sub, SubAssign::sub_assign);
binary!(ZKS_NODE_MULTIPLY, Mul::mul, MulAssign::mul_assign);

impl<F: Field> Neg for Expr<'_, F> {
    type Output = Self;

    fn neg(self) -> Self {
        self.graph.operation(sys::ZKS_NODE_NEGATE, &[self])
    }
}
