//! Scans, openings and sorting through the Rust API, against arkworks and Plonky3. The C++ tests have every field and
//! the corner cases.

use testkit::{
    Mirrored, Reference, assert_same, bit_reversed, evaluate, native, on_every_backend, one_native, random, streams,
};
use zkstreams::Distribution::{Consecutive, Cyclic};
use zkstreams::polynomial::{self, Scan, Weights};
use zkstreams::{
    Backend, Contains, DeviceVec, ErrorKind, Field, KoalaBear, KoalaBearExt4, Major, Matrix, Ntt, Order, Sharded,
    Split, bn254::Fr,
};

use crate::assert_fails;

on_every_backend!(scans, openings, vanishing_divisions, lookups, mistakes_are_errors);

const DEVICES: [usize; 3] = [1, 3, 8];

type ArkFr = ark_bn254::Fr;

fn scans(backend: Backend) {
    let (values, start) = (random::<ArkFr>(1, 100), random::<ArkFr>(2, 1));
    let prefixes = |first, join: fn(ArkFr, ArkFr) -> ArkFr| -> Vec<ArkFr> {
        (0..=values.len()).map(|end| values[..end].iter().copied().fold(first, join)).collect()
    };
    for set in DEVICES.map(|count| streams(backend, count)) {
        let mut input = set.scatter(native::<Fr>(&values)).unwrap();
        let mut output = Sharded::zeroed(&set, 100, 1, Consecutive).unwrap();
        let mut total = DeviceVec::zeroed(&set[0], 1).unwrap();
        let scan = Scan::products().exclusive().starting_at(native::<Fr>(&start)).with_totals(&mut total);
        scan.run_into(&mut output, &input).unwrap();
        let states = [output.to_vec().unwrap(), total.to_vec().unwrap()].concat();
        assert_same(&states, native(&prefixes(start[0], |a, b| a * b)), "products");
        Scan::sums().run(&mut input).unwrap();
        assert_same(&input.to_vec().unwrap(), native(&prefixes(ArkFr::of(0), |a, b| a + b)[1..]), "sums");
    }
}

fn openings(backend: Backend) {
    open::<Fr, Fr>(backend);
    open::<KoalaBearExt4, KoalaBear>(backend);
}

