/* A plain C program on libzkstreams.so: it commits to a polynomial on every backend present, and misuses the ABI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zkstreams.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == ZKS_OK)

enum { LOG_SIZE = 6, SIZE = 1 << LOG_SIZE };

typedef struct {
  uint64_t limbs[8];
} point;

static void require(int holds, const char* text, int line) {
  if (holds) return;
  (void)fprintf(stderr, "line %d: %s failed; last error: %s\n", line, text, zks_last_error());
  abort();
}

static zks_span span(void* address, size_t bytes, zks_memory memory) {
  const zks_span result = {address, bytes, memory};
  return result;
}

/* The constant 2 has the coefficients 2, 0, 0 and so on, so it commits to twice the first base. */
static void commit(zks_backend backend) {
  /* The x of twice BN254's generator, from EIP-196's test data. */
  static const uint8_t doubled_x[] = {0x03, 0x06, 0x44, 0xe7, 0x2e, 0x13, 0x1a, 0x02, 0x9b, 0x85, 0x04,
                                      0x5b, 0x68, 0x18, 0x15, 0x85, 0xd9, 0x78, 0x16, 0xa9, 0x16, 0x87,
                                      0x1c, 0xa8, 0xd3, 0xc2, 0x08, 0xc1, 0x6d, 0x87, 0xcf, 0xd3};
  const int32_t ordinals[] = {0, 0};
  zks_stream members[2];
  const zks_streams streams = {members, 2};
  OK(zks_streams_create(backend, ordinals, 2, members));

  zks_element values[SIZE];
  point points[SIZE];
  for (int i = 0; i < SIZE; ++i) {
    OK(zks_element_from_u64(ZKS_FIELD_BN254, 2, &values[i]));
    OK(zks_group_generator(ZKS_GROUP_BN254_G1, &points[i], sizeof(point)));
  }
  const zks_bases_options options = {.struct_size = sizeof(options), .placement = ZKS_PLACEMENT_SHARDED};
  zks_bases bases;
  OK(zks_bases_create(streams, ZKS_GROUP_BN254_G1, span(points, sizeof(points), ZKS_MEMORY_HOST), &options, &bases));

  zks_buffer buffer;
  void* address = NULL;
  OK(zks_buffer_create(members[1], ZKS_KIND_DEVICE, sizeof(values), &buffer, &address));
  const zks_span poly = span(address, sizeof(values), ZKS_MEMORY_LIBRARY);
  OK(zks_copy(members[0], poly, span(values, sizeof(values), ZKS_MEMORY_HOST)));
  zks_ntt_plan plan = {.struct_size = sizeof(plan)};
  OK(zks_ntt_plan_init(ZKS_FIELD_BN254, LOG_SIZE, &plan));
  OK(zks_ntt(streams, &plan, ZKS_DIRECTION_INVERSE, poly, poly));

  zks_msm_request request = {.struct_size = sizeof(request),
                             .group = ZKS_GROUP_BN254_G1,
                             .bases = bases,
                             .length = SIZE - 1,
                             .scalars = {&poly, 1},
                             .batch = 1};
  point sum;
  REQUIRE(zks_msm(streams, &request, &sum, sizeof(sum)) == ZKS_LENGTH_MISMATCH);
  REQUIRE(strstr(zks_last_error(), "scalars has length 64") != NULL);
  request.length = SIZE;
  OK(zks_msm(streams, &request, &sum, sizeof(sum)));
  uint8_t bytes[sizeof(point)];
  OK(zks_points_to_bytes(ZKS_GROUP_BN254_G1, ZKS_BIG_ENDIAN, bytes, &sum, sizeof(sum)));
  REQUIRE(memcmp(bytes, doubled_x, sizeof(doubled_x)) == 0);

  const zks_buffer wrong_type = {bases.id};
  REQUIRE(zks_buffer_destroy(wrong_type) == ZKS_INVALID_HANDLE);
  REQUIRE(zks_ntt(streams, NULL, ZKS_DIRECTION_FORWARD, poly, poly) == ZKS_INVALID_ARGUMENT);
  REQUIRE(zks_ntt(streams, &plan, 2, poly, poly) == ZKS_INVALID_ARGUMENT);
  OK(zks_buffer_destroy(buffer));
  REQUIRE(zks_buffer_destroy(buffer) == ZKS_INVALID_HANDLE);
  REQUIRE(zks_ntt(streams, &plan, ZKS_DIRECTION_FORWARD, poly, poly) == ZKS_INVALID_ARGUMENT);
  OK(zks_stream_destroy(members[0]));
  OK(zks_stream_destroy(members[1]));
  OK(zks_bases_destroy(bases));
}

int main(void) {
  size_t gpus = 0;
  REQUIRE(zks_abi_version() >= ZKS_ABI_VERSION);
  OK(zks_gpu_count(&gpus));
  commit(ZKS_BACKEND_CPU);
  if (gpus > 0) commit(ZKS_BACKEND_CUDA);
  printf("c_client: %d passed, 0 failed, %d skipped\n", gpus > 0 ? 2 : 1, gpus > 0 ? 0 : 1);
  return EXIT_SUCCESS;
}
