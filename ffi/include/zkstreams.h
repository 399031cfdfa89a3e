/* The C ABI of zkstreams: MSM, NTT and data movement across the GPUs of one machine.
 *
 * Errors. Every call returns a status; after a failure, zks_last_error() has a message. Nothing aborts or throws. A
 * call that rejects its arguments changes nothing, and one that lacks memory leaves its inputs as they were, even those
 * that it works on in place.
 *
 * Arguments. Memory that a call writes comes before memory that it reads. Handles and other small results come last.
 *
 * Handles. Everything that owns something is a handle, which is never reused: a null, stale or wrong-typed one is an
 * error. Handles may be destroyed in any order, on any thread, and with work in flight.
 *
 * Ordering. Calls enqueue work and return. The library knows what each call reads and writes, and orders it after
 * conflicting work on any stream. Ordinary host memory is never touched after the call that was given it returns.
 *
 * Threads. Any call may be made from any thread. As with host memory, two threads must not write, or read and write,
 * the same bytes in calls that overlap in time.
 *
 * Structs that start with `struct_size` can grow. Zero them, set that member to their sizeof, and fill in the rest. */
#ifndef ZKSTREAMS_H
#define ZKSTREAMS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ZKS_API __attribute__((visibility("default")))

/* ---- Versions and errors ---- */

/* Grows with every addition. A program works with any library whose version is at least its header's. */
#define ZKS_ABI_VERSION 2
ZKS_API uint32_t zks_abi_version(void);

typedef uint32_t zks_status;
enum {
  ZKS_OK = 0,
  ZKS_INVALID_ARGUMENT = 1,
  ZKS_LENGTH_MISMATCH = 2,
  ZKS_WRONG_DEVICE = 3,
  ZKS_UNKNOWN_DEVICE = 4,
  ZKS_OUT_OF_MEMORY = 5,
  ZKS_INVALID_HANDLE = 6,
  ZKS_INVALID_POINT = 7,
  /* This build, driver or device cannot do it. */
  ZKS_UNSUPPORTED = 8,
  /* The driver refused a call. The call's outputs are unspecified; later calls may work. */
  ZKS_DEVICE_FAILURE = 9,
  /* A device is lost, or this is a forked child. Every later call that needs a device says the same. */
  ZKS_MUST_RESTART = 10,
  ZKS_INTERNAL_ERROR = 11,
  ZKS_INVALID_ELEMENT = 12
};

/* The message of this thread's latest failure, valid until its next one. */
ZKS_API const char* zks_last_error(void);
/* Its position, if that failure was ZKS_INVALID_POINT or ZKS_INVALID_ELEMENT. */
ZKS_API size_t zks_last_error_index(void);

/* ---- Streams and devices ---- */

typedef uint32_t zks_backend;
enum { ZKS_BACKEND_CPU = 0, ZKS_BACKEND_CUDA = 1 };

typedef struct zks_stream {
  uint64_t id;
} zks_stream;

/* A borrowed list of one or more streams of one backend. */
typedef struct zks_streams {
  const zks_stream* members;
  size_t count;
} zks_streams;

/* Zero only if the build has no CUDA, no driver is installed or no GPU is visible. */
ZKS_API zks_status zks_gpu_count(size_t* count);

/* One stream for each ordinal, or none. An ordinal may repeat. The CPU backend has the devices 0 to 1023. */
ZKS_API zks_status zks_streams_create(zks_backend backend, const int32_t* ordinals, size_t count, zks_stream* streams);
/* One new stream on the device of each model. Each has its model's priority, and those of a rehearsal give streams of
 * that rehearsal. */
ZKS_API zks_status zks_streams_create_like(zks_streams models, zks_stream* streams);

typedef uint32_t zks_priority;
enum {
  ZKS_PRIORITY_NORMAL = 0,
  /* Whenever a device has room for more work, it takes this stream's first. What already runs is not interrupted. */
  ZKS_PRIORITY_HIGH = 1
};

ZKS_API zks_status zks_streams_create_with_priority(zks_streams models, zks_priority priority, zks_stream* streams);
/* Works on a caller's cudaStream_t, which must outlive the handle and everything that was made on it. */
ZKS_API zks_status zks_stream_adopt(int32_t ordinal, void* cuda_stream, zks_stream* stream);
/* Another handle to the same stream. */
ZKS_API zks_status zks_stream_share(zks_stream stream, zks_stream* shared);
ZKS_API zks_status zks_stream_destroy(zks_stream stream);
/* `cuda_stream` becomes null on the CPU backend. */
ZKS_API zks_status zks_stream_describe(zks_stream stream, zks_backend* backend, int32_t* ordinal, void** cuda_stream);

/* Blocks until the work so far has finished. */
ZKS_API zks_status zks_streams_synchronize(zks_streams streams);
/* Later work on every waiter runs after the work so far on every source. The host does not wait. */
ZKS_API zks_status zks_streams_wait(zks_streams waiters, zks_streams sources);

/* min(available, max(1, ceil(items / per_gpu))) */
ZKS_API zks_status zks_active_count(size_t available, size_t items, size_t per_gpu, size_t* count);
/* items / shards, plus one if index < items % shards */
ZKS_API zks_status zks_shard_length(size_t items, size_t shards, size_t index, size_t* length);

typedef struct zks_device_properties {
  size_t struct_size;
  char name[256];
  size_t memory_bytes;
  size_t shared_memory_per_block;
  size_t l2_bytes;
  uint32_t multiprocessors;
  uint32_t clock_khz;
  /* 90 for sm_90; zero on the CPU backend. */
  uint32_t compute_capability;
  uint32_t concurrent_managed_access;
} zks_device_properties;

ZKS_API zks_status zks_device_describe(zks_stream stream, zks_device_properties* properties);

/* The size of the process's one pool of host threads: its cores, within its container's quota and the cap. */
ZKS_API zks_status zks_host_threads(size_t* count);
/* Zero goes back to the cap in the environment variable ZKSTREAMS_THREADS, or to none. */
ZKS_API zks_status zks_cap_host_threads(size_t most);

typedef uint32_t zks_peer_use;
enum {
  /* As the environment variable ZKSTREAMS_PEERS says: on, which is also the default, or off. */
  ZKS_PEERS_DEFAULT = 0,
  /* A pair of GPUs exchanges data directly once a test pattern has crossed intact, and else through the host. */
  ZKS_PEERS_ON = 1,
  ZKS_PEERS_OFF = 2
};

/* For the whole process. */
ZKS_API zks_status zks_set_peer_use(zks_peer_use use);

typedef struct zks_event {
  uint64_t id;
} zks_event;

/* A new event that completes when the stream's work so far has. */
ZKS_API zks_status zks_event_record(zks_stream stream, zks_event* event);
ZKS_API zks_status zks_event_destroy(zks_event event);
ZKS_API zks_status zks_event_is_done(zks_event event, uint32_t* done);
ZKS_API zks_status zks_event_synchronize(zks_event event);
/* Waits for both, which must be of one device. */
ZKS_API zks_status zks_event_elapsed_ms(zks_event start, zks_event end, float* ms);
ZKS_API zks_status zks_stream_wait_event(zks_stream stream, zks_event event);

/* One thread of the library runs all callbacks, so they should be brief. They may call the library. */
typedef void (*zks_callback)(void* context);

/* If this succeeds, callback(context) is called exactly once: when the event is done or its device has failed, even if
 * the handle has been destroyed by then. */
ZKS_API zks_status zks_event_notify(zks_event event, zks_callback callback, void* context);

/* ---- Memory ---- */

typedef uint32_t zks_memory;
enum {
  /* Ordinary host memory. */
  ZKS_MEMORY_HOST = 0,
  /* Inside one buffer, segment or append vector. Its bounds and device are checked. */
  ZKS_MEMORY_LIBRARY = 1
};

/* A view. With zero bytes, its address is ignored. Kernels need elements aligned to their size, up to 16 bytes. */
typedef struct zks_span {
  void* address;
  size_t bytes;
  zks_memory memory;
} zks_span;

typedef struct zks_spans {
  const zks_span* parts;
  size_t count;
} zks_spans;

typedef uint32_t zks_kind;
enum {
  ZKS_KIND_DEVICE = 0,
  /* Host memory that is mapped into every GPU. */
  ZKS_KIND_PINNED = 1,
  /* Refused if larger than the device's free memory, or without concurrent_managed_access. */
  ZKS_KIND_MANAGED = 2
};

typedef struct zks_buffer {
  uint64_t id;
} zks_buffer;

/* Uninitialised memory, aligned to 256 bytes. `stream` becomes its home, which calls that name no stream use. */
ZKS_API zks_status zks_buffer_create(zks_stream stream, zks_kind kind, size_t bytes, zks_buffer* buffer,
                                     void** address);
/* Pins a caller's host memory, which must stay valid until the buffer has been destroyed without error. */
ZKS_API zks_status zks_buffer_pin(zks_stream stream, void* address, size_t bytes, zks_buffer* buffer);
/* Device memory is freed after the work in flight, without blocking. For the other kinds the call waits. */
ZKS_API zks_status zks_buffer_destroy(zks_buffer buffer);
/* A new handle to its home. */
ZKS_API zks_status zks_buffer_home(zks_buffer buffer, zks_stream* home);

/* The spans must have one size and be disjoint. The stream must be on the device of one of them; with an id of zero it
 * is the home of the destination, or else of the source. A copy into ordinary host memory returns when it is complete.
 */
ZKS_API zks_status zks_copy(zks_stream stream, zks_span destination, zks_span source);
/* A stream id of zero means the destination's home. */
ZKS_API zks_status zks_fill(zks_stream stream, zks_span destination, uint8_t value);

