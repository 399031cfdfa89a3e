#include "distribute/indexed_kernels.hpp"
#include "driver/executor.cuh"

ZKS_FOR_EACH_KERNEL(zks::MoveIndexed<uint8_t>);
ZKS_FOR_EACH_KERNEL(zks::MoveIndexed<uint32_t>);
ZKS_FOR_EACH_KERNEL(zks::MoveIndexed<zks::Bytes<16>>);
