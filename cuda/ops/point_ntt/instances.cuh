// The kernels of the group `Type`.
#include "driver/executor.cuh"
#include "ops/point_ntt/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::PointButterflies<Type>);
ZKS_FOR_EACH_KERNEL(zks::ScalePoints<Type>);
ZKS_FOR_EACH_KERNEL(zks::ReversePoints<Type>);
