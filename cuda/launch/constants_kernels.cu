#include "driver/executor.cuh"
#include "launch/constants.hpp"

ZKS_FOR_EACH_KERNEL(zks::StoreWords);
