// Compiled once for each field, which ZKS_FIELD names.
#include "driver/executor.cuh"
#include "math/catalog.hpp"
#include "ops/ntt/kernels.hpp"

ZKS_BLOCK_KERNEL(zks::TiledPass<zks::ZKS_FIELD, zks::Network::kCooleyTukey>);
ZKS_BLOCK_KERNEL(zks::TiledPass<zks::ZKS_FIELD, zks::Network::kGentlemanSande>);
ZKS_FOR_EACH_KERNEL(zks::ShallowPass<zks::ZKS_FIELD::Inline, zks::Network::kCooleyTukey>);
ZKS_FOR_EACH_KERNEL(zks::ShallowPass<zks::ZKS_FIELD::Inline, zks::Network::kGentlemanSande>);
ZKS_FOR_EACH_KERNEL(zks::SplitTwiddles<zks::ZKS_FIELD>);
