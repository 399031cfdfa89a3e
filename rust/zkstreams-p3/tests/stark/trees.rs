//! zkstreams' own hashes and trees, with no prover around them.

use p3_commit::Mmcs as _;
use p3_field::{PrimeCharacteristicRing, PrimeField64};
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;
use p3_symmetric::{CryptographicHasher, PaddingFreeSponge, PseudoCompressionFunction, TruncatedPermutation};
use testkit::{Reference, assert_same, on_every_backend, random, streams};
use zkstreams::hash::{Hash, Puzzle, Shape};
use zkstreams::merkle::{Paths, Scheme, Tree};
use zkstreams::{Backend, Distribution, Major, Matrix, Sharded, Split};
use zkstreams_p3::{Poseidon2Field, native_elements, p3_elements};

use crate::configs::babybear::{Mmcs, Val};

on_every_backend!(every_permutation_sponge_and_compression, caps_and_paths_over_mixed_heights);

fn hash<F: Poseidon2Field>(width: u32, rate: u32, digest_length: u32) -> Hash<<F as zkstreams_p3::P3Field>::Native> {
    let wide = width.is_multiple_of(3);
    Hash::poseidon2(Shape { width, rate, digest_length }, F::default_constants()[usize::from(wide)].rounds()).unwrap()
}

fn check_hash<F, P, const WIDTH: usize>(backend: Backend, permutation: P, extreme: F)
where
    F: Poseidon2Field + Reference,
    P: p3_symmetric::CryptographicPermutation<[F; WIDTH]>,
{
    let (set, ours) = (streams(backend, 3), hash::<F>(WIDTH as u32, 5, 3));
    let mut values =
        [vec![F::ZERO; WIDTH], vec![F::NEG_ONE; WIDTH], vec![extreme; WIDTH], random(1, 300 * WIDTH)].concat();
    let by_states = set.scatter_matrix(native_elements(&values), WIDTH, Major::Row, Split::ByRows).unwrap();
    let download = |shards: &Sharded<_>| p3_elements::<F>(&shards.to_vec().unwrap()).to_vec();

    let sponge = PaddingFreeSponge::<_, WIDTH, 5, 3>::new(permutation.clone());
    let expected: Vec<[F; 3]> = values.chunks(WIDTH).map(|row| sponge.hash_slice(row)).collect();
    let mut digests = Sharded::zeroed(&set[1..], expected.len(), 3, Distribution::Consecutive).unwrap();
    ours.hash_rows(&mut digests, &by_states).unwrap();
    assert_same(&download(&digests), expected.as_flattened(), "the rows' digests");

    let compression = TruncatedPermutation::<_, 2, 3, WIDTH>::new(permutation.clone());
    let pairs = expected.as_chunks::<2>().0;
    let mut parents = Sharded::zeroed(&set, pairs.len(), 3, Distribution::Consecutive).unwrap();
    ours.compress(&mut parents, &set.scatter(native_elements(pairs.as_flattened().as_flattened())).unwrap()).unwrap();
    assert_same(
        &download(&parents),
        &pairs.iter().flat_map(|&pair| compression.compress(pair)).collect::<Vec<_>>(),
        "parents",
    );

    let state: [F; WIDTH] = std::array::from_fn(|i| values[3 * WIDTH + i]);
    let solves = |witness: &u64| {
        let tried = std::array::from_fn(|i| if i == 2 { F::from_u64(*witness) } else { state[i] });
        permutation.permute(tried)[6].as_canonical_u64() % (1 << 10) == 0
    };
    let puzzle = Puzzle { state: native_elements(&state), witness_index: 2, sample_index: 6, bits: 10 };
    assert_eq!(ours.grind(&set, &puzzle).ok(), (0..).find(solves));

    let mut states = by_states.into_shards();
    ours.permute(&mut states).unwrap();
    values.as_chunks_mut().0.iter_mut().for_each(|state| permutation.permute_mut(state));
    assert_same(&download(&states), &values, "the permuted states");
}

