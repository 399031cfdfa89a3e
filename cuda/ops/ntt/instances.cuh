// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/ntt/kernels.hpp"

ZKS_BLOCK_KERNEL(zks::TiledPass<Type, zks::Network::kCooleyTukey>);
ZKS_BLOCK_KERNEL(zks::TiledPass<Type, zks::Network::kGentlemanSande>);
ZKS_FOR_EACH_KERNEL(zks::ShallowPass<Type::Inline, zks::Network::kCooleyTukey>);
ZKS_FOR_EACH_KERNEL(zks::ShallowPass<Type::Inline, zks::Network::kGentlemanSande>);
ZKS_FOR_EACH_KERNEL(zks::SplitTwiddles<Type>);
