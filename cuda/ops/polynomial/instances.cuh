// The kernels of the field `Type`.
#include "driver/executor.cuh"
#include "ops/polynomial/dot_kernels.hpp"
#include "ops/polynomial/lookup_kernels.hpp"
#include "ops/polynomial/scan_kernels.hpp"
#include "ops/polynomial/vanishing_kernels.hpp"
#include "ops/polynomial/weight_kernels.hpp"

ZKS_BLOCK_KERNEL(zks::poly::DotProducts<Type>);
ZKS_BLOCK_KERNEL(zks::poly::ScanChunks<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::JoinShards<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::AddRows<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::PowerTables<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::CosetScales<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::CosetDenominators<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::MultiplyPeriodically<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::DivideResidues<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::MeasureRuns<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::LookUp<Type>);
ZKS_FOR_EACH_KERNEL(zks::poly::CreditRows<Type>);
