use p3_field::{BasedVectorSpace, ExtensionField as ReferenceExtension};
use testkit::{Mirrored, assert_same, native, one_native, random, streams};
use zkstreams::{Backend, DeviceVec, ErrorKind, ExtensionField, vector};

use crate::assert_fails;

suite!(for_each_extension as Itself, on_host: [coefficients_and_base_elements_agree], on_backends: [mixed_products_agree]);

type BaseRef<E> = <<E as ExtensionField>::Base as Mirrored>::Ref;

fn coefficients_and_base_elements_agree<E>()
where
    E: ExtensionField<Base: Mirrored<Ref: p3_field::Field>> + Mirrored<Ref: ReferenceExtension<BaseRef<E>>>,
{
    let (a, b) = (random::<E::Ref>(1, 1)[0], random::<BaseRef<E>>(2, 1)[0]);
    let (mut x, y) = (one_native::<E>(a), one_native::<E::Base>(b));
    assert_eq!(E::DEGREE, <E::Ref as BasedVectorSpace<BaseRef<E>>>::DIMENSION);
    assert_eq!(x.to_coefficients().as_ref(), native::<E::Base>(a.as_basis_coefficients_slice()));
    assert_eq!(E::from_coefficients(x.to_coefficients()), x);
    assert_eq!([E::from_base(y), E::from(y)], [one_native(E::Ref::from(b)); 2]);
    assert_eq!(x * y, one_native(a * b));
    x *= y;
    assert_eq!(x, one_native(a * b));
}

fn mixed_products_agree<E>(backend: Backend)
where
    E: ExtensionField<Base: Mirrored<Ref: p3_field::Field>> + Mirrored<Ref: ReferenceExtension<BaseRef<E>>>,
{
    let set = streams(backend, 1);
    let stream = &set[0];
    for len in [0, 1, 777] {
        let (a, b, factor) = (random::<E::Ref>(1, len), random::<BaseRef<E>>(2, len), random::<E::Ref>(3, 1)[0]);
        let products: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| a * b).collect();
        let multiples: Vec<_> = b.iter().map(|&b| factor * b).collect();
        let mut extension = DeviceVec::from_slice(stream, native::<E>(&a)).unwrap();
        let base = DeviceVec::from_slice(stream, native::<E::Base>(&b)).unwrap();
        let mut out = DeviceVec::zeroed(stream, len).unwrap();

        vector::mul_by_base_into(stream, &mut out, &extension, &base).unwrap();
        assert_same(&out.to_vec().unwrap(), native(&products), "mul_by_base_into");
        vector::scale_base_into(stream, &mut out, &base, one_native(factor)).unwrap();
        assert_same(&out.to_vec().unwrap(), native(&multiples), "scale_base_into");
        vector::mul_by_base(stream, &mut extension, &base).unwrap();
        assert_same(&extension.to_vec().unwrap(), native(&products), "mul_by_base");

        if len > 1 {
            let mismatch = ErrorKind::LengthMismatch;
            assert_fails(vector::mul_by_base(stream, &mut extension, &base[1..]), mismatch, &["776", "777"]);
            assert_fails(vector::mul_by_base_into(stream, &mut out, &extension[..1], &base), mismatch, &["1", "777"]);
        }
    }
}
