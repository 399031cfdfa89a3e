//! The `copy/`, `call/` and `vec/` cases, which are measured against bare CUDA calls.

use std::ffi::c_void;
use std::fmt::Debug;
use std::ptr;

use rayon::prelude::*;
use testkit::{assert_same, native, random, seeded};
use zkstreams::bn254::Fr;
use zkstreams::{
    CudaStreams, DeviceSlice, DeviceVec, Major, ManagedVec, PinnedVec, Pod, Result, Split, Stream, vector,
};
use zkstreams_sys as sys;

use crate::baseline::{Baseline, call};
use crate::timing::Measurement;

const GIB_OF_WORDS: usize = (1 << 30) / size_of::<u64>();
const QUEUED: usize = 1000;

fn words() -> Vec<u64> {
    seeded(5, GIB_OF_WORDS, ark_std::rand::RngCore::next_u64)
}

/// Adds the time of `work` as the baseline, if the baselines were built.
fn against_cuda(measurement: Measurement, mut work: impl FnMut(&Baseline)) -> Result<Measurement> {
    let Some(cuda) = Baseline::load("cuda") else { return Ok(measurement) };
    measurement.against(|| {
        work(&cuda);
        call!(cuda.synchronize());
        Ok(())
    })
}

fn bare_copy<T: Pod>(cuda: &Baseline, stream: &Stream, to: &mut DeviceSlice<T>, from: &DeviceSlice<T>) {
    call!(cuda.copy(
        stream.cuda_stream() => *mut c_void, to.as_ptr() => *const T, from.as_ptr() => *const T,
        from.len() * size_of::<T>() => usize
    ));
}

/// The same for `copies` that should leave `expected` in `to`, which is cleared first and checked afterwards.
fn against_copies<T: Pod + PartialEq + Debug>(
    measurement: Measurement,
    stream: &Stream,
    (to, expected): (&mut DeviceSlice<T>, &[T]),
    mut copies: impl FnMut(&Baseline, &mut DeviceSlice<T>),
) -> Result<Measurement> {
    to.fill_zero()?;
    // The library does not see bare copies, so it cannot order them after its own work.
    stream.synchronize()?;
    let measurement = against_cuda(measurement, |cuda| copies(cuda, to))?;
    if measurement.baseline_ms.is_some() {
        assert_same(&to.to_vec()?, expected, "the baseline's copy");
    }
    Ok(measurement)
}

pub fn upload() -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let host = words();
    let mut device = DeviceVec::from_slice(&streams[0], &host)?;
    let pinned = PinnedVec::from_slice(&streams[0], &device)?;
    assert_same(pinned.as_slice()?, &host, "upload");
    let measurement = Measurement::of(&streams[0], || device.copy_from(&host).and_then(|()| streams.synchronize()))?;
    against_copies(measurement, &streams[0], (&mut device, &host), |cuda, to| bare_copy(cuda, &streams[0], to, &pinned))
}

pub fn download() -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let mut pinned = PinnedVec::from_vec(&streams[0], words())?;
    let device = DeviceVec::from_slice(&streams[0], &pinned)?;
    let mut host = device.to_vec()?;
    assert_same(&host, pinned.as_slice()?, "download");
    let measurement = Measurement::of(&streams[0], || device.copy_to(&mut host))?;
    against_copies(measurement, &streams[0], (&mut pinned, &host), |cuda, to| bare_copy(cuda, &streams[0], to, &device))
}

pub fn scatter_gather() -> Result<Measurement> {
    let streams = CudaStreams::on([0; 8])?;
    let host = words();
    let source = DeviceVec::from_slice(&streams[0], &host)?;
    let mut destination = DeviceVec::zeroed(&streams[0], host.len())?;
    let mut round_trip = || streams.scatter(&source)?.gather(&mut destination).and_then(|()| streams.synchronize());
    round_trip()?;
    let measurement = Measurement::of(&streams[0], round_trip)?;
    assert_same(&destination.to_vec()?, &host, "scatter and gather");
    let mut between = DeviceVec::zeroed(&streams[0], host.len())?;
    against_copies(measurement, &streams[0], (&mut destination, &host), |cuda, to| {
        bare_copy(cuda, &streams[0], &mut between, &source);
        bare_copy(cuda, &streams[0], to, &between);
    })
}

/// Shards of whole columns, each column-major, become shards of whole rows, each row-major.
pub fn columns_to_rows(rows: usize, columns: usize) -> Result<Measurement> {
    let streams = CudaStreams::on([0; 8])?;
    let host = seeded(5, rows * columns, ark_std::rand::RngCore::next_u32);
    let by_columns = streams.scatter_matrix(&host, columns, Major::Column, Split::ByColumns)?;
    let turn = || by_columns.reshard(Major::Row, Split::ByRows);
    let expected: Vec<_> = (0..host.len()).into_par_iter().map(|i| host[i % columns * rows + i / columns]).collect();
    assert_same(&turn()?.shards().to_vec()?, &expected, "the rows");
    let measurement = Measurement::of(&streams[0], || turn().and_then(|_| streams.synchronize()))?;
    let source = DeviceVec::from_slice(&streams[0], &host)?;
    let mut destination = DeviceVec::zeroed(&streams[0], host.len())?;
    against_copies(measurement, &streams[0], (&mut destination, &host), |cuda, to| {
        bare_copy(cuda, &streams[0], to, &source)
    })
}

