// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "math/hash/poseidon2.hpp"
#include "ops/hash/kernels.hpp"

#define ZKS_HASH_KERNELS(P)                   \
  ZKS_FOR_EACH_KERNEL(zks::hash::Permute<P>); \
  ZKS_FOR_EACH_KERNEL(zks::hash::Absorb<P>);  \
  ZKS_BLOCK_KERNEL(zks::hash::Compress<P>);   \
  ZKS_FOR_EACH_KERNEL(zks::hash::Grind<P>)

ZKS_HASH_KERNELS(zks::NarrowPoseidon2<Type>);
ZKS_HASH_KERNELS(zks::WidePoseidon2<Type>);