typedef uint32_t zks_side;
enum { ZKS_SIDE_HOST = 0, ZKS_SIDE_DEVICE = 1 };

/* Moves managed memory to the host or to the stream's device ahead of its use. */
ZKS_API zks_status zks_prefetch(zks_stream stream, zks_span memory, zks_side side);

typedef uint32_t zks_mode;
enum { ZKS_MODE_READ = 0, ZKS_MODE_WRITE = 1 };

/* Blocks until the host may access pinned or managed memory. */
ZKS_API zks_status zks_host_access(zks_span memory, zks_mode mode);

typedef uint32_t zks_reach;
enum { ZKS_REACH_LOCAL = 0, ZKS_REACH_PEER = 1, ZKS_REACH_BUS = 2, ZKS_REACH_MIGRATION = 3, ZKS_REACH_NONE = 4 };

/* How the stream's device gets at the memory. */
ZKS_API zks_status zks_span_reach(zks_stream stream, zks_span memory, zks_reach* reach);

/* The data in the memory of the stream's device. If it is there already, `available` is the source and `copy` is zero;
 * otherwise `copy` is a new buffer, for the caller to destroy. */
ZKS_API zks_status zks_make_available(zks_stream stream, zks_span source, zks_buffer* copy, zks_span* available);

/* Device and managed memory that the library holds on one device, counted from the call that allocates it to the call
 * that frees it. Cached twiddles are included. */
typedef struct zks_memory_usage {
  size_t struct_size;
  size_t used;
  size_t peak;
  size_t limit;
} zks_memory_usage;

ZKS_API zks_status zks_memory_describe(zks_stream stream, zks_memory_usage* usage);
/* SIZE_MAX, the default, is no limit. A call that does not fit beside the scratch of other threads' calls waits. */
ZKS_API zks_status zks_memory_set_limit(zks_stream stream, size_t bytes);
ZKS_API zks_status zks_memory_reset_peak(zks_stream stream);
/* Drops the device's cached twiddles, waits for its streams, and returns unused memory to the system. */
ZKS_API zks_status zks_memory_trim(zks_stream stream);

typedef uint32_t zks_wiping;
enum {
  ZKS_WIPING_OFF = 0,
  /* Buffers, scratch and staging are zeroed when the library is done with them. A caller's own memory never is. */
  ZKS_WIPING_ON_RELEASE = 1
};

/* For the whole process. */
ZKS_API zks_status zks_set_wiping(zks_wiping wiping);

/* A rehearsal is a dry run with streams of its own, which tells how much memory some calls would need.
 *
 * Calls on its streams, and on buffers made on them, are checked and their memory is counted, but nothing is allocated,
 * run or written, and results are meaningless. They may come from any thread, and may name real memory and bases, which
 * stay as they are. Every other call is real, and refuses the rehearsal's memory. Destroying, pinning and settings take
 * real effect, and zks_work_begin is ZKS_UNSUPPORTED. */
typedef struct zks_rehearsal {
  uint64_t id;
} zks_rehearsal;

/* `stand_ins` gets one new stream for each of `streams`, for the caller to destroy. */
ZKS_API zks_status zks_rehearsal_create(zks_streams streams, zks_stream* stand_ins, zks_rehearsal* rehearsal);
/* The most bytes that the calls so far would have added on the device of `stream`, which may be real. */
ZKS_API zks_status zks_rehearsal_peak(zks_rehearsal rehearsal, zks_stream stream, size_t* bytes);
/* Ends it: work on its streams and its buffers is an error from then on. */
ZKS_API zks_status zks_rehearsal_destroy(zks_rehearsal rehearsal);
/* Whether the calling thread's work on this stream is only rehearsed. */
ZKS_API zks_status zks_stream_is_rehearsed(zks_stream stream, uint32_t* rehearsed);

/* Deprecated: use a rehearsal. This form is a mode of the thread, so it catches whatever a scheduler runs there, such
 * as another goroutine's MSM, which then succeeds with a wrong result. It carries no attribute, which would fail the
 * builds that make warnings errors.
 *
 * Between these two, the calling thread's calls are checked and their memory is counted, but nothing is allocated, run
 * or written, and results are meaningless. peaks[i] becomes the most extra bytes needed on the device of stream i.
 * Destroying, pinning and settings take real effect. zks_work_begin, allocating from a real segment and
 * waiting for a real pending MSM are ZKS_UNSUPPORTED. zks_dry_run_end ends the dry run even if it rejects its
 * arguments. */
ZKS_API zks_status zks_dry_run_begin(void);
ZKS_API zks_status zks_dry_run_end(zks_streams streams, size_t* peaks);
ZKS_API zks_status zks_dry_run_is_active(uint32_t* active);

/* ---- Collectives. A shard is library memory, and is worked on by its home stream. ---- */

typedef uint32_t zks_distribution;
enum {
  /* The shards, end to end, are the array. */
  ZKS_DISTRIBUTION_CONSECUTIVE = 0,
  /* Item j of the array is item j / g of shard j % g. */
  ZKS_DISTRIBUTION_CYCLIC = 1
};

ZKS_API zks_status zks_scatter(zks_spans shards, zks_span source, size_t item_bytes, zks_distribution distribution);
ZKS_API zks_status zks_gather(zks_span destination, zks_spans shards, size_t item_bytes, zks_distribution distribution);
ZKS_API zks_status zks_broadcast(zks_spans replicas, zks_span source);
/* Every replica gets all the shards, end to end. */
ZKS_API zks_status zks_all_gather(zks_spans replicas, zks_spans shards);
/* All spans have one size and are cut into g blocks. Block j of source i becomes block i of destination j. */
ZKS_API zks_status zks_all_to_all(zks_spans destinations, zks_spans sources);
/* The same with blocks of any sizes. That from source i to destination j has block_bytes[i * g + j] bytes. */
ZKS_API zks_status zks_all_to_all_uneven(zks_spans destinations, zks_spans sources, const size_t* block_bytes);

/* A vector in any layout. Its bytes are dealt to the shards in rounds: in each, shard i takes the next run_bytes[i].
 * Cyclic shards have runs of one item. With null runs the shards are consecutive, and may have any sizes; a whole
 * array, even on the host, is one such shard. */
typedef struct zks_sharded {
  zks_spans shards;
  const size_t* run_bytes;
} zks_sharded;

/* The sides are disjoint and have one size. If neither is consecutive and their runs differ, the data passes through
 * scratch of the destination's size. */
ZKS_API zks_status zks_redistribute(zks_sharded destination, zks_sharded source);

typedef struct zks_index_list {
  uint64_t id;
} zks_index_list;

typedef uint32_t zks_index_role;
enum {
  /* May repeat; for scatter only. */
  ZKS_INDEX_SOURCES = 0,
  ZKS_INDEX_DESTINATIONS = 1
};

/* Copies and checks indexes into an array of `bound` items. */
ZKS_API zks_status zks_index_list_create(const size_t* indexes, size_t count, size_t bound, zks_index_role role,
                                         zks_index_list* list);
ZKS_API zks_status zks_index_list_destroy(zks_index_list list);
/* Item k of the shards, end to end, is item list[k] of the array. */
ZKS_API zks_status zks_scatter_indexed(zks_spans shards, zks_span source, size_t item_bytes, zks_index_list list);
ZKS_API zks_status zks_gather_indexed(zks_span destination, zks_spans shards, size_t item_bytes, zks_index_list list);

/* ---- Segments: one block on each stream's device, cut up by the caller ---- */

typedef struct zks_segment {
  uint64_t id;
} zks_segment;

typedef struct zks_segment_part {
  size_t bytes;
  /* Null to allocate. Otherwise another library's memory on that device, which is never freed or wiped. Its contents
   * count as written by the stream's work so far. */
  void* adopted;
} zks_segment_part;

/* One part for each stream. Succeeds for all or for none. */
ZKS_API zks_status zks_segment_create(zks_streams streams, const zks_segment_part* parts, zks_segment* segment);
/* Waits for the work in flight. */
ZKS_API zks_status zks_segment_destroy(zks_segment segment);
/* A member's whole memory, until the first allocation from it. */
ZKS_API zks_status zks_segment_contents(zks_segment segment, size_t member, zks_span* contents);
/* Zeroed memory that lasts as long as the segment. */
ZKS_API zks_status zks_segment_allocate(zks_segment segment, size_t member, size_t bytes, size_t alignment,
                                        void** address);
/* From a global pointer (member and offset) to an address and its device, and back. */
ZKS_API zks_status zks_segment_resolve(zks_segment segment, size_t member, size_t offset, size_t bytes, void** address,
                                       int32_t* ordinal);
ZKS_API zks_status zks_segment_locate(zks_segment segment, const void* address, size_t* member, size_t* offset);

/* ---- Callers' own kernels (see zkstreams/views.cuh) ---- */

typedef struct zks_access {
  zks_span span;
  zks_mode mode;
} zks_access;

typedef struct zks_work {
  uint64_t id;
} zks_work;

/* Enqueue your work on the stream's cudaStream_t between these two, on one thread. In between, the stream's GPU is the
 * thread's current device. On the CPU backend `begin` waits, and the thread may then do the work itself. */
ZKS_API zks_status zks_work_begin(zks_stream stream, const zks_access* accesses, size_t count, zks_work* work);
ZKS_API zks_status zks_work_end(zks_work work);

typedef struct zks_append_vector {
  uint64_t id;
} zks_append_vector;

/* The layout of zks::AppendView. */
typedef struct zks_append_view {
  void* items;
  size_t capacity;
  uint64_t* counter;
} zks_append_view;

