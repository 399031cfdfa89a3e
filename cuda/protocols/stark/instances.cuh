// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "protocols/stark/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::stark::Selectors<Type>);
