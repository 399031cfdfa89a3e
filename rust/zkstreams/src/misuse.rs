//! Programs that must not compile. `make test` also checks that each fails with the error that it names.

/// ```compile_fail,E0505
/// fn misuse(vec: zkstreams::DeviceVec<u32>) {
///     let view = &vec[1..];
///     drop(vec);
///     view.to_vec();
/// }
/// ```
struct AViewOutlivesItsOwner;

/// ```compile_fail,E0507
/// fn misuse(vec: &mut zkstreams::DeviceVec<u32>) {
///     let second_owner = *vec;
/// }
/// ```
struct TwoOwners;

/// ```compile_fail,E0502
/// fn misuse(stream: &zkstreams::Stream, vec: &mut zkstreams::DeviceVec<u32>) {
///     let source = &vec[1..3];
///     stream.copy(&mut vec[..2], source);
/// }
/// ```
struct AWriteOverlapsARead;

/// ```compile_fail,E0499
/// fn misuse(vec: &mut zkstreams::DeviceVec<u32>) {
///     std::thread::scope(|scope| {
///         scope.spawn(|| vec.fill_zero());
///         scope.spawn(|| vec.fill_zero());
///     });
/// }
/// ```
struct TwoThreadsWrite;

/// ```compile_fail,E0277
/// fn misuse(vec: &zkstreams::DeviceVec<u32>) {
///     let _ = &vec[0];
/// }
/// ```
struct TheHostReadsDeviceMemory;

/// ```compile_fail,E0308
/// use zkstreams::bn254::Fr;
/// fn misuse(stream: &zkstreams::Stream, host: &mut Vec<Fr>, factor: Fr) {
///     zkstreams::vector::scale(stream, host, factor);
/// }
/// ```
struct AKernelGetsPageableMemory;

/// ```compile_fail,E0502
/// fn misuse(pinned: &mut zkstreams::PinnedVec<u32>) {
///     let seen = pinned.as_slice().unwrap();
///     pinned.fill_zero();
///     println!("{seen:?}");
/// }
/// ```
struct ADeviceWritesWhatTheHostIsReading;

/// ```compile_fail,E0382
/// fn misuse(stream: &zkstreams::Stream, vec: Vec<u32>) {
///     zkstreams::PinnedVec::from_vec(stream, vec);
///     zkstreams::PinnedVec::from_vec(stream, vec);
/// }
/// ```
struct AVecIsPinnedTwice;

/// ```compile_fail,E0505
/// fn misuse(segment: zkstreams::Segment) {
///     let part = segment.allocate::<u32>(0, 1, 4).unwrap();
///     drop(segment);
///     part.fill_zero();
/// }
/// ```
struct ASliceOutlivesItsSegment;

/// ```compile_fail,E0505
/// fn misuse(streams: zkstreams::CudaStreams) {
///     let active = streams.active_gpu_subset(1, 1);
///     drop(streams);
///     active.synchronize();
/// }
/// ```
struct ASubsetOutlivesItsSet;

/// ```compile_fail,E0277
/// use zkstreams::{Bases, CudaStreams, bls12_381, bn254};
/// fn misuse(streams: &CudaStreams, bases: &Bases<bn254::G1>, scalars: &[bls12_381::Fr]) {
///     bases.msm(streams, scalars);
/// }
/// ```
struct ScalarsOfAnotherCurve;

/// ```compile_fail,E0271
/// use zkstreams::{CudaStreams, Ntt, U256, bn254};
/// fn misuse(streams: &CudaStreams, plan: Ntt<bn254::Fr>, plain: &mut [U256]) {
///     plan.forward(streams, plain);
/// }
/// ```
struct PlainIntegersAsMontgomeryElements;

/// ```compile_fail,E0277
/// fn misuse(stream: &zkstreams::Stream) {
///     zkstreams::DeviceVec::<String>::zeroed(stream, 1);
/// }
/// ```
struct ElementsThatOwnHostMemory;
