// The kernels of the group `Type`.
#include "driver/executor.cuh"
#include "ops/small_msm/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::StartRows<Type>);
ZKS_FOR_EACH_KERNEL(zks::FillRows<Type>);
ZKS_FOR_EACH_KERNEL(zks::ReduceScalars<Type>);
ZKS_FOR_EACH_KERNEL(zks::SumDigits<Type>);
ZKS_FOR_EACH_KERNEL(zks::JoinSums<Type>);
ZKS_FOR_EACH_KERNEL(zks::SumsToAffine<Type>);
