use std::panic::{self, AssertUnwindSafe};

use testkit::{Mirrored, Reference, assert_same, bit_reversed, evaluate, native, one_native, random, streams};
use zkstreams::ByteOrder::{Big, Little};
use zkstreams::{Arithmetic, Backend, DeviceVec, ErrorKind, Goldilocks, Order, vector};

use crate::assert_fails;

suite!(
    for_each_field as Itself,
    on_host: [elements_convert_and_are_checked, operators_agree, powers_and_inverses_agree, unreduced_elements_panic],
    on_backends: [vector_operations_agree]
);

/// Zero, one and minus one, and then uniform elements.
fn samples<R: Reference>(seed: u64, len: usize) -> Vec<R> {
    [vec![R::of(0), R::of(1), R::of(0) - R::of(1)], random(seed, len - 3)].concat()
}

fn elements_convert_and_are_checked<F: Mirrored>() {
    assert_eq!(F::generator(), one_native(F::reference_generator()));
    assert_eq!(F::from_u64(u64::MAX), one_native(F::Ref::of(u64::MAX)));
    assert_eq!(F::from_u64(0x0102).to_bytes(Little).unwrap()[..3], [2, 1, 0]);

    let values = samples::<F::Ref>(1, 20);
    let mut numbers: Vec<_> = values.iter().flat_map(|&value| F::reference_numbers(value)).collect();
    for order in [Little, Big] {
        assert_eq!(F::slice_to_bytes(native(&values), order).unwrap(), numbers.concat());
        assert_eq!(F::vec_from_bytes(&numbers.concat(), order).unwrap(), native::<F>(&values));
        numbers.iter_mut().for_each(|number| number.reverse());
    }

    // The prime is odd, so adding one to its predecessor carries nothing.
    let mut prime = F::reference_numbers(F::Ref::of(0) - F::Ref::of(1)).remove(0);
    prime[0] += 1;
    for offset in (0..size_of::<F>()).step_by(prime.len()) {
        let mut bytes = vec![0; 2 * size_of::<F>()];
        bytes[size_of::<F>() + offset..][..prime.len()].copy_from_slice(&prime);
        assert_fails(F::vec_from_bytes(&bytes, Little), ErrorKind::InvalidElement { index: 1 }, &["element 1"]);
    }
    for length in [0, size_of::<F>() - 1, 2 * size_of::<F>()] {
        assert_fails(F::from_bytes(&vec![0; length], Big), ErrorKind::LengthMismatch, &[&length.to_string()]);
    }
}

fn operators_agree<F: Mirrored + Arithmetic>() {
    let (values, zero, one) = (samples::<F::Ref>(1, 12), F::Ref::of(0), F::Ref::of(1));
    for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let (x, y) = (one_native::<F>(a), one_native::<F>(b));
        assert_eq!([x + y, x - y, x * y, -x], native::<F>(&[a + b, a - b, a * b, zero - a]));
        let mut assigned = [x; 3];
        assigned[0] += y;
        assigned[1] -= y;
        assigned[2] *= y;
        assert_eq!(assigned, native::<F>(&[a + b, a - b, a * b]));
    }
    assert_eq!([F::zero(), F::one()], native::<F>(&[zero, one]));
    for terms in [&values[1..], &[]] {
        let expected = [terms.iter().fold(zero, |a, &b| a + b), terms.iter().fold(one, |a, &b| a * b)];
        let ours = native::<F>(terms).iter();
        assert_eq!([ours.clone().sum::<F>(), ours.product()], native::<F>(&expected));
    }
}

fn powers_and_inverses_agree<F: Mirrored + Arithmetic>() {
    for a in samples::<F::Ref>(2, 8) {
        let x = one_native::<F>(a);
        assert_eq!(x.inverse(), (a != F::Ref::of(0)).then(|| one_native(a.inverse_or_zero())));
        for exponent in [0, 1, 2, 0x8000_0001_2345_6789, u64::MAX] {
            assert_eq!(x.pow(exponent), one_native(F::reference_pow(a, exponent)));
        }
        let to_2_to_64 = F::reference_pow(a, u64::MAX) * a;
        assert_eq!(x.pow_limbs(&[3, 5, 0]), one_native(a * a * a * F::reference_pow(to_2_to_64, 5)));
        assert_eq!(x.pow_limbs(&[]), F::one());
    }
}

