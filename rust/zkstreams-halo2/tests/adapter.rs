//! The adapter against halo2curves' own functions.

use halo2curves::bn256::{Fr, G1Affine};
use halo2curves::ff::{Field, PrimeField};
use halo2curves::group::Curve;
use halo2curves::{fft, msm};
use testkit::{on_every_backend, streams};
use zkstreams::{Backend, BasesOptions, ErrorKind, Placement};
use zkstreams_halo2::{Committer, best_fft, msm_best};

on_every_backend!(commitments_equal_halo2curves, transforms_equal_halo2curves);

fn scalars(seed: u64, len: usize) -> Vec<Fr> {
    std::iter::successors(Some(Fr::from(seed).invert().unwrap()), |x| Some(x.square() + Fr::ONE)).take(len).collect()
}

fn commitments_equal_halo2curves(backend: Backend) {
    let mut bases: Vec<_> = scalars(2, 300).iter().map(|scalar| (G1Affine::generator() * scalar).to_affine()).collect();
    bases[7] = G1Affine::default();
    let columns = [scalars(3, 300), scalars(4, 17), vec![Fr::ZERO; 5]];
    let expected: Vec<_> = columns.iter().map(|column| msm::msm_best(column, &bases[..column.len()])).collect();
    for set in [streams(backend, 1), streams(backend, 3)] {
        assert_eq!(msm_best(&set, &columns[0], &bases), Ok(expected[0]));
        assert_eq!(msm_best(&set, &columns[1], &bases).unwrap_err().kind(), ErrorKind::LengthMismatch);
        let committer =
            Committer::new_with(&set, &bases, BasesOptions::default().with_placement(Placement::Sharded)).unwrap();
        assert_eq!(committer.commit_all(&columns).unwrap(), expected);
        assert_eq!(committer.commit(&scalars(5, 301)).unwrap_err().kind(), ErrorKind::LengthMismatch);
    }
}

fn transforms_equal_halo2curves(backend: Backend) {
    for (count, log_n) in [(1, 1), (1, 6), (3, 11)] {
        let omega = Fr::ROOT_OF_UNITY.pow([1 << (Fr::S - log_n)]);
        for root in [omega, omega.invert().unwrap()] {
            let (mut ours, mut theirs) = (scalars(2, 1 << log_n), scalars(2, 1 << log_n));
            best_fft(&streams(backend, count), &mut ours, root, log_n).unwrap();
            fft::best_fft(&mut theirs, root, log_n);
            assert!(ours == theirs);
        }
    }
}
