// Compiled once for each field, which ZKS_FIELD names.
#include "driver/executor.cuh"
#include "math/catalog.hpp"
#include "ops/vec/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::MapElements<zks::ZKS_FIELD>);
ZKS_FOR_EACH_KERNEL(zks::MultiplyByBitFactors<zks::ZKS_FIELD>);
ZKS_FOR_EACH_KERNEL(zks::InvertElements<zks::ZKS_FIELD>);
ZKS_FOR_EACH_KERNEL(zks::HornerChunks<zks::ZKS_FIELD>);