typedef uint32_t zks_length_query;
enum {
  /* Waits for the appends so far. */
  ZKS_LENGTH_WAIT = 0,
  /* Gives the last known length, and starts reading the current one. */
  ZKS_LENGTH_REQUEST = 1,
  /* The latest length that has arrived. */
  ZKS_LENGTH_KNOWN = 2
};

/* Work that appends must declare a write of `whole`. */
ZKS_API zks_status zks_append_vector_create(zks_stream stream, size_t capacity, size_t item_bytes,
                                            zks_append_vector* vector, zks_append_view* view, zks_span* whole);
ZKS_API zks_status zks_append_vector_destroy(zks_append_vector vector);
ZKS_API zks_status zks_append_vector_clear(zks_append_vector vector);
/* `stored` items are there; `dropped` more did not fit. */
ZKS_API zks_status zks_append_vector_length(zks_append_vector vector, zks_length_query query, size_t* stored,
                                            size_t* dropped);

/* ---- Fields and groups ----
 *
 * Elements are stored as little-endian limbs in Montgomery form, with R = 2^(bits of storage); Goldilocks is a plain
 * uint64_t that may exceed p. An element of an extension is its coefficients, the constant one first, as in Plonky3.
 * A curve's field is that of its scalars. A point is x then y, with c0 before c1 in G2, and all zeros for infinity. */

typedef uint32_t zks_field;
typedef uint32_t zks_group;

/* Written by `make bindings` from the catalog, up to the line that says so. */
enum {
  /* 32 bytes. */
  ZKS_FIELD_BN254 = 1,
  /* 32 bytes. */
  ZKS_FIELD_BLS12_381 = 2,
  /* 32 bytes. */
  ZKS_FIELD_BLS12_377 = 3,
  /* 8 bytes. */
  ZKS_FIELD_GOLDILOCKS = 4,
  /* 16 bytes. */
  ZKS_FIELD_GOLDILOCKS_EXT2 = 54,
  /* 4 bytes. */
  ZKS_FIELD_BABYBEAR = 5,
  /* 16 bytes. */
  ZKS_FIELD_BABYBEAR_EXT4 = 55,
  /* 4 bytes. */
  ZKS_FIELD_KOALABEAR = 6,
  /* 16 bytes. */
  ZKS_FIELD_KOALABEAR_EXT4 = 56,
  /* 32 bytes. */
  ZKS_FIELD_PALLAS = 7,
  /* 32 bytes. */
  ZKS_FIELD_VESTA = 8,
  /* 32 bytes. */
  ZKS_FIELD_GRUMPKIN = 9
};

enum {
  /* 64 bytes. */
  ZKS_GROUP_BN254_G1 = 101,
  /* 128 bytes. */
  ZKS_GROUP_BN254_G2 = 102,
  /* 96 bytes. */
  ZKS_GROUP_BLS12_381_G1 = 103,
  /* 192 bytes. */
  ZKS_GROUP_BLS12_381_G2 = 104,
  /* 96 bytes. */
  ZKS_GROUP_BLS12_377_G1 = 105,
  /* 192 bytes. */
  ZKS_GROUP_BLS12_377_G2 = 106,
  /* 64 bytes. */
  ZKS_GROUP_PALLAS_G1 = 107,
  /* 64 bytes. */
  ZKS_GROUP_VESTA_G1 = 108,
  /* 64 bytes. */
  ZKS_GROUP_GRUMPKIN_G1 = 109
};
/* End of the catalog. */

/* One element of any field, in the first bytes. */
typedef struct zks_element {
  uint64_t limbs[4];
} zks_element;

typedef uint32_t zks_byte_order;
enum { ZKS_LITTLE_ENDIAN = 0, ZKS_BIG_ENDIAN = 1 };

typedef uint32_t zks_point_check;
enum {
  /* Reduced, on the curve, and in the prime-order subgroup. */
  ZKS_CHECK_FULL = 0,
  ZKS_CHECK_REDUCED = 1
};

/* Canonical bytes are each number as an integer below its modulus, as long as its stored form. Both sides are ordinary
 * host memory of `size` bytes. */
ZKS_API zks_status zks_elements_from_bytes(zks_field field, zks_byte_order order, void* elements, const void* bytes,
                                           size_t size);
ZKS_API zks_status zks_elements_to_bytes(zks_field field, zks_byte_order order, void* bytes, const void* elements,
                                         size_t size);
ZKS_API zks_status zks_points_from_bytes(zks_group group, zks_byte_order order, zks_point_check check, void* points,
                                         const void* bytes, size_t size);
ZKS_API zks_status zks_points_to_bytes(zks_group group, zks_byte_order order, void* bytes, const void* points,
                                       size_t size);
ZKS_API zks_status zks_element_from_u64(zks_field field, uint64_t value, zks_element* element);
/* The generator of the multiplicative group that the default roots come from. */
ZKS_API zks_status zks_field_generator(zks_field field, zks_element* element);
ZKS_API zks_status zks_group_generator(zks_group group, void* point, size_t size);

typedef uint32_t zks_arithmetic;
enum { ZKS_ADD = 0, ZKS_SUBTRACT = 1, ZKS_MULTIPLY = 2 };

typedef uint32_t zks_scalar_form;
enum {
  ZKS_SCALAR_MONTGOMERY = 0,
  /* Any 256-bit integer, which counts modulo the group's order. */
  ZKS_SCALAR_PLAIN = 1,
  /* Only a zks_msm_request takes these little-endian integers. */
  ZKS_SCALAR_U8 = 2,
  ZKS_SCALAR_U16 = 3,
  ZKS_SCALAR_U32 = 4,
  ZKS_SCALAR_U64 = 5,
  ZKS_SCALAR_U128 = 6,
  ZKS_SCALAR_I8 = 7,
  ZKS_SCALAR_I16 = 8,
  ZKS_SCALAR_I32 = 9,
  ZKS_SCALAR_I64 = 10,
  ZKS_SCALAR_I128 = 11
};

/* The form of a zks_msm_request may also bound the scalars: `form | bits << ZKS_SCALAR_BOUND_SHIFT`, for 1 to 256 bits.
 * Every magnitude must then be below 2^bits, or waiting for the result fails with ZKS_INVALID_ARGUMENT. A full-width
 * scalar is never negative. An array of bool is ZKS_SCALAR_U8 with a bound of 1. */
enum { ZKS_SCALAR_BOUND_SHIFT = 16 };

/* Arithmetic on the host. Each pointer is to one element or point of `size` bytes in ordinary host memory, and the
 * result may be an operand. Elements must be reduced. Points are not checked: bad ones give a meaningless result. */
ZKS_API zks_status zks_element_compute(zks_field field, zks_arithmetic op, void* result, const void* a, const void* b,
                                       size_t size);
/* Zero gives zero. */
ZKS_API zks_status zks_element_inverse(zks_field field, void* result, const void* element, size_t size);
/* The exponent is little-endian limbs. */
ZKS_API zks_status zks_element_pow(zks_field field, void* result, const void* base, size_t size,
                                   const uint64_t* exponent, size_t limbs);
ZKS_API zks_status zks_point_add(zks_group group, void* result, const void* a, const void* b, size_t size);
ZKS_API zks_status zks_point_negate(zks_group group, void* result, const void* point, size_t size);
ZKS_API zks_status zks_point_mul(zks_group group, void* result, const void* point, size_t size,
                                 const zks_element* scalar, zks_scalar_form form);

/* ---- Points in the formats of other libraries. Without ZKSTREAMS_ENCODINGS in the build, ZKS_UNSUPPORTED. ---- */

typedef uint32_t zks_point_format;
enum {
  /* Every group has it. */
  ZKS_FORMAT_ARKWORKS = 0,
  /* Groups whose modulus leaves two bits free in its last 64-bit limb. */
  ZKS_FORMAT_GNARK = 1,
  /* BLS12-381 only. */
  ZKS_FORMAT_ZCASH = 2
};

typedef uint32_t zks_compression;
enum { ZKS_COMPRESSED = 0, ZKS_UNCOMPRESSED = 1 };

typedef struct zks_point_encoding {
  size_t struct_size;
  zks_group group;
  zks_point_format format;
  zks_compression compression;
  /* For decoding. Flags are always checked, and a compressed point is always on the curve. */
  zks_point_check check;
  uint64_t reserved;
} zks_point_encoding;

/* The bytes of one encoded point. */
ZKS_API zks_status zks_point_encoded_size(const zks_point_encoding* encoding, size_t* size);
/* Both sides are ordinary host memory, disjoint, with the same number of points end to end. Sizes are in bytes.
 * Decoding fails with ZKS_INVALID_POINT for the first bad point, and then writes nothing. Encoding checks no point. */
ZKS_API zks_status zks_points_decode(const zks_point_encoding* encoding, void* points, size_t points_size,
                                     const void* bytes, size_t bytes_size);
ZKS_API zks_status zks_points_encode(const zks_point_encoding* encoding, void* bytes, size_t bytes_size,
                                     const void* points, size_t points_size);

/* ---- Vector operations. Operands are on the stream's device; an output may be one of the inputs. ---- */

typedef uint32_t zks_order;
enum { ZKS_ORDER_NATURAL = 0, ZKS_ORDER_BIT_REVERSED = 1 };

typedef uint32_t zks_vec_op;
enum {
  ZKS_VEC_ADD = 0,
  ZKS_VEC_SUB = 1,
  ZKS_VEC_MUL = 2,
  /* a * factor */
  ZKS_VEC_SCALE = 3,
  /* (a * b - c) * factor */
  ZKS_VEC_MUL_SUB_SCALE = 4,
  /* From any plain integer of the element's size to the stored form, and back. */
  ZKS_VEC_TO_MONTGOMERY = 5,
  ZKS_VEC_FROM_MONTGOMERY = 6
};

