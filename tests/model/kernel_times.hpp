// How long each launch took on a real GPU, by its kernel and the size of its operands.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace zks::model {

// In seconds.
struct KernelTime {
  double on_device;
  // For the calls that enqueue its kernels.
  double on_host;
};

class KernelTimes {
 public:
  static KernelTimes read(const std::string& path);
  void write(const std::string& path) const;

  void add(const std::function<void()>& body, size_t bytes, KernelTime time);
  // The mean for the nearest size, scaled to this one. Fails unless that is within a factor of two.
  KernelTime of(const std::function<void()>& body, size_t bytes) const;

 private:
  std::map<std::string, std::map<size_t, std::vector<KernelTime>>> samples_;
};

}  // namespace zks::model
