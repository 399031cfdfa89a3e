#include "ops/polynomial/constant_kernels.hpp"

#include "driver/executor.cuh"

ZKS_FOR_EACH_KERNEL(zks::poly::StoreWords);