/* `inputs` has the one to three vectors of the operation. `factor` may be null for those without one. */
ZKS_API zks_status zks_vec_map(zks_stream stream, zks_field field, zks_vec_op op, zks_span output, zks_spans inputs,
                               const zks_element* factor);

/* output[i] = extension[i] * base[i], where `base` holds elements of the field that `field` extends. */
typedef struct zks_mixed_product {
  size_t struct_size;
  zks_field field;
  uint32_t reserved;
  zks_span output;
  /* As long as the output, or one element for all, on the host or the device. */
  zks_span extension;
  zks_span base;
} zks_mixed_product;

ZKS_API zks_status zks_vec_mul_mixed(zks_stream stream, const zks_mixed_product* request);
/* output[i] = input[i] * start * base^i, with i read in `order`. */
ZKS_API zks_status zks_vec_mul_by_powers(zks_stream stream, zks_field field, zks_span output, zks_span input,
                                         const zks_element* start, const zks_element* base, zks_order order);
/* Zeros stay zero. */
ZKS_API zks_status zks_vec_batch_inverse(zks_stream stream, zks_field field, zks_span output, zks_span input);
/* Both take row-major matrices of this width; a vector has width 1. A transpose cannot be in place. */
ZKS_API zks_status zks_vec_bit_reverse(zks_stream stream, zks_field field, zks_span output, zks_span input,
                                       size_t width);
ZKS_API zks_status zks_vec_transpose(zks_stream stream, zks_field field, zks_span output, zks_span input, size_t width);
/* `value` is one element, on the host or the device. */
ZKS_API zks_status zks_vec_evaluate(zks_stream stream, zks_field field, zks_span value, zks_span coefficients,
                                    const zks_element* point);
/* Divides by x - point. The quotient is as long as the dividend. `remainder` is like `value` above, or empty. */
ZKS_API zks_status zks_vec_divide_by_linear(zks_stream stream, zks_field field, zks_span quotient, zks_span remainder,
                                            zks_span coefficients, const zks_element* point);

/* ---- The same on sharded vectors ----
 *
 * The operands of a call have the same elements in each shard, on the same device. The output may be an input. */

/* Any zks_vec_op, whose factor is the one constant, or one of these. The inputs are a, b and c. */
typedef uint32_t zks_sharded_op;
enum {
  /* a * b, and a * constant, where the last input holds elements of the field that `field` extends. */
  ZKS_SHARDED_MUL_MIXED = 100,
  ZKS_SHARDED_SCALE_BASE = 101,
  /* The constants are start and base; see zks_vec_mul_by_powers. */
  ZKS_SHARDED_MUL_BY_POWERS = 102,
  ZKS_SHARDED_BATCH_INVERSE = 103,
  /* Of rows of `width` elements. The output may have another layout. It takes scratch of the input's size. */
  ZKS_SHARDED_BIT_REVERSE = 104,
  /* These three give only `value`: the sum of all a[i], that of all a[i] * b[i], and a's value at the constant. */
  ZKS_SHARDED_SUM = 105,
  ZKS_SHARDED_DOT = 106,
  ZKS_SHARDED_EVALUATE = 107,
  /* Divides a by x - constant. `value` is the remainder, or empty. */
  ZKS_SHARDED_DIVIDE_BY_LINEAR = 108
};

/* Members that the operation does not use are ignored. */
typedef struct zks_sharded_request {
  size_t struct_size;
  zks_field field;
  zks_sharded_op op;
  zks_sharded output;
  /* One element in any memory. Only ordinary host memory makes the call wait. */
  zks_span value;
  zks_sharded inputs[3];
  /* Elements in ordinary host memory. */
  zks_span constants;
  size_t width;
  zks_order order;
  uint32_t reserved;
} zks_sharded_request;

ZKS_API zks_status zks_sharded_compute(const zks_sharded_request* request);

/* The addends are vectors of one length in any memory. Their sum goes to consecutive shards, or to every replica. Each
 * device takes scratch of about one addend's size. */
ZKS_API zks_status zks_reduce_scatter(zks_field field, zks_spans shards, zks_spans addends);
ZKS_API zks_status zks_all_reduce(zks_field field, zks_spans replicas, zks_spans addends);

/* ---- NTT ---- */

typedef uint32_t zks_direction;
enum { ZKS_DIRECTION_FORWARD = 0, ZKS_DIRECTION_INVERSE = 1 };

typedef uint32_t zks_major;
enum { ZKS_MAJOR_COLUMN = 0, ZKS_MAJOR_ROW = 1 };

/* The forward transform evaluates each column at shift * root^i. A plan is plain data: devices cache its twiddles. */
typedef struct zks_ntt_plan {
  size_t struct_size;
  zks_field field;
  uint32_t log_size;
  zks_element root;
  zks_element shift;
  zks_order coefficient_order;
  zks_order evaluation_order;
  size_t columns;
  /* In elements, from one column-major column to the next; zero for no gap. */
  size_t input_stride;
  size_t output_stride;
  zks_major major;
  uint32_t reserved;
} zks_ntt_plan;

/* Fills in a plan, whose struct_size is set, for one column in natural order, the default root and no shift. */
ZKS_API zks_status zks_ntt_plan_init(zks_field field, uint32_t log_size, zks_ntt_plan* plan);
/* Checks size, root and shift, as every use of the plan does. */
ZKS_API zks_status zks_ntt_plan_check(const zks_ntt_plan* plan);

/* The output is the input or disjoint from it. Device data is transformed where it lies, by the first stream there.
 * Host data is divided by columns over the streams, and one long column is sharded. */
ZKS_API zks_status zks_ntt(zks_streams streams, const zks_ntt_plan* plan, zks_direction direction, zks_span output,
                           zks_span input);
/* Low-degree extension. The input columns are 2^log_blowup times shorter than the plan's, and hold values at the powers
 * of root^(2^log_blowup), in `input_order`. The output is disjoint from the input, or each of its columns starts with
 * the input's. */
ZKS_API zks_status zks_lde(zks_streams streams, const zks_ntt_plan* plan, uint32_t log_blowup, zks_order input_order,
                           zks_span output, zks_span input);
/* In place, on shards that each hold whole columns, end to end. The plan's count of columns is not used. */
ZKS_API zks_status zks_ntt_columns(const zks_ntt_plan* plan, zks_direction direction, zks_spans shards);

/* One transform, in place, over g equal shards: g is a power of two up to 512, and g * g at most the size. The
 * coefficients are in natural order and distributed as given; the evaluations are consecutive, in the plan's order.
 * Cyclic coefficients with bit-reversed evaluations take one all-to-all, and each departure from that one more. */
ZKS_API zks_status zks_ntt_sharded(const zks_ntt_plan* plan, zks_direction direction, zks_distribution coefficients,
                                   zks_spans shards);
/* The same transform for callers who do the exchanges: run steps 0 to count - 1 on every shard, with an all-to-all as
 * in zks_all_to_all between each step and the next. A step may overwrite its input, which is disjoint from its output.
 */
ZKS_API zks_status zks_ntt_step_count(const zks_ntt_plan* plan, zks_direction direction, zks_distribution coefficients,
                                      size_t shards, size_t* count);
ZKS_API zks_status zks_ntt_step(zks_stream stream, const zks_ntt_plan* plan, zks_direction direction,
                                zks_distribution coefficients, size_t shard, size_t shards, size_t step,
                                zks_span output, zks_span input);

/* ---- Sharded matrices ---- */

typedef uint32_t zks_split;
enum { ZKS_SPLIT_BY_ROWS = 0, ZKS_SPLIT_BY_COLUMNS = 1 };

/* Each shard is a matrix of its own, without gaps, and has as many of the next columns or rows as its size says. A
 * whole matrix, even on the host, is one shard. */
typedef struct zks_matrix {
  size_t struct_size;
  zks_spans shards;
  size_t rows;
  size_t columns;
  /* At most 4,096. */
  size_t element_bytes;
  zks_major major;
  zks_split split;
  uint64_t reserved;
} zks_matrix;

/* Scatters, gathers, changes the split, or changes the major. The sides are disjoint and have one shape. Each element
 * moves once, with no scratch. */
ZKS_API zks_status zks_matrix_copy(const zks_matrix* destination, const zks_matrix* source);

typedef uint32_t zks_neighbours;
enum { ZKS_ROWS_AFTER = 0, ZKS_ROWS_BEFORE = 1 };

/* For a matrix that is split by rows. Each halo gets as many rows as it has room for, in the matrix's major, from just
 * after or just before those of its shard. The first row follows the last. */
ZKS_API zks_status zks_matrix_fetch_neighbours(zks_spans halos, const zks_matrix* matrix, zks_neighbours side);

/* Both work on each column, and ignore the plan's columns, strides and major. The first works in place, and the sides
 * of the second are disjoint. Shards of whole columns stay where they are; others pass through a copy that has such. */
ZKS_API zks_status zks_matrix_ntt(const zks_ntt_plan* plan, zks_direction direction, const zks_matrix* matrix);
ZKS_API zks_status zks_matrix_lde(const zks_ntt_plan* plan, uint32_t log_blowup, zks_order input_order,
                                  const zks_matrix* output, const zks_matrix* input);

