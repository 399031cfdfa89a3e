//! A random circuit's `.zkey` and `.wtns`, made from a known trapdoor with one multiplication for each point.

use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField, UniformRand, batch_inversion};
use ark_std::rand::rngs::StdRng;
use ark_std::rand::{Rng, SeedableRng};
use zkstreams::{Stream, fixed_base};
use zkstreams_ark::{ArkGroup, ArkPairing, native_elements, native_point};

/// One of iden3's binary files, which a test may change before it takes the bytes.
#[derive(Clone)]
pub struct SectionedFile {
    start: [u8; 8],
    /// With their numbers, from 1 up.
    pub sections: Vec<(u32, Vec<u8>)>,
}

impl SectionedFile {
    fn new(start: [u8; 8], sections: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self { start, sections: (1..).zip(sections).collect() }
    }

    /// The contents of the section with that number.
    pub fn section(&mut self, number: u32) -> &mut Vec<u8> {
        &mut self.sections.iter_mut().find(|(own, _)| *own == number).expect("a section").1
    }

    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&self.start[..], &number(self.sections.len())].concat();
        for (number, contents) in &self.sections {
            bytes.extend(number.to_le_bytes().into_iter().chain((contents.len() as u64).to_le_bytes()));
            bytes.extend_from_slice(contents);
        }
        bytes
    }
}

/// A key and a witness that satisfies it.
#[derive(Clone)]
pub struct KnownKey {
    /// The `.zkey`.
    pub key: SectionedFile,
    /// The `.wtns`.
    pub witness: SectionedFile,
}

impl KnownKey {
    /// The domain has `2^log_rows` rows, and the circuit as many variables, less one for each row that keeps a public
    /// one independent. Each constraint defines a variable as a product of two sums of three.
    pub fn new<E: ArkPairing>(stream: &Stream, log_rows: u32, public_signals: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(log_rows.into());
        let circuit = Circuit::<E::ScalarField>::random(1 << log_rows, 1 + public_signals, &mut rng);
        let [tau, alpha, beta, gamma, delta] = [(); 5].map(|()| E::ScalarField::rand(&mut rng));

        let [a, b, c] = circuit.columns_at(&lagrange_at(tau, log_rows));
        let (public, variables) = (circuit.public, circuit.values.len());
        let combined = |range: std::ops::Range<usize>, divisor: E::ScalarField| {
            let factor = divisor.inverse().unwrap();
            range.map(|i| (beta * a[i] + alpha * b[i] + c[i]) * factor).collect::<Vec<_>>()
        };
        let over_delta = delta.inverse().unwrap();
        let odd = lagrange_at(tau, log_rows + 1).into_iter().skip(1).step_by(2);
        let quotient: Vec<_> = odd.map(|value| value * over_delta).collect();

        let g1 = |logs: &[E::ScalarField]| points::<E::First>(stream, logs);
        let g2 = |logs: &[E::ScalarField]| points::<E::Second>(stream, logs);
        let sizes = [variables, public_signals, 1 << log_rows].map(number).concat();
        let (scalar_prime, constants) = (prime::<E::ScalarField>(), [g1(&[alpha, beta]), g2(&[beta, gamma])].concat());
        let header = [prime::<E::BaseField>(), scalar_prime.clone(), sizes, constants, g1(&[delta]), g2(&[delta])];
        let key = [
            number(1).to_vec(),
            header.concat(),
            g1(&combined(0..public, gamma)),
            circuit.stored_terms(),
            g1(&a),
            g1(&b),
            g2(&b),
            g1(&combined(public..variables, delta)),
            g1(&quotient),
        ];
        let values = circuit.values.iter().flat_map(|value| value.into_bigint().to_bytes_le()).collect();
        Self {
            key: SectionedFile::new(*b"zkey\x01\0\0\0", key),
            witness: SectionedFile::new(*b"wtns\x02\0\0\0", [[&scalar_prime[..], &number(variables)].concat(), values]),
        }
    }
}

struct Term<F> {
    matrix: usize,
    row: usize,
    variable: usize,
    coefficient: F,
}

struct Circuit<F> {
    /// With the constant one.
    public: usize,
    terms: Vec<Term<F>>,
    values: Vec<F>,
}

impl<F: PrimeField> Circuit<F> {
    fn random(rows: usize, public: usize, rng: &mut StdRng) -> Self {
        let mut values = vec![F::ONE, F::rand(rng)];
        let mut terms = Vec::new();
        for row in 0..rows - public - values.len() {
            let defined = values.len();
            let [a, b] = [0, 1].map(|matrix| {
                // With the latest variable in both, hardly a point of the key is infinity.
                let variables = [defined - 1, rng.gen_range(0..defined), rng.gen_range(0..defined)];
                let sum = variables.map(|variable| Term { matrix, row, variable, coefficient: F::rand(rng) });
                let value = sum.iter().map(|term| term.coefficient * values[term.variable]).sum::<F>();
                terms.extend(sum);
                value
            });
            terms.push(Term { matrix: 2, row, variable: defined, coefficient: F::ONE });
            values.push(a * b);
        }
        terms.extend((0..public).map(|i| Term { matrix: 0, row: rows - public + i, variable: i, coefficient: F::ONE }));
        Self { public, terms, values }
    }

    /// Each variable's polynomial in A, B and C, at the point where the rows' Lagrange polynomials have these values.
    fn columns_at(&self, lagrange: &[F]) -> [Vec<F>; 3] {
        let mut columns = [(); 3].map(|()| vec![<F as AdditiveGroup>::ZERO; self.values.len()]);
        for term in &self.terms {
            columns[term.matrix][term.variable] += term.coefficient * lagrange[term.row];
        }
        columns
    }

    /// Those of A and B, with Montgomery's factor twice in each coefficient.
    fn stored_terms(&self) -> Vec<u8> {
        let factor = F::from(2u64).pow([2 * 256]);
        let stored = || self.terms.iter().filter(|term| term.matrix < 2);
        let mut bytes = number(stored().count()).to_vec();
        for term in stored() {
            bytes.extend([term.matrix, term.row, term.variable].map(number).as_flattened());
            bytes.extend((term.coefficient * factor).into_bigint().to_bytes_le());
        }
        bytes
    }
}

/// On the domain of snarkjs, whose roots of unity are powers of five.
fn lagrange_at<F: PrimeField>(point: F, log_size: u32) -> Vec<F> {
    let size = 1usize << log_size;
    let root = F::from(5u64).pow(F::MODULUS >> log_size);
    let nodes: Vec<_> = std::iter::successors(Some(F::ONE), |node| Some(*node * root)).take(size).collect();
    let mut inverses: Vec<_> = nodes.iter().map(|node| point - node).collect();
    batch_inversion(&mut inverses);
    let scale = (point.pow([size as u64]) - F::ONE) / F::from(size as u64);
    nodes.into_iter().zip(inverses).map(|(node, inverse)| scale * node * inverse).collect()
}

fn points<P: ArkGroup>(stream: &Stream, logs: &[P::ScalarField]) -> Vec<u8> {
    let points = fixed_base(stream, &native_point(P::GENERATOR), native_elements(logs)).unwrap();
    bytemuck::cast_slice(&points.to_vec().unwrap()).to_vec()
}

fn number(value: usize) -> [u8; 4] {
    u32::try_from(value).unwrap().to_le_bytes()
}

fn prime<F: PrimeField>() -> Vec<u8> {
    let bytes = F::MODULUS.to_bytes_le();
    [&number(bytes.len())[..], &bytes].concat()
}
