//! Pallas and Vesta against `pasta_curves`, which Zcash's halo2 and Nova use.

use pasta_curves::group::Curve;
use pasta_curves::group::ff::{Field as _, PrimeField};
use testkit::{on_every_backend, streams};
use zkstreams::{Affine, Backend, ByteOrder, Field, Group, Ntt, Pod, pallas, vesta};

on_every_backend!(layouts_roots_and_msms_are_those_of_pasta_curves);

/// The same bits as a type of zkstreams.
fn stored<Theirs, Ours: Pod>(value: Theirs) -> Ours {
    const { assert!(size_of::<Theirs>() == size_of::<Ours>()) };
    // SAFETY: the callers pass elements and affine points, which with the feature `repr-c` are limbs without padding.
    unsafe { std::mem::transmute_copy(&value) }
}

fn check<G: Group, C: Curve>(backend: Backend) {
    let element = stored::<C::Scalar, G::Scalar>;
    let point = |point: C| stored::<_, Affine<G>>(point.to_affine());
    assert_eq!(Affine::generator(), point(C::generator()));
    assert_eq!(Affine::infinity(), point(C::identity()));
    assert_eq!(G::Scalar::generator(), element(C::Scalar::MULTIPLICATIVE_GENERATOR));
    assert_eq!(G::Scalar::TWO_ADICITY, C::Scalar::S);
    assert_eq!(Ntt::<G::Scalar>::new(C::Scalar::S).unwrap().root(), element(C::Scalar::ROOT_OF_UNITY));

    // Inverses of small numbers fill all the limbs.
    let values: Vec<_> = (2..102).map(|small| C::Scalar::from(small).invert().unwrap()).collect();
    assert_eq!(element(values[0]).to_bytes(ByteOrder::Little).unwrap(), values[0].to_repr().as_ref());
    let (logs, scalars) = values.split_at(50);
    let bases: Vec<_> = logs.iter().map(|log| C::generator() * log).collect();
    let expected: C = bases.iter().zip(scalars).map(|(&base, scalar)| base * scalar).sum();
    let our_bases: Vec<_> = bases.into_iter().map(point).collect();
    let our_scalars: Vec<_> = scalars.iter().copied().map(element).collect();
    assert_eq!(zkstreams::msm(&streams(backend, 2), &our_bases, &our_scalars), Ok(point(expected)));
}

fn layouts_roots_and_msms_are_those_of_pasta_curves(backend: Backend) {
    check::<pallas::G1, pasta_curves::pallas::Point>(backend);
    check::<vesta::G1, pasta_curves::vesta::Point>(backend);
}
