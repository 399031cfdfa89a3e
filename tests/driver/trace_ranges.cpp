// Compiled only with the CUDA backend. It stands in for a profiler, through NVTX's hook for one that is linked in.
#include <nvtx3/nvToolsExt.h>

#include "support/rig.hpp"

namespace {

thread_local std::string* trace = nullptr;

int push(const char* name) {
  if (trace != nullptr) *trace += std::string(name) + "(";
  return 0;
}

int pop() {
  if (trace != nullptr) *trace += ')';
  return 0;
}

int attach(NvtxGetExportTableFunc_t export_table) {
  NvtxFunctionTable functions = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &size);
  *functions[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *functions[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

[[maybe_unused]] const bool kAttached = (InitializeInjectionNvtx2_fnptr = attach) != nullptr;

}  // namespace

namespace zks::test {
namespace {

TEST(TraceRanges, NestAroundOperationsEvenIfTheyFail) {
  Strict strict;
  const std::vector<Span> shards = even_shards(strict.streams({0}), 4, 1);
  std::string seen;
  trace = &seen;
  scatter(host(Data(4)), {}, shards);
  EXPECT_TRUE(fails([&] { gather(shards, {}, host(Data(5))); }, Status::kLengthMismatch));
  trace = nullptr;
  EXPECT_EQ(seen, "zks::scatter(zks::redistribute(zks::copy()))zks::gather()");
}

}  // namespace
}  // namespace zks::test
