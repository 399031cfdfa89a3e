//! A trusted setup of Ethereum's shape, from a seeded secret. arkworks computes its scalars.

use ark_bls12_381::Fr;
use ark_ff::{FftField, Field, batch_inversion};
use zkstreams::bls12_381::{G1, G2};
use zkstreams::encoding::{Compression, Format, encode};
use zkstreams::{Affine, ByteOrder, CudaStreams, Field as _, Group, bls12_381, fixed_base};

use crate::{native, random};

const LENGTH: usize = 4096;

/// Its lists of compressed points.
pub struct Ceremony {
    /// 4,096 points.
    pub g1_monomial: Vec<u8>,
    /// 4,096 points.
    pub g1_lagrange: Vec<u8>,
    /// 65 points.
    pub g2_monomial: Vec<u8>,
}

impl Ceremony {
    /// Each seed gives another secret.
    pub fn new(seed: u64) -> Self {
        let secret: Fr = random(seed, 1)[0];
        let powers = |base: Fr| (0..LENGTH as u64).map(|i| base.pow([i])).collect::<Vec<_>>();
        // The Lagrange polynomial of the root w is (x^n - 1) / (n * (x / w - 1)).
        let roots = powers(Fr::get_root_of_unity(LENGTH as u64).expect("a root"));
        let mut lagrange: Vec<_> =
            roots.iter().map(|root| Fr::from(LENGTH as u64) * (secret / root - Fr::ONE)).collect();
        batch_inversion(&mut lagrange);
        let vanishing = secret.pow([LENGTH as u64]) - Fr::ONE;
        lagrange.iter_mut().for_each(|value| *value *= vanishing);
        Self {
            g1_monomial: compressed::<G1>(&powers(secret)),
            g1_lagrange: compressed::<G1>(&lagrange),
            g2_monomial: compressed::<G2>(&powers(secret)[..65]),
        }
    }

    /// As c-kzg's file has it.
    pub fn text(&self) -> String {
        let points = [digits(&self.g1_lagrange, 48), digits(&self.g2_monomial, 96), digits(&self.g1_monomial, 48)];
        format!("{LENGTH}\n65\n{}\n", points.concat().join("\n"))
    }

    /// As the consensus specification's file has it.
    pub fn json(&self) -> String {
        let list = |key: &str, bytes: &[u8], size: usize| {
            format!("  \"{key}\": [\n    \"0x{}\"\n  ]", digits(bytes, size).join("\",\n    \"0x"))
        };
        let lists = [
            list("g1_monomial", &self.g1_monomial, 48),
            list("g1_lagrange", &self.g1_lagrange, 48),
            list("g2_monomial", &self.g2_monomial, 96),
        ];
        format!("{{\n{}\n}}\n", lists.join(",\n"))
    }
}

/// The bytes of a blob of uniform elements.
pub fn random_blob(seed: u64) -> Vec<u8> {
    bls12_381::Fr::slice_to_bytes(native(&random(seed, LENGTH)), ByteOrder::Big).expect("elements")
}

fn compressed<G: Group<Scalar = bls12_381::Fr>>(logs: &[Fr]) -> Vec<u8> {
    let streams = CudaStreams::cpu(1).expect("a stream");
    let points = fixed_base(&streams[0], &Affine::<G>::generator(), native::<bls12_381::Fr>(logs));
    encode(&points.and_then(|points| points.to_vec()).expect("points"), Format::Zcash, Compression::Compressed)
        .expect("an encoding")
}

fn digits(bytes: &[u8], size: usize) -> Vec<String> {
    bytes.chunks(size).map(|point| point.iter().map(|byte| format!("{byte:02x}")).collect()).collect()
}
