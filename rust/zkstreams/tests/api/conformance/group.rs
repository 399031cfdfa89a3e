use ark_ec::short_weierstrass::Projective;
use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{BigInteger, Field as _, PrimeField};
use testkit::{KnownBases, Reference, assert_same, random, streams};
use zkstreams::ByteOrder::Big;
use zkstreams::{Affine, Backend, Bases, BasesOptions, BasesView, DeviceVec, ErrorKind, Placement, PointCheck, U256};
use zkstreams_ark::{ArkGroup, ark_points, native_element, native_elements, native_integers, native_points};

use crate::assert_fails;

suite!(
    for_each_group as ArkConfig,
    on_host: [points_convert_and_are_checked, operators_agree],
    on_backends: [msm_agrees, validation_names_the_first_bad_point]
);

fn ours<P: ArkGroup>(point: Projective<P>) -> Affine<P::Native> {
    native_points(&[point.into_affine()])[0]
}

fn points_convert_and_are_checked<P: ArkGroup>() {
    assert_eq!(Affine::generator(), native_points(&[P::GENERATOR])[0]);
    let bytes_of = |point: ark_ec::short_weierstrass::Affine<P>| -> Vec<u8> {
        let numbers = point.x.to_base_prime_field_elements().chain(point.y.to_base_prime_field_elements());
        numbers.flat_map(|number| number.into_bigint().to_bytes_be()).collect()
    };
    let point = (P::GENERATOR * P::ScalarField::from(77)).into_affine();
    let ours = native_points(&[point])[0];
    let mut bytes = bytes_of(point);
    assert_eq!(ours.to_bytes(Big).unwrap(), bytes);
    assert_eq!(Affine::from_bytes(&bytes, Big), Ok(ours));
    assert!(Affine::<P::Native>::from_bytes(&vec![0; bytes.len()], Big).unwrap().is_infinity());

    let read_second =
        |second: &[u8], check| Affine::<P::Native>::vec_from_bytes(&[&bytes_of(point), second].concat(), Big, check);
    let second = ErrorKind::InvalidPoint { index: 1 };
    bytes[20] ^= 1;
    assert_fails(read_second(&bytes, PointCheck::Full), second, &["not on the curve"]);
    assert!(read_second(&bytes, PointCheck::Reduced).is_ok());
    bytes[0] = 0xff;
    assert_fails(read_second(&bytes, PointCheck::Reduced), second, &["modulus"]);
    if P::COFACTOR != [1] {
        let lift = |x: u64| ark_ec::short_weierstrass::Affine::<P>::get_point_from_x_unchecked(x.into(), true);
        let outside =
            (1..).filter_map(lift).find(|point| !point.mul_bigint(P::ScalarField::MODULUS).into_affine().is_zero());
        assert_fails(read_second(&bytes_of(outside.unwrap()), PointCheck::Full), second, &["subgroup"]);
    }
}

fn operators_agree<P: ArkGroup<ScalarField: Reference>>() {
    let of = <P::ScalarField as Reference>::of;
    let scalars = [vec![of(0), of(1), -of(1)], random(1, 2)].concat();
    // Infinity, equal points and opposite ones all meet.
    let points: Vec<_> = scalars.iter().map(|&scalar| P::GENERATOR * scalar).collect();
    for &a in &points {
        let x = ours(a);
        for (&b, &scalar) in points.iter().zip(&scalars) {
            let (y, expected) = (ours(b), [a + b, a - b, a * scalar].map(ours));
            assert_eq!([x + y, x - y, x * native_element(scalar)], expected);
            let mut assigned = [x; 3];
            assigned[0] += y;
            assigned[1] -= y;
            assigned[2] *= U256(scalar.into_bigint().0);
            assert_eq!(assigned, expected);
        }
        assert_eq!(-x, ours(-a));
        assert_eq!(x * U256([u64::MAX; 4]), ours(a * P::ScalarField::from_le_bytes_mod_order(&[0xff; 32])));
    }
    let terms: Vec<_> = points.iter().copied().map(ours).collect();
    assert_eq!(terms.iter().sum::<Affine<P::Native>>(), ours(points.iter().sum::<Projective<P>>()));
}

fn msm_agrees<P: ArkGroup<ScalarField: Reference>>(backend: Backend) {
    const LEN: usize = 200;
    let set = streams(backend, 3);
    let known = KnownBases::<P>::new(&set[0], LEN);
    let mut points = known.points.to_vec().unwrap();
    let multiples: Vec<_> = known.logs[..8].iter().map(|&log| ours(P::GENERATOR * log)).collect();
    assert_same(&points[..8], &multiples, "fixed_base");

    // One bucket gets infinity, a point twice and its opposite.
    (points[0], points[2], points[3]) = (Affine::infinity(), points[1], -points[1]);
    let of = <P::ScalarField as Reference>::of;
    let mut scalars = random::<P::ScalarField>(1, LEN);
    scalars[..4].fill(-of(12345));
    scalars[4..7].copy_from_slice(&[of(0), of(1), -of(1)]);
    let sum = |first: usize, scalars: &[P::ScalarField]| {
        ours(Projective::<P>::msm_unchecked(ark_points(&points[first..][..scalars.len()]), scalars))
    };
    let (expected, montgomery) = (sum(0, &scalars), native_elements(&scalars));
    let plain: Vec<_> = scalars.iter().map(|scalar| scalar.into_bigint()).collect();

    assert_eq!(zkstreams_ark::msm(&set, ark_points::<P>(&points), &scalars).map(ours), Ok(expected));
    assert_eq!(zkstreams::msm(&set, &points, native_integers(&plain)), Ok(expected));
    let largest = P::ScalarField::from_le_bytes_mod_order(&[0xff; 32]);
    assert_eq!(zkstreams::msm(&set, &points, &[U256([u64::MAX; 4]); LEN][..]), Ok(sum(0, &[largest; LEN])));
    let (front, back) = scalars.split_at(LEN / 2);
    let separate = BasesView::separate(&points).msm_batch(&set, montgomery, 2);
    assert_eq!(separate, Ok(vec![sum(0, front), sum(LEN / 2, back)]));

    let on_device = DeviceVec::from_slice(&set[1], montgomery).unwrap();
    for (placement, table_bytes) in [(Placement::Replicated, 0), (Placement::Sharded, 1 << 18)] {
        let options = BasesOptions::default().with_placement(placement).with_table_bytes(table_bytes);
        let bases = Bases::upload_with(&set, &points, options).unwrap();
        assert_eq!(bases.start_msm(&set, &on_device).unwrap().wait(), Ok(expected));
        assert_eq!(bases.msm(&set, &set.scatter(montgomery).unwrap()), Ok(expected));
        let batch = bases.slice(7..7 + LEN / 2).msm_batch(&set, montgomery, 2);
        assert_eq!(batch, Ok(vec![sum(7, front), sum(7, back)]));
    }
}

fn validation_names_the_first_bad_point<P: ArkGroup<ScalarField: Reference>>(backend: Backend) {
    let set = streams(backend, 2);
    let mut points = KnownBases::<P>::new(&set[0], 12).points.to_vec().unwrap();
    assert_eq!(Bases::upload(&set, &points).unwrap().validate(), Ok(()));
    for index in [9, 5] {
        bytemuck::bytes_of_mut(&mut points[index])[0] ^= 1;
        assert_fails(Bases::upload(&set, &points).unwrap().validate(), ErrorKind::InvalidPoint { index }, &["curve"]);
    }
}
