// The driver for NVIDIA GPUs.
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvtx3/nvToolsExt.h>

#include <charconv>
#include <climits>
#include <cstdlib>
#include <iomanip>
#include <mutex>
#include <utility>
#include <vector>

#include "driver/cuda_check.hpp"
#include "driver/numa.hpp"
#include "driver/pack.hpp"

namespace zks {
namespace {

// Looked up at run time, so that the library loads on a machine without libcuda.
template <class Function>
Function driver_function(const char* name) {
  void* address = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr), name);
  if (address == nullptr) fail(Status::kUnsupported, "the NVIDIA driver lacks ", name, ": update it");
  return reinterpret_cast<Function>(address);
}

// Makes a context current for a scope. Restoring through cudaSetDevice would create a context on GPU 0 for a thread
// that had none, so this saves and restores the context itself.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) {
    if (context != nullptr && context != previous_) calls_.set(context);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    if (current() != previous_) calls_.set(previous_);
  }

  CUcontext current() const {
    CUcontext context = nullptr;
    calls_.get(&context);
    return context;
  }

 private:
  struct Calls {
    PFN_cuCtxGetCurrent_v4000 get = driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
    PFN_cuCtxSetCurrent_v4000 set = driver_function<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  };

  static const Calls& looked_up() {
    static const Calls calls;
    return calls;
  }

  const Calls& calls_ = looked_up();
  CUcontext previous_ = current();
};

struct ForeignScope {
  ContextScope scope;
  ForeignScope* outer;
};

thread_local ForeignScope* foreign_work = nullptr;

// As how many devices the first GPU poses, or zero if every GPU is itself.
int posed_count() {
  static constexpr int kMost = 64;
  static const int posed = [] {
    const char* setting = std::getenv("ZKSTREAMS_POSE_AS");  // NOLINT(concurrency-mt-unsafe): nothing here sets any.
    const std::string_view text = setting != nullptr ? setting : "";
    int count = 0;
    const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
    if (!text.empty() && (end != text.end() || count < 1 || count > kMost)) {
      fail(Status::kInvalidArgument, "ZKSTREAMS_POSE_AS is \"", text, "\", but should be from 1 to ", kMost);
    }
    return count;
  }();
  return posed;
}

// CUDA's ordinal of a device.
int card_of(int device) { return posed_count() != 0 ? 0 : device; }

// As Linux names it.
std::string pci_address(const cudaDeviceProp& card) {
  std::ostringstream address;
  address << std::hex << std::setfill('0') << std::setw(4) << card.pciDomainID << ':' << std::setw(2) << card.pciBusID
          << ':' << std::setw(2) << card.pciDeviceID << ".0";
  return address.str();
}

class CudaDriver final : public Driver {
 public:
  Backend backend() const override { return Backend::kCuda; }
  int device_count() override { return static_cast<int>(gpus_.size()); }

