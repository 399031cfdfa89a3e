#include "driver/executor.cuh"
#include "ops/vec/permute_kernels.hpp"

#define ZKS_PERMUTE_KERNELS(bytes)                        \
  ZKS_BLOCK_KERNEL(zks::ReverseTiles<zks::Bytes<bytes>>); \
  ZKS_FOR_EACH_KERNEL(zks::ReverseRows<zks::Bytes<bytes>>)

ZKS_PERMUTE_KERNELS(4);
ZKS_PERMUTE_KERNELS(8);
ZKS_PERMUTE_KERNELS(16);
ZKS_PERMUTE_KERNELS(32);
