#include "launch/primitives.cuh"
#include "launch/primitives_functors.hpp"

ZKS_SCAN_KERNELS(zks::test::LinearMap, zks::test::Compose);
ZKS_REDUCE_KERNELS(zks::bn254::Fr, zks::test::Product);
ZKS_SORT_KERNELS(zks::test::LinearMap, zks::test::ByTopOfScale);