  DeviceProperties properties(int device) override {
    cudaDeviceProp all{};
    int clock_khz = 0;
    check_cuda(cudaGetDeviceProperties(&all, card_of(device)), "reading a GPU's properties");
    check_cuda(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, card_of(device)), "reading a GPU's clock");
    const auto compute_capability = static_cast<uint32_t>(10 * all.major + all.minor);
    return {.name = all.name + (posed_count() > 1 ? ", posing as " + std::to_string(posed_count()) : ""),
            .memory_bytes = all.totalGlobalMem,
            .shared_memory_per_block = all.sharedMemPerBlockOptin,
            .l2_bytes = static_cast<size_t>(all.l2CacheSize),
            .multiprocessors = static_cast<uint32_t>(all.multiProcessorCount),
            .clock_khz = static_cast<uint32_t>(clock_khz),
            .compute_capability = compute_capability,
            .kernels = kernel_set_for(compute_capability),
            .concurrent_managed_access = all.concurrentManagedAccess != 0,
            .shares_memory = posed_count() > 1,
            .has_memory_pools = all.memoryPoolsSupported != 0,
            .near_cores = cores_near(pci_address(all))};
  }

  PeerAccess enable_peer_access(int device, int peer) override {
    if (card_of(device) == card_of(peer)) return PeerAccess::kClaimed;
    const ContextScope scope = enter(device);
    int possible = 0;
    check_cuda(cudaDeviceCanAccessPeer(&possible, device, peer), "asking for peer access");
    if (possible == 0) return PeerAccess::kNone;
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, device}, cudaMemAccessFlagsProtReadWrite};
    // A GPU can run out of peer mappings; copies through the host still work then.
    const bool granted =
        succeeds([&] { check_cuda(cudaMemPoolSetAccess(gpu(peer).pool, &access, 1), "enabling peer access"); });
    return granted ? PeerAccess::kClaimed : PeerAccess::kNone;
  }

  StreamRef create_stream(int device, Priority priority) override {
    // CUDA takes lower numbers first, and clamps them to the card's range. Zero is its default.
    const int rank = priority == Priority::kHigh ? SHRT_MIN : 0;
    cudaStream_t stream = nullptr;
    on(device, "creating a stream", [&] { return cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, rank); });
    return {device, stream};
  }

  void destroy(StreamRef stream) override {
    on(stream.device, "destroying a stream", [&] { return cudaStreamDestroy(raw(stream)); });
  }

  void synchronize(StreamRef stream) override {
    on(stream.device, "waiting for a stream", [&] { return cudaStreamSynchronize(raw(stream)); });
  }

  void check_foreign(StreamRef stream) override {
    if (raw(stream) == cudaStreamPerThread) {
      fail(Status::kInvalidArgument, "stream: cudaStreamPerThread names another stream on each thread");
    }
    const int device = device_of(stream);
    if (device != card_of(stream.device))
      fail(Status::kWrongDevice, "stream is on GPU ", device, ", not ", stream.device);
  }

  EventRef create_event(int device, Timing timing) override {
    cudaEvent_t event = nullptr;
    const unsigned flags = timing == Timing::kOn ? cudaEventDefault : cudaEventDisableTiming;
    on(device, "creating an event", [&] { return cudaEventCreateWithFlags(&event, flags); });
    return {device, event};
  }

  void destroy(EventRef event) override {
    on(event.device, "destroying an event", [&] { return cudaEventDestroy(raw(event)); });
  }

  void record(EventRef event, StreamRef stream) override {
    on(stream.device, "recording an event", [&] { return cudaEventRecord(raw(event), raw(stream)); });
  }

  void wait(StreamRef stream, EventRef event) override {
    on(stream.device, "ordering two streams", [&] { return cudaStreamWaitEvent(raw(stream), raw(event)); });
  }

  bool is_done(EventRef event) override {
    const ContextScope scope = enter(event.device);
    const cudaError_t code = cudaEventQuery(raw(event));
    if (code != cudaErrorNotReady) check_cuda(code, "querying an event");
    return code == cudaSuccess;
  }

  void synchronize(EventRef event) override {
    on(event.device, "waiting for an event", [&] { return cudaEventSynchronize(raw(event)); });
  }

  float elapsed_ms(EventRef start, EventRef end) override {
    float ms = 0;
    on(start.device, "timing events", [&] { return cudaEventElapsedTime(&ms, raw(start), raw(end)); });
    return ms;
  }

  void signal(StreamRef stream, void (*function)()) override {
    const cudaHostFn_t call = [](void* address) { reinterpret_cast<void (*)()>(address)(); };
    on(stream.device, "asking for a signal",
       [&] { return cudaLaunchHostFunc(raw(stream), call, reinterpret_cast<void*>(function)); });
  }

  void* allocate(StreamRef stream, size_t bytes, size_t /*headroom*/) override {
    void* address = nullptr;
    on(stream.device, "allocating device memory",
       [&] { return cudaMallocFromPoolAsync(&address, bytes, gpus_[stream.device].pool, raw(stream)); });
    return address;
  }

  void release(StreamRef stream, void* address) override {
    on(stream.device, "freeing device memory", [&] { return cudaFreeAsync(address, raw(stream)); });
  }

  void trim(int device) override {
    on(device, "trimming the memory pool", [&] { return cudaMemPoolTrimTo(gpus_[device].pool, 0); });
  }

  size_t free_bytes(int device) override {
    size_t free = 0;
    size_t total = 0;
    on(device, "reading free memory", [&] { return cudaMemGetInfo(&free, &total); });
    return free;
  }

  void* allocate_shared(int device, MemoryKind kind, size_t bytes) override {
    void* address = nullptr;
    if (kind == MemoryKind::kManaged) {
      on(device, "allocating managed memory", [&] { return cudaMallocManaged(&address, bytes); });
    } else {
      on(device, "allocating pinned memory",
         [&] { return cudaHostAlloc(&address, bytes, cudaHostAllocPortable | cudaHostAllocMapped); });
    }
    return address;
  }

  void release_shared(int device, MemoryKind kind, void* address) override {
    on(device, "freeing shared memory",
       [&] { return kind == MemoryKind::kManaged ? cudaFree(address) : cudaFreeHost(address); });
  }

  void pin(int device, void* address, size_t bytes) override {
    int same_address = 0;
    check_cuda(cudaDeviceGetAttribute(&same_address, cudaDevAttrCanUseHostPointerForRegisteredMem, card_of(device)),
               "pinning");
    if (same_address == 0) fail(Status::kUnsupported, "GPU ", device, " cannot map a caller's memory at its address");
    on(device, "pinning memory",
       [&] { return cudaHostRegister(address, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped); });
  }

  void unpin(int device, void* address) override {
    on(device, "unpinning memory", [&] { return cudaHostUnregister(address); });
  }

  void prefetch(StreamRef stream, const void* address, size_t bytes, Side side) override {
    const cudaMemLocation target{side == Side::kHost ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                 card_of(stream.device)};
#if CUDART_VERSION >= 13000
    on(stream.device, "prefetching", [&] { return cudaMemPrefetchAsync(address, bytes, target, 0, raw(stream)); });
#else
    on(stream.device, "prefetching", [&] { return cudaMemPrefetchAsync_v2(address, bytes, target, 0, raw(stream)); });
#endif
  }

  void copy(StreamRef stream, void* to, const void* from, Rect rect) override {
    const ContextScope scope = enter(stream.device);
    if (rect.rows > 1 && rect.to_pitch <= INT_MAX && rect.from_pitch <= INT_MAX) {
      check_cuda(cudaMemcpy2DAsync(to, rect.to_pitch, from, rect.from_pitch, rect.width, rect.rows, cudaMemcpyDefault,
                                   raw(stream)),
                 "copying");
      return;
    }
    for (size_t row = 0; row < rect.rows; ++row) {
      check_cuda(cudaMemcpyAsync(static_cast<std::byte*>(to) + row * rect.to_pitch,
                                 static_cast<const std::byte*>(from) + row * rect.from_pitch, rect.width,
                                 cudaMemcpyDefault, raw(stream)),
                 "copying");
    }
  }

  // With no compute capability, the kernel does not start early: it stands in for a copy, which would not either.
  void pack(StreamRef stream, void* to, const void* from, Rect rect) override {
    const ContextScope scope = enter(stream.device);
    pack_rect({Backend::kCuda, stream.native}, to, from, rect);
  }

  void fill(StreamRef stream, void* address, uint8_t value, size_t bytes) override {
    on(stream.device, "filling memory", [&] { return cudaMemsetAsync(address, value, bytes, raw(stream)); });
  }

  void launch(StreamRef stream, std::function<void()> body, size_t /*bytes*/) override {
    const ContextScope scope = enter(stream.device);
    body();
  }

  void begin_foreign_work(StreamRef stream) override {
    foreign_work = new ForeignScope{enter(stream.device), foreign_work};
  }

  void end_foreign_work() override {
    if (foreign_work == nullptr) fail(Status::kInvalidArgument, "this thread has begun no work of its own");
    delete std::exchange(foreign_work, foreign_work->outer);
  }

 private:
  struct Gpu {
    std::once_flag opened;
    CUcontext context = nullptr;
    cudaMemPool_t pool = nullptr;
  };

  static cudaStream_t raw(StreamRef stream) { return static_cast<cudaStream_t>(stream.native); }
  static cudaEvent_t raw(EventRef event) { return static_cast<cudaEvent_t>(event.native); }

  // Through its context, because drivers before 570 lack cudaStreamGetDevice.
  int device_of(StreamRef stream) {
    static const auto context_of = driver_function<PFN_cuStreamGetCtx_v9020>("cuStreamGetCtx");
    static const auto current_device = driver_function<PFN_cuCtxGetDevice_v2000>("cuCtxGetDevice");
    // The default stream is that of the current context.
    const ContextScope claimed = enter(stream.device);
    CUcontext context = nullptr;
    CUdevice device = 0;
    if (context_of(raw(stream), &context) == CUDA_SUCCESS) {
      const ContextScope actual(context);
      if (current_device(&device) == CUDA_SUCCESS) return device;
    }
    fail(Status::kInvalidArgument, "stream ", stream.native, " is no live CUDA stream");
  }

  Gpu& gpu(int device) {
    Gpu& gpu = gpus_[device];
    std::call_once(gpu.opened, [&] {
      const ContextScope restore(nullptr);
      check_cuda(cudaSetDevice(card_of(device)), "opening a GPU");
      gpu.context = restore.current();
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location = {cudaMemLocationTypeDevice, card_of(device)};
      check_cuda(cudaMemPoolCreate(&gpu.pool, &properties), "creating a memory pool");
      // Otherwise every synchronisation hands the freed memory back, and the next allocation maps it anew.
      uint64_t keep_all = UINT64_MAX;
      check_cuda(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrReleaseThreshold, &keep_all), "creating a pool");
    });
    return gpu;
  }

  ContextScope enter(int device) { return ContextScope(gpu(device).context); }

  template <class Call>
  void on(int device, const char* action, Call call) {
    const ContextScope scope = enter(device);
    check_cuda(call(), action);
  }

  std::vector<Gpu> gpus_ = std::vector<Gpu>(visible_gpu_count());
};

}  // namespace

std::unique_ptr<Driver> make_cuda_driver() { return std::make_unique<CudaDriver>(); }

int visible_gpu_count() {
  // cudaGetDeviceCount gives one code for a missing driver and for an old one, and only the second is an error.
  int driver_version = 0;
  if (cudaDriverGetVersion(&driver_version) != cudaSuccess || driver_version == 0) return 0;
  int count = 0;
  const cudaError_t code = cudaGetDeviceCount(&count);
  if (code == cudaErrorNoDevice) return 0;
  check_cuda(code, "counting GPUs");
  return count != 0 && posed_count() != 0 ? posed_count() : count;
}

TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }

}  // namespace zks