/* ---- Scans, openings and sorting. Without ZKSTREAMS_POLYNOMIALS in the build, ZKS_UNSUPPORTED. ----
 *
 * A zks_spans here is one vector in consecutive parts of library memory, each worked on by its home stream, or
 * by that of a neighbouring column on its device. A zks_span is a few elements in any memory. Only a result in ordinary
 * host memory makes a call wait. What a call writes must not overlap its other operands, and no vector or column may be
 * empty. Coefficients come lowest first.
 *
 * `column_field` is that of the columns which a call reads: `field`, or the one that it extends. A `domain` says that
 * they hold values at its points, in its evaluation order. Its field is one of those two, and its layout is not used.
 */

/* A vector is a matrix of width 1. */
typedef struct zks_poly_matrix {
  zks_spans parts;
  size_t width;
  /* Only this many of the first rows count, and the others are not touched. Zero means all. */
  size_t height;
  /* The layout within each part. */
  zks_major major;
  zks_split split;
} zks_poly_matrix;

/* The columns of all the matrices, in order. */
typedef struct zks_poly_columns {
  const zks_poly_matrix* matrices;
  size_t count;
} zks_poly_columns;

typedef uint32_t zks_poly_scan_op;
enum { ZKS_POLY_SUMS = 0, ZKS_POLY_PRODUCTS = 1 };

/* Whether a row's prefix has that row. */
typedef uint32_t zks_poly_prefix;
enum { ZKS_POLY_INCLUSIVE = 0, ZKS_POLY_EXCLUSIVE = 1 };

/* The sums or products of the prefixes of each column. */
typedef struct zks_poly_scan_request {
  size_t struct_size;
  zks_field field;
  zks_poly_scan_op op;
  zks_poly_prefix prefix;
  uint32_t reserved;
  zks_poly_columns output;
  /* Empty, or for each column its start joined with all its rows. */
  zks_span totals;
  /* With the output's shapes and parts, on its devices. No matrices to work in place. */
  zks_poly_columns input;
  /* For each column, what comes before its first row. Empty for zeros in sums and ones in products. */
  zks_span starts;
} zks_poly_scan_request;

ZKS_API zks_status zks_poly_scan(const zks_poly_scan_request* request);

/* values[p * width + c] is the value of column c at point p. */
typedef struct zks_poly_evaluation {
  size_t struct_size;
  zks_field field;
  zks_field column_field;
  zks_span values;
  zks_poly_columns columns;
  zks_span points;
  /* Null for coefficients. A point may be one of the domain's. */
  const zks_ntt_plan* domain;
  uint64_t reserved;
} zks_poly_evaluation;

ZKS_API zks_status zks_poly_evaluate(const zks_poly_evaluation* request);

typedef uint32_t zks_poly_weighting;
enum {
  /* `weights` has an element for each column. */
  ZKS_POLY_EACH_WEIGHT = 0,
  /* It has one element, whose power c is the weight of column c. */
  ZKS_POLY_POWERS = 1
};

typedef uint32_t zks_poly_update;
enum { ZKS_POLY_OVERWRITE = 0, ZKS_POLY_ADD = 1 };

/* The sum of the columns times their weights. They may lie on any devices, and shorter ones end in zeros. */
typedef struct zks_poly_combination {
  size_t struct_size;
  zks_field field;
  zks_field column_field;
  zks_poly_weighting weighting;
  zks_poly_update update;
  zks_spans output;
  zks_poly_columns columns;
  zks_span weights;
  uint64_t reserved;
} zks_poly_combination;

ZKS_API zks_status zks_poly_combine(const zks_poly_combination* request);

/* Divides coefficients by x - point. A quotient is as long as its dividend, so it ends in a zero. */
typedef struct zks_poly_linear_division {
  size_t struct_size;
  zks_field field;
  zks_field column_field;
  zks_poly_columns quotients;
  /* Empty, or for each column its value at the point. */
  zks_span remainders;
  /* With the quotients' shapes and parts, on their devices. No matrices to work in place. */
  zks_poly_columns dividends;
  /* One for all columns, or one for each. */
  zks_span points;
  uint64_t reserved;
} zks_poly_linear_division;

ZKS_API zks_status zks_poly_divide_by_linear(const zks_poly_linear_division* request);

/* Divides by x^degree - constant, in place. The degree is from 1 to the height of the columns. */
typedef struct zks_poly_vanishing_division {
  size_t struct_size;
  zks_field field;
  uint32_t reserved;
  zks_poly_columns columns;
  /* Empty, or without a domain `degree` coefficients for each column. */
  zks_span remainders;
  size_t degree;
  /* One element in ordinary host memory. */
  zks_span constant;
  /* Null for coefficients. Otherwise the degree is a power of two, and the divisor is zero at none of the points. */
  const zks_ntt_plan* domain;
} zks_poly_vanishing_division;

ZKS_API zks_status zks_poly_divide_by_vanishing(const zks_poly_vanishing_division* request);

/* Sorts by value, the least first. In an extension, the last coefficient counts most. */
typedef struct zks_poly_sort_request {
  size_t struct_size;
  zks_field field;
  uint32_t reserved;
  zks_spans output;
  /* No parts, or elements: the length of each run of equal values where it starts, and zeros elsewhere. */
  zks_spans multiplicities;
  /* No parts to work in place. */
  zks_spans input;
} zks_poly_sort_request;

ZKS_API zks_status zks_poly_sort(const zks_poly_sort_request* request);

/* Counts, as elements of the field, how often each row of a table is among the values. */
typedef struct zks_poly_count_request {
  size_t struct_size;
  zks_field field;
  uint32_t reserved;
  /* As long as the table. Of equal rows, the first gets the count and the others zero. */
  zks_spans multiplicities;
  /* Empty, or one element for the number of values that the table lacks. */
  zks_span missing;
  zks_spans table;
  zks_poly_columns values;
} zks_poly_count_request;

ZKS_API zks_status zks_poly_count(const zks_poly_count_request* request);

/* ---- Expressions and multilinear steps. Without ZKSTREAMS_EXPRESSIONS in the build, ZKS_UNSUPPORTED. ---- */

typedef uint32_t zks_node_kind;
enum {
  /* Column `index` of the inputs, `rotation` steps after the row, around the end. */
  ZKS_NODE_COLUMN = 0,
  ZKS_NODE_CONSTANT = 1,
  ZKS_NODE_CHALLENGE = 2,
  /* shift * root^row */
  ZKS_NODE_POINT = 3,
  ZKS_NODE_NEGATE = 4,
  ZKS_NODE_ADD = 5,
  ZKS_NODE_SUBTRACT = 6,
  ZKS_NODE_MULTIPLY = 7,
  /* operands[0] * operands[2] + operands[1]. A chain of these folds constraints by the challenge operands[2]. */
  ZKS_NODE_FOLD = 8
};

typedef struct zks_node {
  zks_node_kind kind;
  /* As many as the kind has: positions in the list of nodes, before or after this one. */
  uint32_t operands[3];
  /* Of a column, a constant or a challenge. */
  uint32_t index;
  /* Zero unless it is a column. */
  int32_t rotation;
} zks_node;

typedef struct zks_graph {
  size_t struct_size;
  /* Of the constants and challenges. Columns may also be of its base field. */
  zks_field field;
  uint32_t reserved;
  const zks_node* nodes;
  size_t node_count;
  /* Elements in ordinary host memory. */
  zks_span constants;
  /* Positions of nodes. */
  const uint32_t* outputs;
  size_t output_count;
} zks_graph;

typedef struct zks_expression {
  uint64_t id;
} zks_expression;

/* Copies and checks the graph. `degree` becomes its degree in the columns, or UINT32_MAX if that is larger. The first
 * call with matrices of given widths and fields compiles it for those, and later ones reuse that. */
ZKS_API zks_status zks_expression_create(const zks_graph* graph, zks_expression* expression, uint32_t* degree);
ZKS_API zks_status zks_expression_destroy(zks_expression expression);

typedef uint32_t zks_repetition;
enum {
  /* It has as many rows as the call. */
  ZKS_ROWS_ONCE = 0,
  /* It has a power of two of rows that divides that number. They repeat, and are stored in the call's order. */
  ZKS_ROWS_PERIODIC = 1
};

typedef struct zks_typed_matrix {
  zks_poly_matrix matrix;
  /* The expression's, or the one that it extends. */
  zks_field field;
  zks_repetition repetition;
} zks_typed_matrix;

/* The columns of all the matrices, in order. */
typedef struct zks_typed_columns {
  const zks_typed_matrix* matrices;
  size_t count;
} zks_typed_columns;

typedef struct zks_expression_request {
  size_t struct_size;
  /* One column for each output of the graph, sharded alike by rows, and disjoint from all else. Each part is computed
   * by its home stream. */
  zks_typed_columns outputs;
  /* In any memory, and sharded in any way: what a device lacks is copied there. */
  zks_typed_columns inputs;
  zks_span challenges;
  /* The plan whose field, size, root and shift give the rows' points. Its evaluation order must be `order`. It may
   * be null if no node reads them. */
  const zks_ntt_plan* domain;
  /* The rows in a step of rotation, such as the blowup on an extended domain. At least one. */
  size_t rotation_step;
  /* Of the rows of every matrix. */
  zks_order order;
  uint32_t reserved;
} zks_expression_request;

ZKS_API zks_status zks_expression_evaluate(zks_expression expression, const zks_expression_request* request);

/* A table of 2^n rows holds a multilinear polynomial in n variables, which are the bits of a row's index. */
typedef uint32_t zks_first_variable;
enum { ZKS_FIRST_LOWEST_BIT = 0, ZKS_FIRST_HIGHEST_BIT = 1 };

