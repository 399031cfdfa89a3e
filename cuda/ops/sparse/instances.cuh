// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/sparse/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::SumRows<Type>);
