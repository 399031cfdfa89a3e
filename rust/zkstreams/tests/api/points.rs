//! Transforms over points, small MSMs, and KZG on small blobs.

use ark_bls12_381::{Fr, G1Projective, g1};
use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::{AdditiveGroup, FftField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use testkit::{KnownBases, on_every_backend, random, streams};
use zkstreams::bls12_381::{G1Affine, G2Affine};
use zkstreams::kzg::{CellKey, KnownCells, OpeningKey, Setup};
use zkstreams::small_msm::{Multiples, SmallMsms};
use zkstreams::{Backend, DeviceVec, Distribution, ErrorKind, Layout, Ntt};
use zkstreams_ark::{native_element, native_elements, native_points};

use crate::assert_fails;

on_every_backend!(transforms_of_points_equal_arkworks, small_msms_of_unequal_lengths, kzg_keys_check_their_arguments);

fn ours(points: &[G1Projective]) -> Vec<G1Affine> {
    native_points(&G1Projective::normalize_batch(points)).to_vec()
}

fn transforms_of_points_equal_arkworks(backend: Backend) {
    let mut logs: Vec<Fr> = random(1, 32);
    (logs[0], logs[5], logs[9]) = (Fr::ZERO, logs[1], -logs[13]);
    let points: Vec<_> = logs.iter().map(|log| G1Projective::generator() * log).collect();
    let coset = Radix2EvaluationDomain::new_coset(8, Fr::GENERATOR).unwrap();
    let values = ours(&points.chunks(8).flat_map(|column| coset.fft(column)).collect::<Vec<_>>());
    let coefficients = ours(&points.chunks(8).flat_map(|column| coset.ifft(column)).collect::<Vec<_>>());
    let plan = Ntt::new(3).unwrap().with_shift(native_element(Fr::GENERATOR)).unwrap();
    let batch = plan.with_layout(Layout::Columns(4));

    for set in [streams(backend, 1), streams(backend, 3)] {
        let mut on_host = ours(&points);
        let mut on_device = DeviceVec::from_slice(&set[0], &on_host).unwrap();
        let mut sharded = set.scatter_items(&on_host, 8, Distribution::Consecutive).unwrap();
        batch.forward_points(&set, &mut on_host).unwrap();
        batch.inverse_points(&set, &mut on_device).unwrap();
        plan.forward_points(&set, &mut sharded).unwrap();
        assert_eq!(on_host, values);
        assert_eq!(on_device.to_vec().unwrap(), coefficients);
        assert_eq!(sharded.to_vec().unwrap(), values);

        assert_fails(plan.forward_points(&set, &mut on_host), ErrorKind::LengthMismatch, &["32", "8"]);
        let mut cut = set.scatter(&on_host).unwrap();
        assert_fails(plan.forward_points(&set, &mut cut), ErrorKind::LengthMismatch, &["whole columns"]);
        assert_fails(plan.forward_points(&set, &mut [G2Affine::infinity(); 8]), ErrorKind::Unsupported, &["G1"]);
    }
}

fn small_msms_of_unequal_lengths(backend: Backend) {
    let set = streams(backend, 2);
    let known = KnownBases::<g1::Config>::new(&set[0], 6);
    let scalars: Vec<Fr> = random(1, 6);
    let sharded = set.scatter(native_elements(&scalars)).unwrap();
    let multiples = Multiples::new(&set, &known.points, 1 << 16).unwrap();
    let lengths = [2, 0, 4];
    let expected =
        |second| [known.expected(0, &scalars[..2]), G1Affine::infinity(), known.expected(second, &scalars[2..])];

    let mut on_device = DeviceVec::zeroed(&set[1], 3).unwrap();
    SmallMsms::separate(&multiples).with_lengths(&lengths).sums_into(&set, &mut on_device, &sharded).unwrap();
    assert_eq!(on_device.to_vec().unwrap(), expected(2));
    let mut on_host = [G1Affine::generator(); 3];
    SmallMsms::shared(&known.points).with_lengths(&lengths).sums_into(&set, &mut on_host, &sharded).unwrap();
    assert_eq!(on_host, expected(0));

    let without_lengths = SmallMsms::shared(&multiples).sums_into(&set, &mut on_host, &sharded);
    assert_fails(without_lengths, ErrorKind::LengthMismatch, &["3 MSMs of 6"]);
    assert_fails(Multiples::new(&set, &known.points, 0), ErrorKind::InvalidArgument, &["table_bytes"]);
}

/// The tests of zkstreams-kzg check the results.
fn kzg_keys_check_their_arguments(backend: Backend) {
    let set = streams(backend, 1);
    let points = [G1Affine::generator(); 2];
    let setup = Setup::monomial(&points);
    assert_fails(CellKey::new(&set, setup, 0), ErrorKind::LengthMismatch, &["cell_length is 0"]);
    assert_fails(OpeningKey::new(&set, setup.with_table_bytes(0)), ErrorKind::InvalidArgument, &["table_bytes"]);
    assert_fails(OpeningKey::new(&set, Setup::lagrange(&[G2Affine::generator()])), ErrorKind::Unsupported, &["G1"]);

    let key = CellKey::new(&set, setup, 1).unwrap();
    let known = KnownCells { cells: &[1; 64], indexes: &[1, 2], counts: &[2] };
    assert_fails(key.recover(&set, &mut [0; 64], &mut [], known), ErrorKind::LengthMismatch, &["cells has 64 bytes"]);
    let mut cells = [0; 128];
    key.recover(&set, &mut cells, &mut [], known).unwrap();
    assert_eq!(cells, [1; 128], "a constant polynomial");
}