/* table[x] = the product over j of point[j] where variable j of x is one, and of 1 - point[j] where it is zero. */
typedef struct zks_eq_request {
  size_t struct_size;
  zks_field field;
  zks_first_variable first;
  zks_spans table;
  /* In any memory. */
  zks_span point;
  uint64_t reserved;
} zks_eq_request;

ZKS_API zks_status zks_multilinear_eq(const zks_eq_request* request);

/* Fixes the first variable of every column. */
typedef struct zks_bind_request {
  size_t struct_size;
  zks_field field;
  /* Of the input: `field`, or the one that it extends. */
  zks_field column_field;
  /* Matrices of the input's widths and half its heights, disjoint from all else. */
  zks_poly_columns output;
  zks_poly_columns input;
  /* One element, in any memory. */
  zks_span value;
  zks_first_variable first;
  uint32_t reserved;
} zks_bind_request;

ZKS_API zks_status zks_multilinear_bind(const zks_bind_request* request);

/* The polynomial of a sumcheck round: the sum of an expression over all variables but the first. */
typedef struct zks_sumcheck_request {
  size_t struct_size;
  /* For each output in turn, its polynomial at 0, 1, 2 and so on: 1 to 64 values each. In any memory. */
  zks_span sums;
  /* The home streams of the first matrix do the work. No node may rotate a column or read the domain point. */
  zks_typed_columns tables;
  zks_span challenges;
  zks_first_variable first;
  uint32_t reserved;
} zks_sumcheck_request;

ZKS_API zks_status zks_sumcheck_round(zks_expression expression, const zks_sumcheck_request* request);

/* ---- MSM ---- */

typedef uint32_t zks_placement;
enum {
  /* Replicated if small, else sharded. */
  ZKS_PLACEMENT_AUTO = 0,
  /* In stripes, so that any long range loads the devices evenly. */
  ZKS_PLACEMENT_SHARDED = 1,
  /* Whole on each device, so that a batch is handed out as whole MSMs. */
  ZKS_PLACEMENT_REPLICATED = 2,
  /* As shards of zks_shard_length with that distribution, so that such scalars need not move. */
  ZKS_PLACEMENT_CONSECUTIVE = 3,
  ZKS_PLACEMENT_CYCLIC = 4
};

typedef struct zks_bases {
  uint64_t id;
} zks_bases;

typedef struct zks_bases_options {
  size_t struct_size;
  /* Bytes from one host record to the next, each starting with its point; zero for bare points. */
  size_t stride;
  /* Of a byte in the record that is nonzero for infinity; zero for none. */
  size_t infinity_offset;
  /* The most that the points and their precomputed multiples may take on each device; zero for no table. */
  size_t table_bytes;
  zks_placement placement;
  uint32_t reserved;
} zks_bases_options;

/* `options` may be null. The points are not checked: bad ones give a wrong result, but no bad access and no hang. */
ZKS_API zks_status zks_bases_create(zks_streams streams, zks_group group, zks_span points,
                                    const zks_bases_options* options, zks_bases* bases);
ZKS_API zks_status zks_bases_destroy(zks_bases bases);
/* Fails with ZKS_INVALID_POINT at the first point that is unreduced, off the curve or outside the subgroup. */
ZKS_API zks_status zks_bases_validate(zks_bases bases);
/* For each of the `count` streams that they were made on, the points that it takes in each round of dealing them. No
 * scalar changes device if the scalars are dealt to those streams in the same runs (see zks_sharded). */
ZKS_API zks_status zks_bases_runs(zks_bases bases, size_t* runs, size_t count);

typedef uint32_t zks_sharing;
enum {
  ZKS_SHARING_SHARED = 0,
  /* `points` has one vector for each MSM of the batch. */
  ZKS_SHARING_SEPARATE = 1
};

typedef struct zks_msm_request {
  size_t struct_size;
  zks_group group;
  zks_scalar_form form;
  /* Either `length` resident bases from index `first`, or, with an id of zero, `points` in any memory. */
  zks_bases bases;
  size_t first;
  size_t length;
  zks_span points;
  /* End to end, one vector for each MSM, in any memory. */
  zks_spans scalars;
  /* The number of MSMs. */
  size_t batch;
  /* Bytes for each stream. Zero means just under 4 GiB for each device, or 250 bytes a point if that is more. */
  size_t scratch_limit;
  zks_sharing sharing;
  uint32_t reserved;
} zks_msm_request;

typedef struct zks_pending {
  uint64_t id;
} zks_pending;

/* `results` is ordinary host memory of `size` bytes, for one affine point for each MSM. */
ZKS_API zks_status zks_msm(zks_streams streams, const zks_msm_request* request, void* results, size_t size);
/* The same in two halves. Starting returns once ordinary host inputs are staged. */
ZKS_API zks_status zks_msm_start(zks_streams streams, const zks_msm_request* request, zks_pending* pending);
/* The same for scalars that are the shards of a zks_sharded with these runs. */
ZKS_API zks_status zks_msm_start_sharded(zks_streams streams, const zks_msm_request* request, const size_t* run_bytes,
                                         zks_pending* pending);
/* Starts reading library memory, such as a sum. It takes a copy on the device, so the source may then change. */
ZKS_API zks_status zks_download_start(zks_span source, zks_pending* pending);
ZKS_API zks_status zks_pending_is_done(zks_pending pending, uint32_t* done);
/* As zks_event_notify. */
ZKS_API zks_status zks_pending_notify(zks_pending pending, zks_callback callback, void* context);
ZKS_API zks_status zks_pending_wait(zks_pending pending, void* results, size_t size);
ZKS_API zks_status zks_pending_destroy(zks_pending pending);

/* output[i] = scalars[i] * base, on the stream's device. `base` is one point of `size` bytes in ordinary host memory.
 */
ZKS_API zks_status zks_fixed_base(zks_stream stream, zks_group group, zks_span output, const void* base, size_t size,
                                  zks_span scalars, zks_scalar_form form);

/* ---- Many small MSMs, in G1. Without ZKSTREAMS_SMALL_MSM in the build, ZKS_UNSUPPORTED. ---- */

/* The multiples of some bases for every digit, on each device of a set. */
typedef struct zks_multiples {
  uint64_t id;
} zks_multiples;

/* They take at most `table_bytes` on each device, which must be twice the points or more. The points are not checked.
 */
ZKS_API zks_status zks_multiples_create(zks_streams streams, zks_group group, zks_span points, size_t table_bytes,
                                        zks_multiples* multiples);
ZKS_API zks_status zks_multiples_destroy(zks_multiples multiples);

typedef struct zks_small_msm_request {
  size_t struct_size;
  zks_group group;
  zks_scalar_form form;
  /* One affine point for each MSM, in any memory. The call waits only for ordinary host memory. */
  zks_span results;
  /* The bases are those of `multiples` or, with an id of zero, `points` in any memory. */
  zks_multiples multiples;
  zks_span points;
  /* The vectors of all MSMs, end to end, in any memory and layout. */
  zks_sharded scalars;
  /* One for each MSM, or none if they are equal. */
  const size_t* lengths;
  size_t length_count;
  /* Separate bases are one for each scalar. Of shared ones, each MSM takes as many of the first as it has scalars. */
  zks_sharing sharing;
  uint32_t reserved;
} zks_small_msm_request;

ZKS_API zks_status zks_small_msms(zks_streams streams, const zks_small_msm_request* request);

/* ---- NTT over the points of G1. Without ZKSTREAMS_POINT_NTT in the build, ZKS_UNSUPPORTED. ---- */

typedef struct zks_point_ntt_request {
  size_t struct_size;
  zks_group group;
  zks_direction direction;
  /* Over the group's scalar field, with equal strides. */
  const zks_ntt_plan* plan;
  /* Affine points of the prime-order subgroup, which are not checked, and are transformed in place. One part is the
   * plan's batch: on the host it is divided by columns over the streams, and on a device it is transformed there.
   * Several parts lie on the streams' devices and each hold whole columns; the plan's count of columns is then not
   * used. */
  zks_spans points;
  uint64_t reserved;
} zks_point_ntt_request;

ZKS_API zks_status zks_point_ntt(zks_streams streams, const zks_point_ntt_request* request);

/* ---- KZG on blobs, as in EIP-4844 and EIP-7594. Without ZKSTREAMS_KZG in the build, ZKS_UNSUPPORTED. ----
 *
 * A blob is the n values of a polynomial at the n-th roots of unity, in bit-reversed order. Its cells are its values at
 * the 2n-th roots, in that order too, in pieces of one length. Ethereum has BLS12-381, n = 4096 and cells of 64.
 *
 * Scalars are big-endian integers of 32 bytes. One that is not below the modulus is ZKS_INVALID_ELEMENT, whose index
 * counts the scalars of that input. Commitments and proofs are affine points. Inputs are in memory that the host can
 * read, and outputs in any. Each holds the items of all blobs end to end, and the streams get whole blobs. */

typedef struct zks_kzg_key {
  uint64_t id;
} zks_kzg_key;

typedef uint32_t zks_kzg_basis;
enum { ZKS_KZG_LAGRANGE = 0, ZKS_KZG_MONOMIAL = 1 };

typedef struct zks_kzg_setup {
  size_t struct_size;
  /* The G1 of a curve with a pairing. */
  zks_group group;
  zks_kzg_basis basis;
  /* n points in natural order, in any memory. An invalid one is ZKS_INVALID_POINT. */
  zks_span points;
  /* Zero for a key that commits and opens, and else for one that proves and recovers cells. */
  size_t cell_length;
  /* The most that the key may take on each device. Zero means 512 times the points on a GPU and 32 times on the CPU
   * backend, or twice that for cells, but no more than a sixteenth of the device. */
  size_t table_bytes;
  uint64_t reserved;
} zks_kzg_setup;

