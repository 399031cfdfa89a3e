//! The prover. Every polynomial is sharded over the streams and stays there: the host sees only commitments, challenges and
//! the values that the proof contains.

use ark_bn254::{Fr as ArkFr, G1Affine, G2Affine};
use ark_ec::{AffineRepr, CurveGroup};
use zkstreams::bn254::{Fr, G1};
use zkstreams::expression::Inputs;
use zkstreams::polynomial::{self, Scan, Weights};
use zkstreams::{
    Affine, Arithmetic, Bases, CudaStreams, DeviceVec, Distribution, Field, Ntt, Order, Result, Sharded, StreamSet,
    fixed_base, vector,
};
use zkstreams_ark::{ark_elements, ark_point, native_element, native_elements};

use crate::circuit::{Circuit, WIRES};
use crate::constraints::Constraints;
use crate::protocol::{POLYNOMIALS, Proof, QUOTIENT_PIECES, Transcript, VerifyingKey};

/// The constraints have degree four, so they are evaluated on a coset of four times as many points as there are rows.
const LOG_BLOWUP: u32 = 2;

type Column = Sharded<Fr>;

/// A polynomial in the three forms that a proof needs.
struct Polynomial {
    in_rows: Column,
    coefficients: Column,
    on_coset: Column,
}

/// The streams, and the transforms on them.
struct Domains {
    streams: CudaStreams,
    rows: Ntt<Fr>,
    coset: Ntt<Fr>,
}

impl Domains {
    fn zeros(&self, len: usize) -> Result<Column> {
        Sharded::zeroed(&self.streams, len, 1, Distribution::Consecutive)
    }

    /// A copy that is filled up with zeros.
    fn padded(&self, column: &Column, len: usize) -> Result<Column> {
        let mut copy = self.zeros(len)?;
        polynomial::combine(&mut copy, column, Weights::each(&[Fr::one()])).map(|()| copy)
    }

    fn interpolate(&self, in_rows: Column) -> Result<Polynomial> {
        let mut coefficients = self.padded(&in_rows, self.rows.size())?;
        self.rows.inverse_sharded(&mut coefficients, Distribution::Consecutive)?;
        let mut on_coset = self.padded(&coefficients, self.coset.size())?;
        self.coset.forward_sharded(&mut on_coset)?;
        Ok(Polynomial { in_rows, coefficients, on_coset })
    }
}

pub struct Prover {
    domains: Domains,
    constraints: Constraints,
    /// The powers of the setup's secret.
    bases: Bases<G1>,
    /// The selectors and the permutation.
    fixed: Vec<Polynomial>,
    is_first_row: Polynomial,
    key: VerifyingKey,
}

impl Prover {
    /// There is a power of two of streams. Whoever knows `tau` can forge proofs, so a real setup comes from a ceremony.
    pub fn new(streams: &StreamSet, circuit: &Circuit, tau: ArkFr) -> Result<Self> {
        let rows = Ntt::for_len(circuit.selectors[0].len())?;
        let log_rows = rows.size().ilog2();
        let coset =
            Ntt::new(log_rows + LOG_BLOWUP)?.with_shift(Fr::generator())?.with_evaluation_order(Order::BitReversed);
        let domains = Domains { streams: streams.try_clone()?, rows, coset };

        let mut powers = DeviceVec::from_slice(&streams[0], &vec![Fr::one(); rows.size()])?;
        vector::mul_by_powers(&streams[0], &mut powers, Fr::one(), native_element(tau), Order::Natural)?;
        let bases = Bases::upload(streams, &fixed_base(&streams[0], &Affine::<G1>::generator(), &powers)?)?;

        let upload = |column: &Vec<ArkFr>| domains.interpolate(streams.scatter(native_elements(column))?);
        let fixed = circuit.selectors.iter().chain(&circuit.permutation).map(upload).collect::<Result<Vec<_>>>()?;
        let is_first_row = upload(&(0..rows.size()).map(|row| ArkFr::from(row == 0)).collect())?;
        let commitments = commit(streams, &bases, fixed.iter().map(|polynomial| &polynomial.coefficients))?;
        let key = VerifyingKey { log_rows, fixed: commitments, tau: (G2Affine::generator() * tau).into_affine() };
        Ok(Self { domains, constraints: Constraints::compile()?, bases, fixed, is_first_row, key })
    }

    pub fn key(&self) -> &VerifyingKey {
        &self.key
    }