fn unreduced_elements_panic<F: Mirrored + Arithmetic>() {
    let mut all_ones = F::zero();
    bytemuck::bytes_of_mut(&mut all_ones).fill(0xff);
    let operations: [fn(F) -> F; 4] =
        [|x| x + F::one(), |x| F::generator() * x, |x| x.pow(3), |x| x.inverse().unwrap()];
    let numbers = F::reference_numbers(F::Ref::of(0));
    if numbers[0].len() == size_of::<Goldilocks>() {
        // Any 64 bits are an element of Goldilocks, and these are 2^32 - 2 more than its prime.
        let reduced = F::from_bytes(&0xffff_fffe_u64.to_le_bytes().repeat(numbers.len()), Little).unwrap();
        assert_eq!(all_ones, reduced);
        assert_eq!(operations.map(|operation| operation(all_ones)), operations.map(|operation| operation(reduced)));
        return;
    }
    for operation in operations {
        let message = panic::catch_unwind(AssertUnwindSafe(|| operation(all_ones))).map(drop).unwrap_err();
        let message = message.downcast_ref::<String>().unwrap();
        assert!(message.contains("is not reduced modulo"), "{message}");
    }
}

fn vector_operations_agree<F: Mirrored>(backend: Backend) {
    const LEN: usize = 512;
    let set = streams(backend, 1);
    let stream = &set[0];
    let (a, b, c) = (samples::<F::Ref>(1, LEN), random::<F::Ref>(2, LEN), random::<F::Ref>(3, LEN));
    let [factor, point] = [4, 5].map(|seed| random::<F::Ref>(seed, 1)[0]);
    let upload = |values: &[F::Ref]| DeviceVec::from_slice(stream, native::<F>(values)).unwrap();
    let (our_b, our_c, our_factor, our_point) = (upload(&b), upload(&c), one_native(factor), one_native(point));

    // Each operation gets a fresh copy of `a` to change.
    type Operation<'a, F> = &'a dyn Fn(&mut DeviceVec<F>) -> zkstreams::Result<()>;
    let check = |what: &str, operation: Operation<F>, expected: &dyn Fn(usize) -> F::Ref| {
        let mut data = upload(&a);
        operation(&mut data).unwrap();
        assert_same(&data.to_vec().unwrap(), native(&(0..LEN).map(expected).collect::<Vec<_>>()), what);
    };
    check("add", &|x| vector::add(stream, x, &our_b), &|i| a[i] + b[i]);
    check("sub", &|x| vector::sub(stream, x, &our_b), &|i| a[i] - b[i]);
    check("mul", &|x| vector::mul(stream, x, &our_b), &|i| a[i] * b[i]);
    check("add_into", &|x| vector::add_into(stream, x, &our_b, &our_c), &|i| b[i] + c[i]);
    check("sub_into", &|x| vector::sub_into(stream, x, &our_b, &our_c), &|i| b[i] - c[i]);
    check("mul_into", &|x| vector::mul_into(stream, x, &our_b, &our_c), &|i| b[i] * c[i]);
    check("scale", &|x| vector::scale(stream, x, our_factor), &|i| a[i] * factor);
    let quotient = |i: usize| (a[i] * b[i] - c[i]) * factor;
    check("mul_sub_scale", &|x| vector::mul_sub_scale(stream, x, &our_b, &our_c, our_factor), &quotient);
    check("batch_inverse", &|x| vector::batch_inverse(stream, x), &|i| a[i].inverse_or_zero());
    let reversed = bit_reversed(&(0..LEN).collect::<Vec<_>>());
    check("bit_reverse", &|x| vector::bit_reverse(stream, x, 1), &|i| a[reversed[i]]);
    check("transpose", &|x| vector::transpose_into(stream, x, &our_b, LEN / 4), &|i| b[i % 4 * (LEN / 4) + i / 4]);
    for order in [Order::Natural, Order::BitReversed] {
        let exponent = |i: usize| if order == Order::Natural { i } else { reversed[i] };
        let expected = |i: usize| a[i] * factor * F::reference_pow(point, exponent(i) as u64);
        check("mul_by_powers", &|x| vector::mul_by_powers(stream, x, our_factor, our_point, order), &expected);
    }

    let value = Ok(one_native(evaluate(&a, point)));
    assert_eq!(vector::evaluate(stream, &upload(&a), our_point), value);
    let divide = |x: &mut DeviceVec<F>| {
        assert_eq!(vector::divide_by_linear(stream, x, our_point), value);
        Ok(())
    };
    check("divide_by_linear", &divide, &|i| evaluate(&a[i + 1..], point));

    let mut plain = DeviceVec::<F::Plain>::zeroed(stream, LEN).unwrap();
    vector::from_montgomery_into(stream, &mut plain, &our_b).unwrap();
    let integers: Vec<u8> = b.iter().flat_map(|&value| F::reference_numbers(value).concat()).collect();
    assert_same(bytemuck::cast_slice(&plain.to_vec().unwrap()), &integers, "from_montgomery");
    check("to_montgomery", &|x| vector::to_montgomery_into(stream, x, &plain), &|i| b[i]);
}