ZKS_API zks_status zks_kzg_key_create(zks_streams streams, const zks_kzg_setup* setup, zks_kzg_key* key);
ZKS_API zks_status zks_kzg_key_destroy(zks_kzg_key key);

typedef struct zks_kzg_commit_request {
  size_t struct_size;
  zks_kzg_key key;
  zks_span commitments;
  zks_span blobs;
  uint64_t reserved;
} zks_kzg_commit_request;

ZKS_API zks_status zks_kzg_commit(zks_streams streams, const zks_kzg_commit_request* request);

/* The value of each blob at its own point, which may be any scalar, and the proof of that. */
typedef struct zks_kzg_open_request {
  size_t struct_size;
  zks_kzg_key key;
  zks_span proofs;
  zks_span values;
  zks_span blobs;
  zks_span points;
  uint64_t reserved;
} zks_kzg_open_request;

ZKS_API zks_status zks_kzg_open(zks_streams streams, const zks_kzg_open_request* request);

typedef struct zks_kzg_cells_request {
  size_t struct_size;
  zks_kzg_key key;
  zks_span cells;
  /* One for each cell. If it is empty, a key of either kind will do. */
  zks_span proofs;
  zks_span blobs;
  uint64_t reserved;
} zks_kzg_cells_request;

ZKS_API zks_status zks_kzg_cells(zks_streams streams, const zks_kzg_cells_request* request);

/* All cells of each blob from at least half of them. Nothing checks that those agree with each other. */
typedef struct zks_kzg_recover_request {
  size_t struct_size;
  zks_kzg_key key;
  zks_span cells;
  /* One for each cell, or empty. */
  zks_span proofs;
  zks_span known_cells;
  /* Of each known cell within its blob, where they must ascend. */
  const size_t* indexes;
  size_t index_count;
  /* How many known cells each blob has. */
  const size_t* counts;
  size_t blob_count;
  uint64_t reserved;
} zks_kzg_recover_request;

ZKS_API zks_status zks_kzg_recover(zks_streams streams, const zks_kzg_recover_request* request);

/* ---- Sparse matrices. Without ZKSTREAMS_SPARSE in the build, ZKS_UNSUPPORTED. ---- */

/* On the devices of a set, divided by rows as zks_scatter would divide a column. */
typedef struct zks_sparse {
  uint64_t id;
} zks_sparse;

typedef uint32_t zks_coefficient_form;
enum {
  ZKS_COEFFICIENTS_MONTGOMERY = 0,
  ZKS_COEFFICIENTS_PLAIN = 1,
  /* Times the Montgomery factor once more, as in snarkjs's keys. */
  ZKS_COEFFICIENTS_MONTGOMERY_TWICE = 2
};

typedef struct zks_sparse_setup {
  size_t struct_size;
  zks_field field;
  zks_coefficient_form form;
  /* At most 2^32 of each. */
  size_t rows;
  size_t columns;
  /* Fewer than 2^32 - 3 records that the host can read, with no padding and in any order: a uint32_t row, a uint32_t
   * column and an element. Terms in one place add up. An unreduced coefficient is ZKS_INVALID_ELEMENT. */
  zks_span terms;
  uint64_t reserved;
} zks_sparse_setup;

ZKS_API zks_status zks_sparse_create(zks_streams streams, const zks_sparse_setup* setup, zks_sparse* matrix);
ZKS_API zks_status zks_sparse_destroy(zks_sparse matrix);

/* The two are disjoint, and in any memory and layout. Every device of the matrix gets a copy of the whole vector. */
typedef struct zks_sparse_request {
  size_t struct_size;
  zks_sharded product;
  zks_sharded vector;
  uint64_t reserved;
} zks_sparse_request;

ZKS_API zks_status zks_sparse_multiply(zks_sparse matrix, const zks_sparse_request* request);

/* ---- Groth16. Without ZKSTREAMS_GROTH16 in the build, ZKS_UNSUPPORTED. ---- */

/* A proving key, and perhaps its circuit's matrices. Points that do not fit on the devices stream from the host. */
typedef struct zks_groth16_key {
  uint64_t id;
} zks_groth16_key;

/* What the points of `quotient` weigh, for a domain of n rows. */
typedef uint32_t zks_groth16_reduction;
enum {
  /* The n - 1 coefficients of (a * b - c) / z, as in arkworks and gnark. */
  ZKS_GROTH16_COEFFICIENTS = 0,
  /* The n values of a * b - c at the odd roots of order 2n, as in circom. The matrix C is not used. */
  ZKS_GROTH16_ODD_VALUES = 1
};

typedef uint32_t zks_groth16_trust;
enum {
  /* An invalid point is ZKS_INVALID_POINT, with its index in the list that the message names. */
  ZKS_GROTH16_CHECKED = 0,
  ZKS_GROTH16_TRUSTED = 1
};

/* A list of points. The two numbers are as in zks_bases_options, and zero for bare points. */
typedef struct zks_point_records {
  zks_span records;
  size_t stride;
  size_t infinity_offset;
} zks_point_records;

/* Every span is memory that the host can read, and is not used after the call. */
typedef struct zks_groth16_setup {
  size_t struct_size;
  /* The G1 of a curve with a pairing. */
  zks_group g1;
  zks_groth16_reduction reduction;
  /* Bare points: alpha, beta and delta in G1, and beta and delta in G2. */
  zks_span constants_in_g1;
  zks_span constants_in_g2;
  /* A point for each variable. */
  zks_point_records a;
  zks_point_records b_in_g1;
  zks_point_records b_in_g2;
  /* A point for each of the last variables, which are the private ones. */
  zks_point_records witness;
  /* In natural order. */
  zks_point_records quotient;
  /* Empty, or as in zks_sparse_setup, with a uint32_t before each record: 0 in A, 1 in B and 2 in C. No rows are added,
   * so A must have those that keep the public inputs independent. */
  zks_span terms;
  zks_coefficient_form coefficient_form;
  zks_groth16_trust trust;
  /* As in zks_bases_options, for each list. Without tables, a list that does not fit streams from the host.
   * ZKS_PLACEMENT_AUTO uses one stream for each 2^16 variables. */
  size_t table_bytes;
  zks_placement placement;
  uint32_t reserved;
} zks_groth16_setup;

ZKS_API zks_status zks_groth16_key_create(zks_streams streams, const zks_groth16_setup* setup, zks_groth16_key* key);
ZKS_API zks_status zks_groth16_key_destroy(zks_groth16_key key);

/* The number whose powers the key's roots of unity are. A key does not record it. */
typedef uint32_t zks_groth16_roots;
enum {
  /* The field's generator, as in arkworks and gnark. */
  ZKS_GROTH16_ROOTS_OF_GENERATOR = 0,
  /* The smallest non-residue, as in snarkjs. On BN254 that is the generator. */
  ZKS_GROTH16_ROOTS_OF_NON_RESIDUE = 1
};

/* In a key of 2^log_size rows, constraint i lies at root^i, and the quotient is evaluated at shift * root^i. */
ZKS_API zks_status zks_groth16_domain(zks_group g1, uint32_t log_size, zks_groth16_reduction reduction,
                                      zks_groth16_roots roots, zks_element* root, zks_element* shift);

typedef struct zks_groth16_request {
  size_t struct_size;
  /* Every variable, the constant one first, in consecutive parts of any memory. */
  zks_spans assignment;
  zks_scalar_form form;
  zks_groth16_roots roots;
  /* The blinding, in Montgomery form. It must be fresh and secret. */
  zks_element r;
  zks_element s;
  /* Only for a key without terms: A, B and C times the assignment, in Montgomery form and in any memory. They have one
   * length of at most n. ZKS_GROTH16_ODD_VALUES does not read the third. */
  zks_span solved[3];
  /* Null, or what fills those vectors while the devices work on the assignment. It is called at most once, on the
   * caller's thread, and must not prove with this key. Unless it returns ZKS_OK, the proof fails. */
  zks_status (*solve)(void* context);
  void* context;
  uint64_t reserved;
} zks_groth16_request;

/* Waits, and writes the affine points A, B and C end to end. Nothing checks that the constraints hold. Proofs from
 * several threads overlap. */
ZKS_API zks_status zks_groth16_prove(zks_groth16_key key, const zks_groth16_request* request, void* proof, size_t size);

/* ---- Hashes and Merkle trees, over BabyBear, KoalaBear and Goldilocks. Without ZKSTREAMS_MERKLE in the build,
 * ZKS_UNSUPPORTED. Each shard is worked on by its home stream, and what a call writes is disjoint from what it reads.
 * ---- */

/* A permutation, with the lengths that make a sponge and a compression function of it. It belongs to no device. */
typedef struct zks_hash {
  uint64_t id;
} zks_hash;

/* With the S-box and the matrices that Plonky3 has for the field and the width. */
typedef struct zks_poseidon2_setup {
  size_t struct_size;
  zks_field field;
  /* In elements: 16 or 24 in the 31-bit fields, and 8 or 12 in Goldilocks. The other two are less, and not zero. */
  uint32_t width;
  uint32_t rate;
  uint32_t digest_length;
  /* The round constants, which the host can read: `width` for each of 1 to 8 initial rounds, one for each of at most 64
   * internal rounds, and as many terminal ones as initial ones. */
  zks_span initial;
  zks_span internal;
  zks_span terminal;
  uint64_t reserved;
} zks_poseidon2_setup;

ZKS_API zks_status zks_poseidon2_create(const zks_poseidon2_setup* setup, zks_hash* hash);
ZKS_API zks_status zks_hash_destroy(zks_hash hash);

