//! The adapter against Plonky3's own transform, alone and inside a real proof.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_baby_bear::{BabyBear, Poseidon2BabyBear, default_babybear_poseidon2_16};
use p3_challenger::DuplexChallenger;
use p3_commit::ExtensionMmcs;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::Field;
use p3_field::extension::BinomialExtensionField;
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::{StarkConfig, prove, verify};
use testkit::{Reference, on_every_backend, random, streams};
use zkstreams::Backend;
use zkstreams_p3::{Dft, P3Field};

on_every_backend!(transforms_equal_plonky3s, a_stark_proof_equals_plonky3s);

fn all_transforms<F: P3Field + Reference>(
    dft: &impl TwoAdicSubgroupDft<F>,
    height: usize,
    width: usize,
) -> [Vec<F>; 6] {
    let input = || RowMajorMatrix::new(random(1, height * width), width);
    [
        dft.dft_batch(input()).to_row_major_matrix(),
        dft.coset_dft_batch(input(), F::GENERATOR).to_row_major_matrix(),
        dft.idft_batch(input()),
        dft.coset_idft_batch(input(), F::GENERATOR),
        dft.lde_batch(input(), 2).to_row_major_matrix(),
        dft.coset_lde_batch(input(), 1, F::GENERATOR).to_row_major_matrix(),
    ]
    .map(|matrix| matrix.values)
}

fn check_field<F: P3Field + Reference + Ord>(backend: Backend) {
    for (count, height, width) in [(1, 1, 3), (1, 64, 1), (3, 4096, 70)] {
        let ours = all_transforms(&Dft::<F>::on(streams(backend, count)), height, width);
        assert!(ours == all_transforms(&Radix2DitParallel::default(), height, width), "{height} x {width}");
        assert!(ours == all_transforms(&Dft::<F>::default(), height, width), "the default, {height} x {width}");
    }
}

fn transforms_equal_plonky3s(backend: Backend) {
    check_field::<BabyBear>(backend);
    check_field::<p3_koala_bear::KoalaBear>(backend);
    check_field::<p3_goldilocks::Goldilocks>(backend);
}

/// Each row (x, y) is followed by (y, x * y + x), and the last y is public.
struct Recurrence;

impl<F> BaseAir<F> for Recurrence {
    fn width(&self) -> usize {
        2
    }

    fn num_public_values(&self) -> usize {
        1
    }
}

impl<B: AirBuilder> Air<B> for Recurrence {
    fn eval(&self, builder: &mut B) {
        let (main, last) = (builder.main(), builder.public_values()[0]);
        let (row, next) = (main.current_slice(), main.next_slice());
        builder.when_transition().assert_eq(next[0], row[1]);
        builder.when_transition().assert_eq(next[1], row[0] * row[1] + row[0]);
        builder.when_last_row().assert_eq(row[1], last);
    }
}

fn verified_proof(dft: impl TwoAdicSubgroupDft<BabyBear> + Sync) -> String {
    type Permutation = Poseidon2BabyBear<16>;
    type Packed = <BabyBear as Field>::Packing;
    type Mmcs = MerkleTreeMmcs<
        Packed,
        Packed,
        PaddingFreeSponge<Permutation, 16, 8, 8>,
        TruncatedPermutation<Permutation, 2, 8, 16>,
        2,
        8,
    >;
    type Challenge = BinomialExtensionField<BabyBear, 4>;
    let permutation = default_babybear_poseidon2_16();
    let mmcs =
        Mmcs::new(PaddingFreeSponge::new(permutation.clone()), TruncatedPermutation::new(permutation.clone()), 0);
    // A parallel search for proof of work could find different witnesses for the two proofs.
    let fri = FriParameters {
        batch_proof_of_work_bits: 0,
        commit_proof_of_work_bits: 0,
        query_proof_of_work_bits: 0,
        ..FriParameters::new_testing(ExtensionMmcs::<BabyBear, Challenge, _>::new(mmcs.clone()), 0)
    };
    let config = StarkConfig::<_, Challenge, _>::new(
        TwoAdicFriPcs::new(dft, mmcs, fri),
        DuplexChallenger::<BabyBear, _, 16, 8>::new(permutation),
    );

    let rows = std::iter::successors(Some([2, 3].map(BabyBear::new)), |&[x, y]| Some([y, x * y + x]));
    let trace = RowMajorMatrix::new(rows.take(1 << 10).flatten().collect(), 2);
    let public = [trace.values[trace.values.len() - 1]];
    let proof = prove(&config, &Recurrence, trace, &public).unwrap();
    verify(&config, &Recurrence, &proof, &public).unwrap();
    serde_json::to_string(&proof).unwrap()
}

fn a_stark_proof_equals_plonky3s(backend: Backend) {
    let expected = verified_proof(Radix2DitParallel::default());
    for count in [1, 3] {
        assert!(verified_proof(Dft::on(streams(backend, count))) == expected);
    }
    assert!(verified_proof(Dft::default()) == expected);
}

testkit::on_every_backend!(casts_carry_values_to_a_device_and_back);

fn casts_carry_values_to_a_device_and_back(backend: Backend) {
    fn check<F: zkstreams_p3::P3Element + testkit::Reference>(backend: Backend) {
        use zkstreams_p3::{native_element, native_elements, native_elements_mut, p3_elements, p3_elements_mut};

        let (set, a, mut b) = (streams(backend, 1), testkit::random::<F>(1, 9), testkit::random::<F>(2, 9));
        let expected: Vec<F> = a.iter().zip(&b).map(|(&x, &y)| x * y * a[0]).collect();
        let mut pinned = zkstreams::PinnedVec::zeroed(&set[0], 9).unwrap();
        p3_elements_mut(pinned.as_mut_slice().unwrap()).copy_from_slice(&a);
        let mut products = zkstreams::DeviceVec::from_slice(&set[0], native_elements(&b)).unwrap();
        zkstreams::vector::mul(&set[0], &mut products, &pinned).unwrap();
        zkstreams::vector::scale(&set[0], &mut products, native_element(a[0])).unwrap();
        assert_eq!(p3_elements::<F>(&products.to_vec().unwrap()), expected);
        products.copy_to(native_elements_mut(&mut b)).unwrap();
        assert_eq!(b, expected);
    }
    check::<BabyBear>(backend);
    check::<KoalaBear>(backend);
    check::<Goldilocks>(backend);
    check::<BinomialExtensionField<BabyBear, 4>>(backend);
    check::<BinomialExtensionField<KoalaBear, 4>>(backend);
    check::<BinomialExtensionField<Goldilocks, 2>>(backend);
}
