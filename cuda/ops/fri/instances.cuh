// The kernels of the extension field `Type`.
#include "driver/executor.cuh"
#include "ops/fri/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::fri::AddQuotients<Type>);
ZKS_FOR_EACH_KERNEL(zks::fri::Fold<Type>);
