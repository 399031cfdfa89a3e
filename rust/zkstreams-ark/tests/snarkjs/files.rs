//! Reads snarkjs's `.zkey` and `.wtns` files, and writes its JSON.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use ark_groth16::{Proof, ProvingKey, VerifyingKey};
use ark_relations::gr1cs::Matrix;
use serde_json::{Value, json};
use zkstreams_ark::ArkPairing;

/// The part of a file that is yet to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).expect("the file should be complete")
    }

    fn number(&mut self) -> usize {
        u32::from_le_bytes(self.bytes(4).try_into().unwrap()) as usize
    }

    fn plain<F: PrimeField>(&mut self) -> F {
        F::from_le_bytes_mod_order(self.bytes(size_of::<F>()))
    }

    fn montgomery<F: PrimeField>(&mut self) -> F {
        self.plain::<F>() / montgomery_factor::<F>()
    }

    fn coordinate<F: Field>(&mut self) -> F {
        F::from_base_prime_field_elems((0..F::extension_degree()).map(|_| self.montgomery())).unwrap()
    }

    fn point<P: SWCurveConfig>(&mut self) -> Affine<P> {
        let (x, y) = (self.coordinate(), self.coordinate());
        if [x, y] == [P::BaseField::ZERO; 2] { Affine::identity() } else { Affine::new(x, y) }
    }

    fn until_end<T>(mut self, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| read(&mut self))).collect()
    }
}

fn montgomery_factor<F: PrimeField>() -> F {
    F::from(256u64).pow([size_of::<F>() as u64])
}

/// Both kinds of file are a name, a version, and numbered sections.
fn sections<'a>(contents: &'a [u8], name: &[u8; 4]) -> HashMap<usize, &'a [u8]> {
    let mut file = Reader(contents);
    assert_eq!(file.bytes(4), name);
    let (_version, count) = (file.number(), file.number());
    let section = |_| {
        let (id, len) = (file.number(), u64::from_le_bytes(file.bytes(8).try_into().unwrap()));
        (id, file.bytes(len as usize))
    };
    (0..count).map(section).collect()
}

pub fn read_witness<F: PrimeField>(path: &Path) -> Vec<F> {
    let contents = fs::read(path).unwrap();
    Reader(sections(&contents, b"wtns")[&2]).until_end(Reader::plain)
}

/// The key, and the matrices A and B.
pub fn read_key<E: ArkPairing>(path: &Path) -> (ProvingKey<E>, [Matrix<E::ScalarField>; 2]) {
    let contents = fs::read(path).unwrap();
    let sections = sections(&contents, b"zkey");
    let section = |id| Reader(sections[&id]);

    let mut header = section(2);
    for _modulus in 0..2 {
        let len = header.number();
        header.bytes(len);
    }
    let (_variables, public_inputs, _domain_size) = (header.number(), header.number(), header.number());
    let (alpha_g1, beta_g1, beta_g2) = (header.point(), header.point(), header.point());
    let (gamma_g2, delta_g1, delta_g2) = (header.point(), header.point(), header.point());
    let key = ProvingKey {
        vk: VerifyingKey { alpha_g1, beta_g2, gamma_g2, delta_g2, gamma_abc_g1: section(3).until_end(Reader::point) },
        beta_g1,
        delta_g1,
        a_query: section(5).until_end(Reader::point),
        b_g1_query: section(6).until_end(Reader::point),
        b_g2_query: section(7).until_end(Reader::point),
        l_query: section(8).until_end(Reader::point),
        h_query: section(9).until_end(Reader::point),
    };

    let mut matrices: [Matrix<E::ScalarField>; 2] = Default::default();
    let mut terms = section(4);
    for _ in 0..terms.number() {
        let (matrix, row, variable) = (&mut matrices[terms.number()], terms.number(), terms.number());
        // Coefficients carry Montgomery's factor twice.
        let coefficient = terms.montgomery::<E::ScalarField>() / montgomery_factor::<E::ScalarField>();
        matrix.resize(matrix.len().max(row + 1), Vec::new());
        matrix[row].push((coefficient, variable));
    }
    // A ends in one row for the constant and for each input, which the prover adds by itself.
    let constraints = matrices[0].len() - 1 - public_inputs;
    matrices.iter_mut().for_each(|matrix| matrix.resize(constraints, Vec::new()));
    (key, matrices)
}

fn point_json<P: SWCurveConfig>(point: Affine<P>) -> Value {
    let coordinate = |value: P::BaseField| {
        let parts: Vec<_> = value.to_base_prime_field_elements().map(|part| part.into_bigint().to_string()).collect();
        if let [only] = &parts[..] { json!(only) } else { json!(parts) }
    };
    json!([point.x, point.y, P::BaseField::ONE].map(coordinate))
}

pub fn proof_json<E: ArkPairing>(proof: &Proof<E>) -> Value {
    json!({ "protocol": "groth16", "pi_a": point_json(proof.a), "pi_b": point_json(proof.b), "pi_c": point_json(proof.c) })
}

pub fn inputs_json<F: PrimeField>(inputs: &[F]) -> Value {
    inputs.iter().map(|input| input.into_bigint().to_string()).collect()
}
