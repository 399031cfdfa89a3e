// The kernels of the group `Type`.
#include "ops/msm/affine_kernel.hpp"
#include "ops/msm/hopper_groups.cuh"
#include "ops/msm/point_kernels.hpp"
#include "ops/msm/recode_kernel.hpp"
#include "ops/msm/reduce_kernels.hpp"

ZKS_BLOCK_KERNEL(zks::Recode<Type>);
ZKS_FOR_EACH_KERNEL(zks::SumPieces<Type>);
ZKS_FOR_EACH_KERNEL(zks::SumPiecesAffine<Type>);
ZKS_FOR_EACH_KERNEL(zks::MergeSlots<Type>);
ZKS_FOR_EACH_KERNEL(zks::FoldBuckets<Type>);
ZKS_BLOCK_KERNEL(zks::FoldInQuads<Type>);
ZKS_BLOCK_KERNEL(zks::WeighUnits<Type>);
ZKS_FOR_EACH_KERNEL(zks::JoinWindows<Type>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Type, zks::Doubled<Type>>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Type, zks::DigitMultiples<Type>>);
ZKS_FOR_EACH_KERNEL(zks::MakePoints<Type, zks::FixedBaseMultiples<Type>>);
ZKS_FOR_EACH_KERNEL(zks::FindFaults<Type>);
ZKS_HOPPER_KERNEL(zks::AddGroups<Type>);
ZKS_HOPPER_KERNEL(zks::SumPiecesInWarps<Type>);
ZKS_HOPPER_KERNEL(zks::FoldInWarps<Type>);
