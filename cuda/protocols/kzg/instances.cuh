// The kernels of the group `Type`.
#include "driver/executor.cuh"
#include "protocols/kzg/kernels.hpp"

ZKS_FOR_EACH_KERNEL(zks::ConvertElements<Type::Scalar>);
ZKS_FOR_EACH_KERNEL(zks::EvaluateChunks<Type::Scalar>);
ZKS_FOR_EACH_KERNEL(zks::DivideChunks<Type::Scalar>);
ZKS_FOR_EACH_KERNEL(zks::VanishOnCells<Type::Scalar>);
ZKS_FOR_EACH_KERNEL(zks::ScaleCells<Type::Scalar>);
ZKS_FOR_EACH_KERNEL(zks::ProofMatrix<Type::Scalar>);
