// Compiled once for each group, which ZKS_GROUP names.
#include "driver/executor.cuh"
#include "math/catalog.hpp"
#include "ops/msm/affine_kernel.hpp"
#include "ops/msm/point_kernels.hpp"
#include "ops/msm/reduce_kernels.hpp"

using Group = zks::ZKS_GROUP;

ZKS_FOR_EACH_KERNEL(zks::Recode<Group>);
ZKS_FOR_EACH_KERNEL(zks::SumPieces<Group>);
ZKS_FOR_EACH_KERNEL(zks::SumPiecesInPairs<Group>);
ZKS_FOR_EACH_KERNEL(zks::MergeSlots<Group>);
ZKS_FOR_EACH_KERNEL(zks::FoldBuckets<Group>);
ZKS_BLOCK_KERNEL(zks::FoldInQuads<Group>);
ZKS_BLOCK_KERNEL(zks::WeighUnits<Group>);
ZKS_FOR_EACH_KERNEL(zks::JoinWindows<Group>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Group, zks::Doubled<Group>>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Group, zks::DigitMultiples<Group>>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Group, zks::FixedBaseMultiples<Group>>);
ZKS_FOR_EACH_KERNEL(zks::FindFaults<Group>);