/* In place. Each part has whole states, end to end. */
ZKS_API zks_status zks_hash_permute(zks_hash hash, zks_spans states);

/* A sponge takes in each row. Starting from zeros, it overwrites the first `rate` elements of its state with each
 * block, and does not pad the last one. The digest is the start of the state. */
typedef struct zks_hash_rows_request {
  size_t struct_size;
  /* In consecutive parts of any memory. */
  zks_spans digests;
  /* Of one height. Those on several devices are split by rows, and alike. */
  zks_poly_columns columns;
  /* The hash's field or its extension, whose elements count as their coefficients. */
  zks_field column_field;
  uint32_t reserved;
} zks_hash_rows_request;

ZKS_API zks_status zks_hash_rows(zks_hash hash, const zks_hash_rows_request* request);

/* Each two neighbouring digests of the input, followed by zeros, are permuted, and the start of the state is one digest
 * of the output. Each part of the output has whole digests. The input may be in any memory. */
ZKS_API zks_status zks_hash_compress(zks_hash hash, zks_spans output, zks_spans input);

typedef struct zks_grind_request {
  size_t struct_size;
  /* One state, in any memory. The witness replaces its element `witness_index`. */
  zks_span state;
  uint32_t witness_index;
  /* After the permutation, this element's integer must be a multiple of 2^bits. */
  uint32_t sample_index;
  uint32_t bits;
  uint32_t reserved;
} zks_grind_request;

/* Waits, and gives the smallest witness as a plain integer. */
ZKS_API zks_status zks_hash_grind(zks_streams streams, zks_hash hash, const zks_grind_request* request,
                                  uint64_t* witness);

/* The digests of every level stay on the devices. The tree keeps its matrices' memory alive and reads it when it is
 * opened, so that must not change, and adopted memory must stay valid. Memory of zks_buffer_pin is refused. */
typedef struct zks_merkle_tree {
  uint64_t id;
} zks_merkle_tree;

typedef struct zks_merkle_scheme {
  /* For the rows and for pairs of nodes. They have one field and one digest_length, and may be the same. */
  zks_hash sponge;
  zks_hash compression;
  /* The tree ends at a level of 2^cap_height digests, or is only its leaves if they are fewer. */
  size_t cap_height;
} zks_merkle_scheme;

/* As Plonky3's MerkleTreeMmcs. Each height is the greatest one, halved some times and rounded up, and reaches the cap.
 * The matrices of one height are as in zks_hash_rows_request. */
typedef struct zks_merkle_setup {
  size_t struct_size;
  zks_merkle_scheme scheme;
  zks_poly_columns matrices;
  zks_field column_field;
  uint32_t reserved;
} zks_merkle_setup;

ZKS_API zks_status zks_merkle_tree_create(const zks_merkle_setup* setup, zks_merkle_tree* tree);
ZKS_API zks_status zks_merkle_tree_destroy(zks_merkle_tree tree);

typedef struct zks_merkle_shape {
  size_t struct_size;
  /* The rows of the tallest matrix, and the columns of all together. */
  size_t height;
  size_t width;
  /* In digests. */
  size_t path_length;
  size_t cap_length;
  uint64_t reserved;
} zks_merkle_shape;

ZKS_API zks_status zks_merkle_tree_shape(zks_merkle_tree tree, zks_merkle_shape* shape);

/* To any memory. A level that is short of a power of two is followed by zeros. */
ZKS_API zks_status zks_merkle_tree_cap(zks_merkle_tree tree, zks_span cap);

typedef uint32_t zks_merkle_paths;
enum {
  /* For each index, its siblings from the leaves up. */
  ZKS_MERKLE_WHOLE_PATHS = 0,
  /* Level by level from the leaves up, in the order of the nodes, only the siblings that no opened row determines. */
  ZKS_MERKLE_PRUNED_PATHS = 1
};

typedef struct zks_merkle_opening {
  size_t struct_size;
  /* Below the height, in any order, and perhaps repeated. */
  const size_t* indexes;
  size_t index_count;
  /* Both are in any memory. For each index, `width` elements: that row of every matrix, where a matrix of half the
   * height gives the row index / 2. */
  zks_span rows;
  /* Room for `path_length` digests for each index. */
  zks_span siblings;
  zks_merkle_paths paths;
  uint32_t reserved;
} zks_merkle_opening;

/* Waits. `sibling_count` gets the number of digests written. */
ZKS_API zks_status zks_merkle_tree_open(zks_merkle_tree tree, const zks_merkle_opening* request, size_t* sibling_count);

/* ---- FRI and the commitments of a STARK. Without ZKSTREAMS_STARK in the build, ZKS_UNSUPPORTED.
 *
 * Values are on the coset of a plan's root and shift, which lie in the base field. Its evaluation order must be
 * bit-reversed. `field` is an extension. Challenges, points and claimed values may be in any memory, and no call waits
 * for a device. ---- */

typedef struct zks_fri_claim {
  /* Over the base field, each as long as the output. */
  zks_poly_columns columns;
  /* Outside the coset. */
  zks_span points;
  /* For each point, the values of all columns, as zks_poly_evaluate gives them. */
  zks_span values;
} zks_fri_claim;

/* output(x) = the sum of alpha^k * (value - column(x)) / (point - x), where k counts the values of all claims. */
typedef struct zks_fri_reduction {
  size_t struct_size;
  zks_spans output;
  const zks_ntt_plan* domain;
  const zks_fri_claim* claims;
  size_t claim_count;
  zks_span alpha;
  zks_field field;
  uint32_t reserved;
} zks_fri_reduction;

ZKS_API zks_status zks_fri_reduce(const zks_fri_reduction* request);

/* The input is 2, 4, 8 or up to 2^16 times as long as the output: the arity a. If it has the values of the sum of
 * x^i * f_i(x^a), the output gets those of the sum of beta^i * f_i, plus beta^a * addend. */
typedef struct zks_fri_folding {
  size_t struct_size;
  zks_spans output;
  /* Both are in consecutive parts of any memory. The addend may be empty. */
  zks_spans input;
  zks_spans addend;
  /* Of the input. */
  const zks_ntt_plan* domain;
  zks_span beta;
  zks_field field;
  uint32_t reserved;
} zks_fri_folding;

ZKS_API zks_status zks_fri_fold(const zks_fri_folding* request);

/* The low-degree extensions of some matrices, and a Merkle tree over them. An extension has its values on the coset of
 * the field's generator by its default subgroup. It is column-major, and split by rows. */
typedef struct zks_commitment {
  uint64_t id;
} zks_commitment;

typedef uint32_t zks_spread;
enum {
  /* The matrices of one height take one of the first streams for each 32 MiB of their extensions. */
  ZKS_SPREAD_WHERE_IT_PAYS = 0,
  ZKS_SPREAD_OVER_ALL = 1
};

typedef struct zks_commitment_scheme {
  zks_merkle_scheme merkle;
  uint32_t log_blowup;
  zks_spread spread;
} zks_commitment_scheme;

/* One matrix to commit to. */
typedef struct zks_coset_values {
  /* In the hash's field, of one height that is a power of two, and in any memory. */
  zks_poly_columns columns;
  /* Their points are the default subgroup times this. */
  zks_element shift;
  zks_order order;
  uint32_t reserved;
} zks_coset_values;

typedef struct zks_commit_request {
  size_t struct_size;
  zks_commitment_scheme scheme;
  const zks_coset_values* matrices;
  size_t matrix_count;
  uint64_t reserved;
} zks_commit_request;

/* Uploads, transforms, exchanges and hashes overlap. The commitment does not refer to the matrices. */
ZKS_API zks_status zks_commit(zks_streams streams, const zks_commit_request* request, zks_commitment* commitment);

/* The expression's outputs add up to the quotient. With several, a device that has few rows works on them side by side.
 * It is evaluated on 2^log_chunks times as many points as a trace has, and a rotation by one is a trace's next row. For
 * a trace on the n powers of g, its columns are:
 *
 *   0  (x^n - 1) / (x - 1), for the first row      2  x - 1 / g, for every row but the last
 *   1  (x^n - 1) / (x - 1 / g), for the last row   3  1 / (x^n - 1)
 *
 * and then those of the traces, the periodic ones, and one for each public value. */
typedef struct zks_quotient_request {
  size_t struct_size;
  zks_commitment_scheme scheme;
  zks_expression expression;
  /* Commitments to matrices of n rows with the shift one, on devices of the set. */
  const zks_commitment* traces;
  size_t trace_count;
  /* In the base field. Each part is one period of a column on the trace's rows, and its length divides n. */
  zks_spans periodic;
  zks_span public_values;
  zks_span challenges;
  uint32_t log_chunks;
  uint32_t reserved;
} zks_quotient_request;

/* Matrix j of the commitment is chunk j: the values at the points j, j + 2^log_chunks and so on, with a column for each
 * of their coefficients. */
ZKS_API zks_status zks_commit_quotient(zks_streams streams, const zks_quotient_request* request,
                                       zks_commitment* commitment);

ZKS_API zks_status zks_commitment_destroy(zks_commitment commitment);

/* A new handle, which the caller destroys. It may outlive the commitment. */
ZKS_API zks_status zks_commitment_tree(zks_commitment commitment, zks_merkle_tree* tree);

/* The extension of one matrix, to be read while the commitment lives. Its list of parts is the commitment's too. */
ZKS_API zks_status zks_commitment_extension(zks_commitment commitment, size_t index, zks_poly_matrix* extension);

#ifdef __cplusplus
}
#endif

#endif