pub fn allocate_and_free() -> Result<Measurement> {
    const BYTES: usize = 1 << 20;
    let streams = CudaStreams::on([0])?;
    let mut stream = sys::zks_stream::default();
    // SAFETY: one ordinal and one output.
    assert_eq!(unsafe { sys::zks_streams_create(sys::ZKS_BACKEND_CUDA, &0, 1, &mut stream) }, sys::ZKS_OK);
    let measurement = Measurement::of(&streams[0], || {
        for _ in 0..QUEUED {
            let (mut buffer, mut address) = (sys::zks_buffer::default(), ptr::null_mut());
            // SAFETY: live handles and valid outputs; the memory is never used.
            let status = unsafe {
                sys::zks_buffer_create(stream, sys::ZKS_KIND_DEVICE, BYTES, &mut buffer, &mut address)
                    | sys::zks_buffer_destroy(buffer)
            };
            assert!(status == sys::ZKS_OK && !address.is_null());
        }
        // SAFETY: a list of one live handle.
        let status = unsafe { sys::zks_streams_synchronize(sys::zks_streams { members: &stream, count: 1 }) };
        assert_eq!(status, sys::ZKS_OK);
        Ok(())
    })?;
    // SAFETY: a live handle.
    unsafe { sys::zks_stream_destroy(stream) };
    let native = streams[0].cuda_stream();
    let measurement = against_cuda(measurement, |cuda| {
        (0..QUEUED).for_each(|_| call!(cuda.allocate_and_free(native => *mut c_void, BYTES => usize)))
    })?;
    Ok(measurement.per_call(QUEUED))
}

type Binary = fn(&Stream, &mut DeviceSlice<Fr>, &DeviceSlice<Fr>, &DeviceSlice<Fr>) -> Result<()>;

/// Checks and times `calls` queued calls of an operation on three vectors that `make` places.
fn pointwise<V: std::ops::DerefMut<Target = DeviceSlice<Fr>>>(
    stream: &Stream,
    (len, calls): (usize, usize),
    make: impl Fn(&Stream, &[Fr]) -> Result<V>,
    (ours, reference): (Binary, fn(ark_bn254::Fr, ark_bn254::Fr) -> ark_bn254::Fr),
) -> Result<Measurement> {
    let (a, b) = (random(6, len), random(7, len));
    let expected: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| reference(a, b)).collect();
    let (mut out, a, b) = (make(stream, native(&a))?, make(stream, native(&a))?, make(stream, native(&b))?);
    ours(stream, &mut out, &a, &b)?;
    assert_same(&out.to_vec()?, native(&expected), "a pointwise operation");
    Measurement::of(stream, || {
        (0..calls).try_for_each(|_| ours(stream, &mut out, &a, &b)).and_then(|()| stream.synchronize())
    })
}

pub fn small_operation() -> Result<Measurement> {
    let streams = CudaStreams::on([0])?;
    let measurement = pointwise(&streams[0], (32, QUEUED), DeviceVec::from_slice, (vector::add_into, |a, b| a + b))?;
    let native = streams[0].cuda_stream();
    Ok(against_cuda(measurement, |cuda| (0..QUEUED).for_each(|_| call!(cuda.launch(native => *mut c_void))))?
        .per_call(QUEUED))
}

/// `kind` is where the three vectors lie.
pub fn multiply(log_len: u32, kind: &str) -> Result<Measurement> {
    const CALLS: usize = 8;
    let streams = CudaStreams::on([0])?;
    let (stream, work) = (&streams[0], (1 << log_len, CALLS));
    let operation: (Binary, fn(_, _) -> _) = (vector::mul_into, |a, b| a * b);
    let measurement = match kind {
        "pinned" => pointwise(stream, work, PinnedVec::from_slice, operation)?,
        "managed" => pointwise(stream, work, ManagedVec::from_slice, operation)?,
        _ => pointwise(stream, work, DeviceVec::from_slice, operation)?,
    };
    // A copy reads and writes each byte, so one and a half vectors move as much as the product's three.
    let values = random(8, 3 << (log_len - 1));
    let from = DeviceVec::from_slice(stream, native::<Fr>(&values))?;
    let mut to = DeviceVec::zeroed(stream, from.len())?;
    let measurement = against_copies(measurement, stream, (&mut to, native(&values)), |cuda, to| {
        (0..CALLS).for_each(|_| bare_copy(cuda, stream, to, &from))
    })?;
    Ok(measurement.per_call(CALLS))
}
