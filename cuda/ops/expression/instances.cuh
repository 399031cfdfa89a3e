// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/expression/kernels.hpp"

ZKS_BLOCK_KERNEL(zks::expression::RunRoutine<Type>);
ZKS_FOR_EACH_KERNEL(zks::expression::SumStrided<Type>);
