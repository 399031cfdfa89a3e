// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/multilinear/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::multilinear::EqFactors<Type>);
ZKS_FOR_EACH_KERNEL(zks::multilinear::EqProducts<Type>);
ZKS_FOR_EACH_KERNEL(zks::multilinear::BindVariable<Type>);
