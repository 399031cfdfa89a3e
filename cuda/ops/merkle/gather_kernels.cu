#include "driver/executor.cuh"
#include "ops/merkle/gather.hpp"

ZKS_FOR_EACH_KERNEL(zks::merkle::GatherRows);
