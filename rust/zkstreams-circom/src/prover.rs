//! A key on the devices, with the verifier that judges its proofs.

use std::fmt;

use ark_ec::VariableBaseMSM;
use ark_ec::pairing::Pairing;
use ark_ff::{Field as _, PrimeField};
use ark_groth16::{Groth16, PreparedVerifyingKey, VerifyingKey, prepare_verifying_key};
use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use zkstreams::groth16::{Blinding, KeyOptions, Matrices, Points, ProvingKey, Reduction, Roots, Setup, Solved};
use zkstreams::{Affine, Bases, ByteOrder, Field, Group, StreamSet};
use zkstreams_ark::{ArkField, ArkGroup, ArkPairing, ark_elements, ark_point, ark_points, native_element};

use crate::curve::SCALAR_BYTES;
use crate::error::damaged;
use crate::zkey::Shape;
use crate::{Curve, Error, Proof, Result, Witness, Zkey};

type G1<E> = <<E as ArkPairing>::First as ArkGroup>::Native;
type G2<E> = <<E as ArkPairing>::Second as ArkGroup>::Native;
type Scalar<E> = <<E as Pairing>::ScalarField as ArkField>::Native;

/// A key and its circuit on the devices of a stream set. Proofs from several threads overlap.
pub struct Prover {
    shape: Shape,
    key: KeyOnAnyCurve,
}

enum KeyOnAnyCurve {
    Bn254(Box<Key<ark_bn254::Bn254>>),
    Bls12_381(Box<Key<ark_bls12_381::Bls12_381>>),
}

impl Prover {
    /// Uploads a key, and checks its points on the devices. The file's bytes may go afterwards.
    ///
    /// # Errors
    /// `Malformed` for an invalid point or term, and `Library` if the devices lack room for a proof.
    pub fn load(streams: &(impl AsRef<StreamSet> + ?Sized), key: &Zkey<'_>) -> Result<Self> {
        Self::load_with(streams, key, KeyOptions::default())
    }

    /// Uploads a key as the options say. [`Trust::Trusted`](crate::Trust::Trusted) checks only the verifier's points.
    ///
    /// # Errors
    /// Those of [`Self::load`].
    pub fn load_with(streams: &(impl AsRef<StreamSet> + ?Sized), key: &Zkey<'_>, options: KeyOptions) -> Result<Self> {
        load_on_its_curve(streams.as_ref(), key, options).map(|loaded| Self { shape: key.shape, key: loaded })
    }

