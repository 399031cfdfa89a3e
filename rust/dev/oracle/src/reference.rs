//! One interface over the fields of arkworks and Plonky3.

use std::fmt::Debug;
use std::ops::{Add, Mul, Sub};

use ark_ff::{AdditiveGroup, FftField, Field as _, Fp, FpConfig, UniformRand};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_std::rand::rngs::StdRng;
use ark_std::rand::{Rng, SeedableRng};
use p3_baby_bear::BabyBear;
use p3_dft::{Radix2Bowers, TwoAdicSubgroupDft};
use p3_field::extension::BinomialExtensionField;
use p3_field::{BasedVectorSpace, Field as _, PrimeCharacteristicRing, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use rayon::prelude::*;

/// A field of a reference library.
pub trait Reference:
    Copy + Eq + Debug + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// An integer modulo the prime.
    fn of(value: u64) -> Self;
    /// A uniform element.
    fn sample(rng: &mut StdRng) -> Self;
    /// The inverse, or zero for zero.
    fn inverse_or_zero(self) -> Self;
    /// The library's root of this order.
    fn root(log_order: u32) -> Self;
    /// The library's transform: the values at `shift * root^i`, in natural order.
    fn evaluations(coefficients: Vec<Self>, shift: Self) -> Vec<Self>;
}

impl<P: FpConfig<N>, const N: usize> Reference for Fp<P, N> {
    fn of(value: u64) -> Self {
        value.into()
    }

    fn sample(rng: &mut StdRng) -> Self {
        Self::rand(rng)
    }

    fn inverse_or_zero(self) -> Self {
        self.inverse().unwrap_or(Self::ZERO)
    }

    fn root(log_order: u32) -> Self {
        Self::get_root_of_unity(1 << log_order).expect("an order within the two-adicity")
    }

    fn evaluations(mut coefficients: Vec<Self>, shift: Self) -> Vec<Self> {
        let domain = Radix2EvaluationDomain::new_coset(coefficients.len(), shift).expect("a valid domain");
        domain.fft_in_place(&mut coefficients);
        coefficients
    }
}

macro_rules! plonky3_reference {
    ($($field:ty: $base:ty),*) => {$(
        impl Reference for $field {
            fn of(value: u64) -> Self {
                Self::from_u64(value)
            }

            fn sample(rng: &mut StdRng) -> Self {
                Self::from_basis_coefficients_fn(|_| <$base>::from_u64(rng.r#gen()))
            }

            fn inverse_or_zero(self) -> Self {
                self.try_inverse().unwrap_or(Self::ZERO)
            }

            fn root(log_order: u32) -> Self {
                Self::two_adic_generator(log_order as usize)
            }

            fn evaluations(coefficients: Vec<Self>, shift: Self) -> Vec<Self> {
                Radix2Bowers.coset_dft(coefficients, shift)
            }
        }
    )*};
}

plonky3_reference!(
    Goldilocks: Goldilocks,
    BabyBear: BabyBear,
    KoalaBear: KoalaBear,
    BinomialExtensionField<Goldilocks, 2>: Goldilocks,
    BinomialExtensionField<BabyBear, 4>: BabyBear,
    BinomialExtensionField<KoalaBear, 4>: KoalaBear
);

/// Values that depend on the seed alone, made on all cores.
pub fn seeded<T: Send + Sync + Copy>(seed: u64, len: usize, sample: impl Fn(&mut StdRng) -> T + Sync) -> Vec<T> {
    const BLOCK: usize = 1 << 14;
    let rng_of = |block: usize| StdRng::seed_from_u64(seed << 32 ^ block as u64);
    let mut values = Vec::new();
    rayon::iter::repeat_n(sample(&mut rng_of(0)), len).collect_into_vec(&mut values);
    values.par_chunks_mut(BLOCK).enumerate().for_each(|(block, values)| {
        let mut rng = rng_of(block);
        values.fill_with(|| sample(&mut rng));
    });
    values
}

/// Uniform elements.
pub fn random<R: Reference>(seed: u64, len: usize) -> Vec<R> {
    seeded(seed, len, R::sample)
}

/// Horner's rule.
pub fn evaluate<R: Reference>(coefficients: &[R], point: R) -> R {
    coefficients.iter().rev().fold(R::of(0), |value, &coefficient| value * point + coefficient)
}

/// The sum of the products.
pub fn dot<R: Reference>(a: &[R], b: &[R]) -> R {
    assert_eq!(a.len(), b.len());
    a.par_iter().zip(b).map(|(&a, &b)| a * b).reduce(|| R::of(0), |a, b| a + b)
}

/// The elements in bit-reversed order.
pub fn bit_reversed<T: Copy + Send + Sync>(values: &[T]) -> Vec<T> {
    let unused = usize::BITS - values.len().ilog2();
    (0..values.len()).into_par_iter().map(|i| values[i.reverse_bits().checked_shr(unused).unwrap_or(0)]).collect()
}
