//! The commit and open steps alone, on matrices of mixed heights and shifts.

use p3_commit::Pcs;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::StarkGenericConfig;
use testkit::{on_every_backend, random};
use zkstreams::Backend;

use crate::configs::babybear::{self, Challenge, Challenger, Val};
use crate::configs::{VARIED, on_one_thread, resident};

on_every_backend!(openings_equal_those_of_the_stock_pcs);

fn openings_equal_those_of_the_stock_pcs(backend: Backend) {
    // For each matrix: the logarithm of its height, its width, and the number of its points.
    let batches: [&[(usize, usize, u64)]; 2] =
        [&[(4, 3, 1), (7, 21, 2), (4, 17, 3), (5, 1, 0)], &[(3, 2, 1), (5, 5, 2)]];
    let matrix = |&(log_rows, width, _): &(usize, usize, u64)| {
        let domain = TwoAdicMultiplicativeCoset::new(Val::from_usize(width), log_rows).unwrap();
        (domain, RowMajorMatrix::new(random::<Val>(width as u64, width << log_rows), width))
    };
    let matrices = batches.map(|batch| batch.iter().map(matrix).collect::<Vec<_>>());
    let points_of = |&(_, _, count): &(_, _, u64)| (1..=count).map(|k| Challenge::GENERATOR.exp_u64(k)).collect();
    let points = batches.map(|batch| batch.iter().map(points_of).collect::<Vec<Vec<_>>>());
    for settings in VARIED {
        let setup = babybear::setup(settings);
        let stock = setup.0.pcs();
        let theirs = matrices.clone().map(|batch| Pcs::<Challenge, Challenger>::commit(stock, batch).unwrap());
        let requests = theirs.iter().zip(points.clone()).map(|((_, data), points)| (data, points).into()).collect();
        let expected = on_one_thread(|| stock.open(requests, &mut setup.0.initialise_challenger()).unwrap());
        for count in [1, 3, 8] {
            let pcs = resident(&setup, backend, count);
            let ours =
                matrices.each_ref().map(|batch| pcs.commit(batch.iter().map(|(at, values)| (*at, values))).unwrap());
            assert_eq!([&ours[0].0, &ours[1].0], [&theirs[0].0, &theirs[1].0]);
            let rounds: Vec<_> = ours.iter().map(|(_, commitment)| commitment).zip(points.clone()).collect();
            let opened = pcs.open(&rounds, &mut setup.0.initialise_challenger()).unwrap();
            let same = postcard::to_allocvec(&opened).unwrap() == postcard::to_allocvec(&expected).unwrap();
            assert!(same, "{settings:?} on {count}");
        }
    }
}