fn every_permutation_sponge_and_compression(backend: Backend) {
    check_hash(backend, p3_baby_bear::default_babybear_poseidon2_16(), Val::ONE.halve());
    check_hash(backend, p3_baby_bear::default_babybear_poseidon2_24(), Val::ONE.halve());
    check_hash(backend, p3_koala_bear::default_koalabear_poseidon2_16(), p3_koala_bear::KoalaBear::ONE.halve());
    check_hash(backend, p3_koala_bear::default_koalabear_poseidon2_24(), p3_koala_bear::KoalaBear::ONE.halve());
    // Plonky3 may store an integer above the prime.
    let unreduced = Goldilocks::new(Goldilocks::ORDER_U64 + 5);
    check_hash(backend, p3_goldilocks::default_goldilocks_poseidon2_8(), unreduced);
    check_hash(backend, p3_goldilocks::default_goldilocks_poseidon2_12(), unreduced);
}

fn caps_and_paths_over_mixed_heights(backend: Backend) {
    let (sponge, compression) = (hash::<Val>(24, 16, 8), hash::<Val>(16, 8, 8));
    // The cap's height, and each matrix's height and width.
    let cases: [(usize, &[(usize, usize)]); 6] = [
        (0, &[(1, 1)]),
        (5, &[(4, 17)]),
        (0, &[(3, 2), (21, 16), (6, 1), (21, 5), (1, 33), (11, 4)]),
        (2, &[(13, 3), (4, 2)]),
        (3, &[(1024, 1), (8, 40), (512, 2), (512, 1)]),
        (1, &[(140_001, 1), (547, 2)]),
    ];
    for (cap_height, shapes) in cases {
        let matrices: Vec<_> = shapes
            .iter()
            .map(|&(rows, width)| RowMajorMatrix::new(random::<Val>(rows as u64, rows * width), width))
            .collect();
        let mmcs = Mmcs::new(
            PaddingFreeSponge::new(p3_baby_bear::default_babybear_poseidon2_24()),
            TruncatedPermutation::new(p3_baby_bear::default_babybear_poseidon2_16()),
            cap_height,
        );
        let (cap, data) = mmcs.commit(matrices.clone());
        let height = mmcs.get_max_height(&data);
        let indexes = [height - 1, 0, height / 2, height / 3, 0, (height / 2 + 1) % height];
        let (rows, pruned) = mmcs.open_multi_batch(&indexes, &data);
        let whole = indexes.map(|index| mmcs.open_batch(index, &data).opening_proof).concat();
        for (count, major) in [(1, Major::Row), (3, Major::Column), (8, Major::Row)] {
            let set = streams(backend, count);
            let upload = |matrix: &RowMajorMatrix<Val>| {
                let scattered =
                    set.scatter_matrix(native_elements(&matrix.values), matrix.width, Major::Row, Split::ByRows);
                let shards = scattered.unwrap().reshard(major, Split::ByRows).unwrap().into_shards();
                Matrix::new(shards, matrix.width, major, Split::ByRows)
            };
            let scheme = Scheme { sponge: &sponge, compression: &compression, cap_height };
            let tree = Tree::new(scheme, matrices.iter().map(upload).collect::<Vec<_>>()).unwrap();
            let what = format!("{shapes:?} on {count}");
            assert_same(p3_elements(&tree.cap().unwrap()), cap.roots().as_flattened(), &what);
            for (paths, siblings) in [(Paths::Whole, &whole), (Paths::Pruned, &pruned.sibling_hashes)] {
                let opening = tree.open(&indexes, paths).unwrap();
                assert_same(p3_elements(&opening.rows), &rows.concat().concat(), &what);
                assert_same(p3_elements(&opening.siblings), siblings.as_flattened(), &what);
            }
        }
    }
}
