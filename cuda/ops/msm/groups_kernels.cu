#include "driver/executor.cuh"
#include "ops/msm/groups.hpp"

ZKS_BLOCK_KERNEL(zks::IndexGroups);
