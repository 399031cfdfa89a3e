#include "model/kernel_times.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include "driver/error.hpp"

namespace zks::model {
namespace {

// The type of a launch's body names its functor, or else the function that launches it.
std::string name_of(const std::function<void()>& body) {
  const std::unique_ptr<char, void (*)(void*)> type(
      abi::__cxa_demangle(body.target_type().name(), nullptr, nullptr, nullptr), std::free);
  std::string name(type.get());
  name.erase(name.find('('));
  for (const std::string noise : {"zks::", "Op::run<", "Op::for_each<", "Op::for_each_block<", " "}) {
    for (size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  }
  while (std::ranges::count(name, '>') > std::ranges::count(name, '<')) name.pop_back();
  return name;
}

KernelTime mean(const std::vector<KernelTime>& samples) {
  KernelTime sum{};
  for (const auto& [on_device, on_host] : samples) sum = {sum.on_device + on_device, sum.on_host + on_host};
  const auto count = static_cast<double>(samples.size());
  return {sum.on_device / count, sum.on_host / count};
}

}  // namespace

KernelTimes KernelTimes::read(const std::string& path) {
  std::ifstream file(path);
  std::string name;
  if (!std::getline(file, name)) fail(Status::kInvalidArgument, "cannot read ", path);
  KernelTimes times;
  size_t bytes = 0;
  for (KernelTime ms{}; file >> name >> bytes >> ms.on_device >> ms.on_host;)
    times.samples_[name][bytes] = {{ms.on_device / 1e3, ms.on_host / 1e3}};
  return times;
}

void KernelTimes::write(const std::string& path) const {
  std::ofstream file(path);
  file.precision(4);
  file << "launch\toperand_bytes\tdevice_ms\thost_ms\n";
  for (const auto& [name, by_size] : samples_) {
    for (const auto& [bytes, samples] : by_size) {
      const KernelTime time = mean(samples);
      file << name << '\t' << bytes << '\t' << time.on_device * 1e3 << '\t' << time.on_host * 1e3 << '\n';
    }
  }
  if (!file.flush()) fail(Status::kInvalidArgument, "cannot write ", path);
}

void KernelTimes::add(const std::function<void()>& body, size_t bytes, KernelTime time) {
  samples_[name_of(body)][bytes].push_back(time);
}

KernelTime KernelTimes::of(const std::function<void()>& body, size_t bytes) const {
  const std::string name = name_of(body);
  if (const auto found = samples_.find(name); found != samples_.end()) {
    const auto scale = [&](const auto& entry) { return static_cast<double>(bytes) / static_cast<double>(entry.first); };
    const auto distance = [&](const auto& entry) { return std::abs(std::log2(scale(entry))); };
    const auto& nearest = *std::ranges::min_element(found->second, {}, distance);
    const KernelTime time = mean(nearest.second);
    if (distance(nearest) <= 1) return {time.on_device * scale(nearest), time.on_host};
  }
  fail(Status::kUnsupported, "no time is recorded for ", name, " on ", bytes,
       " bytes: run dist/run-kernel-times on a GPU");
}

}  // namespace zks::model