    /// Proves a witness with fresh blinding from the system, and verifies the proof with arkworks' pairing.
    ///
    /// # Errors
    /// `OtherCurve` or `OtherCircuit` if the witness does not fit the key, `Malformed` if a value is not below the prime,
    /// and `Unsatisfied` if the proof does not verify.
    pub fn prove(&self, witness: &Witness<'_>) -> Result<Proof> {
        self.shape.check(witness)?;
        match &self.key {
            KeyOnAnyCurve::Bn254(key) => key.prove(self.shape, witness),
            KeyOnAnyCurve::Bls12_381(key) => key.prove(self.shape, witness),
        }
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// Apart from the generic callers, so that the pairings are compiled once.
fn load_on_its_curve(streams: &StreamSet, key: &Zkey<'_>, options: KeyOptions) -> Result<KeyOnAnyCurve> {
    Ok(match key.curve() {
        Curve::Bn254 => KeyOnAnyCurve::Bn254(Key::load(streams, key, options)?.into()),
        Curve::Bls12_381 => KeyOnAnyCurve::Bls12_381(Key::load(streams, key, options)?.into()),
    })
}

struct Key<E: ArkPairing> {
    proving: ProvingKey<G1<E>, G2<E>>,
    verifying: PreparedVerifyingKey<E>,
}

impl<E: ArkPairing> Key<E> {
    fn load(streams: &StreamSet, key: &Zkey<'_>, options: KeyOptions) -> Result<Self> {
        let [alpha, beta_in_g1, delta_in_g1] = constants(streams, [key.alpha, key.beta_in_g1, key.delta_in_g1])?;
        let [beta_in_g2, gamma, delta_in_g2] = constants(streams, [key.beta_in_g2, key.gamma, key.delta_in_g2])?;
        let public_points: Vec<Affine<G1<E>>> = pod_collect_to_vec(key.public_points);
        check_points(streams, &public_points)?;
        let verifying = prepare_verifying_key(&VerifyingKey {
            alpha_g1: ark_point(alpha),
            beta_g2: ark_point(beta_in_g2),
            gamma_g2: ark_point(gamma),
            delta_g2: ark_point(delta_in_g2),
            gamma_abc_g1: ark_points(&public_points).to_vec(),
        });
        let setup = Setup {
            reduction: Reduction::OddValues,
            roots: Roots::OfSmallestNonResidue,
            alpha,
            beta_in_g1,
            beta_in_g2,
            delta_in_g1,
            delta_in_g2,
            a: Points::from_stored_bytes(key.a),
            b_in_g1: Points::from_stored_bytes(key.b_in_g1),
            b_in_g2: Points::from_stored_bytes(key.b_in_g2),
            witness: Points::from_stored_bytes(key.private_points),
            quotient: Points::from_stored_bytes(key.quotient_points),
            matrices: Matrices::from_snarkjs_bytes(key.terms),
        };
        Ok(Self { proving: ProvingKey::load(streams, &setup, options).map_err(Error::of_contents)?, verifying })
    }

    fn prove(&self, shape: Shape, witness: &Witness<'_>) -> Result<Proof> {
        let assignment = Scalar::<E>::vec_from_bytes(witness.values, ByteOrder::Little).map_err(Error::of_contents)?;
        let public = ark_elements::<E::ScalarField>(&assignment[..=shape.public_signals]);
        if public[0] != E::ScalarField::ONE {
            return Err(damaged("its first value should be 1"));
        }
        let blinding = Blinding { r: random_scalar::<E::ScalarField>()?, s: random_scalar::<E::ScalarField>()? };
        let points = self.proving.prove(&assignment, Solved::ByKey, blinding)?;
        let proof = ark_groth16::Proof { a: ark_point(points.a), b: ark_point(points.b), c: ark_point(points.c) };

        let statement = E::G1::msm_unchecked(&self.verifying.vk.gamma_abc_g1, public);
        match Groth16::<E>::verify_proof_with_prepared_inputs(&self.verifying, &proof, &statement) {
            Ok(true) => Ok(Proof::new(shape.curve, &proof, &public[1..])),
            _ => Err(Error::Unsatisfied),
        }
    }
}

/// With delta at infinity, a proof would have no blinding; with the others, any proof might verify.
fn constants<G: Group>(streams: &StreamSet, stored: [&[u8]; 3]) -> Result<[Affine<G>; 3]> {
    let points: [Affine<G>; 3] = stored.map(pod_read_unaligned);
    if points.iter().any(Affine::is_infinity) {
        return Err(damaged("its alpha, beta, gamma or delta is infinity"));
    }
    check_points(streams, &points).map(|()| points)
}

/// arkworks assumes that its points are valid, so the verifier's are checked even in a trusted key.
fn check_points<G: Group>(streams: &StreamSet, points: &[Affine<G>]) -> Result<()> {
    Bases::upload(streams, points)?.validate().map_err(|error| match error.kind() {
        zkstreams::ErrorKind::InvalidPoint { .. } => damaged("a point of its verifying key is invalid"),
        _ => error.into(),
    })
}

/// From twice as many bits as the prime has, which leaves no measurable bias.
fn random_scalar<F: ArkField>() -> Result<F::Native> {
    let mut bytes = [0; 2 * SCALAR_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| Error::NoRandomness(error.to_string()))?;
    Ok(native_element(<F as PrimeField>::from_le_bytes_mod_order(&bytes)))
}