    /// It does not check the witness: a wrong one gives a proof that the verifier rejects.
    pub fn prove(&self, witness: [Column; WIRES]) -> Result<Proof> {
        let (streams, bases) = (&self.domains.streams, &self.bases);
        let mut transcript = Transcript::new(&self.key);

        let wires = witness.into_iter().map(|wire| self.domains.interpolate(wire)).collect::<Result<Vec<_>>>()?;
        let wire_commitments = commit(streams, bases, wires.iter().map(|wire| &wire.coefficients))?;
        let [beta, gamma] = transcript.challenges(&wire_commitments).map(native_element);
        let mut columns: Vec<&Polynomial> = self.fixed.iter().chain(&wires).collect();

        let product = self.grand_product(&columns, [beta, gamma])?;
        let [product_commitment] = commit(streams, bases, [&product.coefficients])?;
        let [alpha] = transcript.challenges(&product_commitment).map(native_element);
        columns.push(&product);

        let quotient = self.quotient(&columns, [beta, gamma, alpha])?;
        let quotient_commitments = commit(streams, bases, &quotient)?;
        let [zeta] = transcript.challenges(&quotient_commitments).map(native_element);

        let opened: Vec<&Column> = columns.iter().map(|column| &column.coefficients).chain(&quotient).collect();
        let next = zeta * self.domains.rows.root();
        let mut values = [Fr::zero(); POLYNOMIALS + 1];
        polynomial::evaluate(&mut values[..POLYNOMIALS], &opened, &[zeta])?;
        polynomial::evaluate(&mut values[POLYNOMIALS..], &product.coefficients, &[next])?;
        let values: [ArkFr; POLYNOMIALS + 1] = std::array::from_fn(|i| ark_elements(&values)[i]);
        let [nu] = transcript.challenges(&values).map(native_element);

        let mut combined = self.domains.zeros(self.domains.rows.size())?;
        polynomial::combine(&mut combined, &opened, Weights::powers_of(&[nu]))?;
        let mut batches = [combined, product.coefficients];
        polynomial::divide_by_linear(&mut batches, &mut [], &[zeta, next])?;
        let openings = commit(streams, bases, &batches)?;
        Ok(Proof {
            wires: wire_commitments,
            product: product_commitment,
            quotient: quotient_commitments,
            values,
            openings,
        })
    }

    /// Starts at one, and comes back to one after the last row if the wires respect the permutation.
    fn grand_product(&self, columns: &[&Polynomial], challenges: [Fr; 2]) -> Result<Polynomial> {
        let rows = self.domains.rows;
        let in_rows: Vec<&Column> = columns.iter().map(|column| &column.in_rows).collect();
        let mut factor = [self.domains.zeros(rows.size())?, self.domains.zeros(rows.size())?];
        let inputs = Inputs::new().columns(&in_rows).challenges(&challenges).domain(&rows);
        self.constraints.factor.evaluate(&mut factor, &inputs)?;

        let [mut product, mut denominator] = factor;
        for ((stream, product), (_, denominator)) in product.iter_mut().zip(denominator.iter_mut()) {
            vector::batch_inverse(stream, denominator)?;
            vector::mul(stream, product, denominator)?;
        }
        Scan::products().exclusive().run(&mut product)?;
        self.domains.interpolate(product)
    }

    /// The coefficients of the folded constraints over `x^rows - 1`, in pieces as long as a column.
    fn quotient(&self, columns: &[&Polynomial], challenges: [Fr; 3]) -> Result<Vec<Column>> {
        let Domains { streams, rows, coset } = &self.domains;
        let on_coset: Vec<&Column> = columns.iter().map(|column| &column.on_coset).collect();
        let inputs = Inputs::new().columns(&on_coset).columns(&self.is_first_row.on_coset).challenges(&challenges);
        let mut quotient = self.domains.zeros(coset.size())?;
        self.constraints.folded.evaluate(&mut quotient, &inputs.domain(coset).rotation_step(1 << LOG_BLOWUP))?;
        polynomial::divide_by_vanishing_on_coset(&mut quotient, coset, rows.size(), Fr::one())?;
        coset.inverse_sharded(&mut quotient, Distribution::Consecutive)?;

        let mut whole = DeviceVec::zeroed(&streams[0], coset.size())?;
        quotient.gather(&mut whole)?;
        whole.chunks(rows.size()).take(QUOTIENT_PIECES).map(|piece| streams.scatter(piece)).collect()
    }
}

/// The KZG commitments to `N` polynomials. All are started before the first is waited for.
fn commit<'a, const N: usize>(
    streams: &StreamSet,
    bases: &Bases<G1>,
    coefficients: impl IntoIterator<Item = &'a Column>,
) -> Result<[G1Affine; N]> {
    let started =
        coefficients.into_iter().map(|column| bases.start_msm(streams, column)).collect::<Result<Vec<_>>>()?;
    let points = started.into_iter().map(|msm| msm.wait().map(ark_point)).collect::<Result<Vec<_>>>()?;
    Ok(points.try_into().expect("as many polynomials as commitments"))
}
