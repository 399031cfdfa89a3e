#include "driver/executor.cuh"
#include "driver/pack.hpp"

ZKS_FOR_EACH_KERNEL(zks::PackUnits<uint8_t>);
ZKS_FOR_EACH_KERNEL(zks::PackUnits<uint32_t>);
ZKS_FOR_EACH_KERNEL(zks::PackUnits<zks::Bytes<16>>);
ZKS_BLOCK_KERNEL(zks::TransposeTiles<zks::Bytes<4>>);
ZKS_BLOCK_KERNEL(zks::TransposeTiles<zks::Bytes<8>>);
ZKS_BLOCK_KERNEL(zks::TransposeTiles<zks::Bytes<16>>);
ZKS_BLOCK_KERNEL(zks::TransposeTiles<zks::Bytes<32>>);
