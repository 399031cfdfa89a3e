// The kernels on tensor cores of the field `Type`.
#include "ops/ntt/sliced_pass.cuh"

#define ZKS_SLICED_PASSES(kind)                                                                \
  ZKS_HOPPER_KERNEL(zks::SlicedPass<Type, zks::Network::kCooleyTukey, zks::SlicedKind::kind>); \
  ZKS_HOPPER_KERNEL(zks::SlicedPass<Type, zks::Network::kGentlemanSande, zks::SlicedKind::kind>)

ZKS_FOR_EACH_KERNEL(zks::MakeSliceMatrices<Type>);
ZKS_FOR_EACH_KERNEL(zks::AwaitSliceMatrices<Type>);
ZKS_FOR_EACH_KERNEL(zks::MakeBlockPowers<Type>);
ZKS_SLICED_PASSES(kPlain);
ZKS_SLICED_PASSES(kWithFactors);
ZKS_SLICED_PASSES(kShort);
