#include "launch/primitives.cuh"
#include "ops/polynomial/keys.hpp"

ZKS_SORT_KERNELS(zks::poly::Key<4>, zks::poly::KeyOrder);
ZKS_SORT_KERNELS(zks::poly::Key<8>, zks::poly::KeyOrder);
ZKS_SORT_KERNELS(zks::poly::Key<16>, zks::poly::KeyOrder);
ZKS_SORT_KERNELS(zks::poly::Key<32>, zks::poly::KeyOrder);