fn open<F: Mirrored<Ref: From<S::Ref>> + Contains<S>, S: Mirrored>(backend: Backend) {
    const WIDTH: usize = 3;
    let columns: Vec<Vec<S::Ref>> = (0..WIDTH as u64).map(|seed| random(seed, 16)).collect();
    let wide: Vec<Vec<F::Ref>> = columns.iter().map(|column| column.iter().map(|&c| c.into()).collect()).collect();
    let rows_of = |columns: &[Vec<S::Ref>]| -> Vec<S::Ref> {
        (0..columns[0].len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect()
    };
    let (points, shift) = (random::<F::Ref>(7, 2), S::reference_generator());
    let expected: Vec<_> = points.iter().flat_map(|&z| wide.iter().map(move |column| evaluate(column, z))).collect();
    let extend = |column: &Vec<S::Ref>| {
        bit_reversed(&Reference::evaluations([&column[..], &[Reference::of(0); 16]].concat(), shift))
    };
    let extended = rows_of(&columns.iter().map(extend).collect::<Vec<_>>());
    let domain =
        Ntt::<S>::new(4).unwrap().with_shift(one_native(shift)).unwrap().with_evaluation_order(Order::BitReversed);

    for set in DEVICES.map(|count| streams(backend, count)) {
        let scatter = |elements: &[S::Ref], item| set.scatter_items(native::<S>(elements), item, Consecutive).unwrap();
        let vectors: Vec<_> = columns.iter().map(|column| scatter(column, 1)).collect();
        let (by_rows, last_two) = (scatter(&rows_of(&columns), WIDTH), scatter(&columns[1..].concat(), 16));
        let matrix = set.scatter_matrix(native::<S>(&columns.concat()), WIDTH, Major::Column, Split::ByRows).unwrap();
        let at = native::<F>(&points);
        let check = |call: &dyn Fn(&mut [F]) -> zkstreams::Result<()>| {
            let mut values = [F::zeroed(); 2 * WIDTH];
            call(&mut values).unwrap();
            assert_same(&values, native(&expected), "values");
        };
        check(&|values| polynomial::evaluate(values, &vectors, at));
        check(&|values| polynomial::evaluate(values, &Matrix::row_major(&by_rows, WIDTH), at));
        check(&|values| polynomial::evaluate(values, &matrix, at));
        check(&|values| polynomial::evaluate(values, &(&vectors[0], Matrix::column_major(&last_two, 2)), at));
        let extended = scatter(&extended, WIDTH);
        let on_coset = Matrix::row_major(&extended, WIDTH).first_rows(16);
        check(&|values| polynomial::evaluate_from_coset::<F, S, S>(values, &on_coset, &domain, at));

        // first + z * second + z^2 * third, and then w * second + z * third more.
        let (z, w) = (points[1], points[0]);
        let mut sum = Sharded::<F>::zeroed(&set, 16, 1, Consecutive).unwrap();
        polynomial::combine(&mut sum, &vectors, Weights::powers_of(&at[1..])).unwrap();
        polynomial::add_combination(&mut sum, &Matrix::column_major(&last_two, 2), Weights::each(at)).unwrap();
        let combined: Vec<_> = (0..16).map(|i| wide[0][i] + (z + w) * wide[1][i] + (z * z + z) * wide[2][i]).collect();
        assert_same(&sum.to_vec().unwrap(), native(&combined), "the combination");

        // Coefficient i of a quotient is the value of the dividend's higher ones.
        let quotient = |dividend: &[F::Ref]| (1..=16).map(|i| evaluate(&dividend[i..], z)).collect::<Vec<_>>();
        let mut remainder = [F::zeroed()];
        polynomial::divide_by_linear::<F>(&mut sum, &mut remainder, &at[1..]).unwrap();
        assert_same(&sum.to_vec().unwrap(), native(&quotient(&combined)), "the quotient in place");
        assert_eq!(remainder, [one_native(evaluate(&combined, z))]);
        polynomial::divide_by_linear_into(&mut sum, &mut [], &vectors[0], &at[1..]).unwrap();
        assert_same(&sum.to_vec().unwrap(), native(&quotient(&wide[0])), "the quotient");
    }
}

fn vanishing_divisions(backend: Backend) {
    let (quotient, constant, shift) = (random::<ArkFr>(1, 24), ArkFr::of(3), ArkFr::of(5));
    let padded = [&quotient[..], &[ArkFr::of(0); 8]].concat();
    let product: Vec<_> = (0..32).map(|i| padded[(i + 24) % 32] - constant * padded[i]).collect();
    let domain = Ntt::new(5).unwrap().with_shift(one_native::<Fr>(shift)).unwrap();
    for set in DEVICES.map(|count| streams(backend, count)) {
        let mut coefficients = set.scatter(native::<Fr>(&product)).unwrap();
        let mut remainder = [Fr::from_u64(1); 8];
        polynomial::divide_by_vanishing(&mut coefficients, &mut remainder, 8, one_native(constant)).unwrap();
        assert_same(&coefficients.to_vec().unwrap(), native(&padded), "coefficients");
        assert_eq!(remainder, [Fr::default(); 8]);
        let mut values = set.scatter(native::<Fr>(&ArkFr::evaluations(product.clone(), shift))).unwrap();
        polynomial::divide_by_vanishing_on_coset(&mut values, &domain, 8, one_native(constant)).unwrap();
        assert_same(&values.to_vec().unwrap(), native(&ArkFr::evaluations(padded.clone(), shift)), "values");
    }
}

fn lookups(backend: Backend) {
    let table = random::<ArkFr>(1, 10);
    let values: Vec<_> = (0..50).map(|i| table[i * i % 10]).collect();
    let occurrences = |entry: &ArkFr| Fr::from_u64(values.iter().filter(|&value| value == entry).count() as u64);
    let mut sorted = values.clone();
    sorted.sort();
    let run = |i: usize| if i > 0 && sorted[i - 1] == sorted[i] { Fr::default() } else { occurrences(&sorted[i]) };
    for set in DEVICES.map(|count| streams(backend, count)) {
        let zeros = |len| Sharded::<Fr>::zeroed(&set, len, 1, Consecutive).unwrap();
        let (mut input, mut output, mut runs) = (set.scatter(native::<Fr>(&values)).unwrap(), zeros(50), zeros(50));
        polynomial::sort_into(&mut output, &mut runs, &input).unwrap();
        assert_same(&output.to_vec().unwrap(), native(&sorted), "sorted");
        assert_same(&runs.to_vec().unwrap(), &(0..50).map(run).collect::<Vec<_>>(), "runs");

        let (mut counts, mut missing) = (zeros(9), [Fr::default()]);
        polynomial::count(&mut counts, &mut missing, &set.scatter(native::<Fr>(&table[..9])).unwrap(), &input).unwrap();
        let counts = [&counts.to_vec().unwrap()[..], &missing].concat();
        assert_same(&counts, &table.iter().map(occurrences).collect::<Vec<_>>(), "counts");

        polynomial::sort(&mut input).unwrap();
        assert_same(&input.to_vec().unwrap(), native(&sorted), "sorted in place");
    }
}

fn mistakes_are_errors(backend: Backend) {
    let (set, elements) = (streams(backend, 2), [1, 2, 3, 4].map(Fr::from_u64));
    let mut vector = set.scatter(&elements).unwrap();
    let mut cyclic = set.scatter_items(&elements, 1, Cyclic).unwrap();
    assert_fails(Scan::sums().run(&mut cyclic), ErrorKind::InvalidArgument, &["cyclic"]);
    assert_fails(
        Scan::sums().run_into(&mut vector, &Vec::<Sharded<Fr>>::new()),
        ErrorKind::InvalidArgument,
        &["empty"],
    );
    let mut no_rows = Matrix::row_major(&mut vector, 2).first_rows(0);
    assert_fails(Scan::sums().run(&mut no_rows), ErrorKind::LengthMismatch, &["first_rows"]);
    assert_fails(Scan::sums().run(&mut Matrix::row_major(&mut vector, 4)), ErrorKind::LengthMismatch, &["width 4"]);
    assert_eq!(vector.to_vec().unwrap(), elements);
}
