/* Built against a released header, it passes each struct that can grow to every call that takes one, and prints the
 * struct's name. A struct of a later release belongs under a test of ZKS_ABI_VERSION. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "zkstreams.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == ZKS_OK)
#define RELEASED(type) ((type*)before_guard_page(#type, sizeof(type)))

typedef struct {
  uint64_t limbs[8];
} point;

static void require(int holds, const char* text, int line) {
  if (holds) return;
  (void)fprintf(stderr, "line %d: %s failed; last error: %s\n", line, text, zks_last_error());
  abort();
}

/* A zeroed struct with its struct_size set. A library that reads or writes a newer member behind it crashes. */
static void* before_guard_page(const char* name, size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
  puts(name);
  return memcpy(pages + page - size, &size, sizeof(size));
}

static zks_span host(void* address, size_t bytes) { return (zks_span){address, bytes, ZKS_MEMORY_HOST}; }

static zks_span upload(zks_stream stream, zks_span source, zks_buffer* buffer) {
  zks_span copy = {NULL, source.bytes, ZKS_MEMORY_LIBRARY};
  OK(zks_buffer_create(stream, ZKS_KIND_DEVICE, copy.bytes, buffer, &copy.address));
  OK(zks_copy(stream, copy, source));
  return copy;
}

static void descriptions(zks_stream stream) {
  zks_device_properties* properties = RELEASED(zks_device_properties);
  OK(zks_device_describe(stream, properties));
  REQUIRE(properties->struct_size == sizeof(*properties) && properties->memory_bytes > 0);

  zks_memory_usage* usage = RELEASED(zks_memory_usage);
  OK(zks_memory_describe(stream, usage));
  REQUIRE(usage->struct_size == sizeof(*usage) && usage->limit == SIZE_MAX);
}

/* The polynomial 3 + x has the values 4 and 2 at 1 and -1. */
static void transforms(zks_stream stream) {
  const zks_streams streams = {&stream, 1};
  zks_ntt_plan* plan = RELEASED(zks_ntt_plan);
  OK(zks_ntt_plan_init(ZKS_FIELD_GOLDILOCKS, 1, plan));
  REQUIRE(plan->struct_size == sizeof(*plan));
  OK(zks_ntt_plan_check(plan));

  uint64_t coefficients[2] = {3, 1};
  uint64_t values[2];
  const zks_span result = host(values, sizeof(values));
  OK(zks_ntt(streams, plan, ZKS_DIRECTION_FORWARD, result, host(coefficients, sizeof(coefficients))));
  REQUIRE(values[0] == 4 && values[1] == 2);
  OK(zks_lde(streams, plan, 1, ZKS_ORDER_NATURAL, result, host(coefficients, sizeof(coefficients[0]))));
  REQUIRE(values[0] == 3 && values[1] == 3);

  zks_buffer buffers[2];
  const zks_span shard = upload(stream, host(coefficients, sizeof(coefficients)), &buffers[0]);
  const zks_span output = upload(stream, result, &buffers[1]);
  const zks_spans shards = {&shard, 1};
  OK(zks_ntt_columns(plan, ZKS_DIRECTION_FORWARD, shards));
  OK(zks_ntt_sharded(plan, ZKS_DIRECTION_INVERSE, ZKS_DISTRIBUTION_CYCLIC, shards));
  OK(zks_copy(stream, result, shard));
  REQUIRE(values[0] == 3 && values[1] == 1);

  size_t steps = 0;
  OK(zks_ntt_step_count(plan, ZKS_DIRECTION_FORWARD, ZKS_DISTRIBUTION_CYCLIC, 1, &steps));
  REQUIRE(steps > 0);
  OK(zks_ntt_step(stream, plan, ZKS_DIRECTION_FORWARD, ZKS_DISTRIBUTION_CYCLIC, 0, 1, 0, output, shard));
  OK(zks_buffer_destroy(buffers[0]));
  OK(zks_buffer_destroy(buffers[1]));
}

/* One times the generator is the generator. */
static void msms(zks_stream stream) {
  const zks_streams streams = {&stream, 1};
  point generator;
  OK(zks_group_generator(ZKS_GROUP_BN254_G1, &generator, sizeof(generator)));
  zks_bases bases;
  OK(zks_bases_create(streams, ZKS_GROUP_BN254_G1, host(&generator, sizeof(generator)), RELEASED(zks_bases_options),
                      &bases));

  zks_element one;
  OK(zks_element_from_u64(ZKS_FIELD_BN254, 1, &one));
  const zks_span scalars = host(&one, sizeof(one));
  zks_msm_request* request = RELEASED(zks_msm_request);
  request->group = ZKS_GROUP_BN254_G1;
  request->bases = bases;
  request->length = 1;
  request->scalars = (zks_spans){&scalars, 1};
  request->batch = 1;

  point sums[2] = {0};
  zks_pending pending;
  OK(zks_msm(streams, request, &sums[0], sizeof(point)));
  OK(zks_msm_start(streams, request, &pending));
  OK(zks_pending_wait(pending, &sums[1], sizeof(point)));
  REQUIRE(memcmp(&sums[0], &generator, sizeof(point)) == 0 && memcmp(&sums[1], &generator, sizeof(point)) == 0);
  OK(zks_pending_destroy(pending));
  OK(zks_bases_destroy(bases));
}

int main(void) {
  const int32_t ordinal = 0;
  zks_stream stream;
  OK(zks_streams_create(ZKS_BACKEND_CPU, &ordinal, 1, &stream));
  descriptions(stream);
  transforms(stream);
  msms(stream);
  OK(zks_stream_destroy(stream));
  return EXIT_SUCCESS;
}
