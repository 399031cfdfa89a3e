#include "driver/executor.cuh"
#include "driver/peer_probe.hpp"

ZKS_FOR_EACH_KERNEL(zks::CopyWords);
