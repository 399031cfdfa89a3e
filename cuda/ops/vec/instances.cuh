// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/vec/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::MapElements<Type>);
ZKS_FOR_EACH_KERNEL(zks::MultiplyMixed<Type>);
ZKS_FOR_EACH_KERNEL(zks::MultiplyByBitFactors<Type>);
ZKS_FOR_EACH_KERNEL(zks::InvertElements<Type>);
ZKS_FOR_EACH_KERNEL(zks::SumStrided<Type>);
ZKS_FOR_EACH_KERNEL(zks::HornerChunks<Type>);
