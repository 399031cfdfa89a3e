// The streamed kernels of the field `Type`.
#include "ops/ntt/streamed_pass.cuh"

#define ZKS_STREAMED_PASSES(index)                                                                     \
  ZKS_HOPPER_KERNEL(zks::StreamedPass<Type, zks::Network::kCooleyTukey, zks::kStreamedShapes[index]>); \
  ZKS_HOPPER_KERNEL(zks::StreamedPass<Type, zks::Network::kGentlemanSande, zks::kStreamedShapes[index]>)

ZKS_FOR_EACH_KERNEL(zks::MakeShoupTwiddles<Type>);
ZKS_HOPPER_KERNEL(zks::FusedPasses<Type, zks::kStreamedShapes[0]>);
ZKS_HOPPER_KERNEL(zks::FusedPasses<Type, zks::kStreamedShapes[1]>);
ZKS_STREAMED_PASSES(0);
ZKS_STREAMED_PASSES(1);
ZKS_STREAMED_PASSES(2);
ZKS_STREAMED_PASSES(3);
ZKS_STREAMED_PASSES(4);
ZKS_STREAMED_PASSES(5);
ZKS_STREAMED_PASSES(6);
ZKS_STREAMED_PASSES(7);
