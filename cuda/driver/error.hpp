// The one exception type of the backend. The C ABI turns it into a status and a message.
#pragma once

#include <cstdint>
#include <new>
#include <sstream>
#include <stdexcept>
#include <string>

namespace zks {

// The values are those of zks_status.
enum class Status : uint8_t {
  kInvalidArgument = 1,
  kLengthMismatch,
  kWrongDevice,
  kUnknownDevice,
  kOutOfMemory,
  kInvalidHandle,
  kInvalidPoint,
  kUnsupported,
  kDeviceFailure,
  kMustRestart,
  kInternal,
  kInvalidElement,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

// An Error about one item of an array.
class ErrorAt : public Error {
 public:
  ErrorAt(Status status, size_t index, const std::string& message) : Error(status, message), index_(index) {}
  size_t index() const { return index_; }

 private:
  size_t index_;
};

// Throws an error whose message is the parts in a row. It should name the argument and the values involved.
template <class... Parts>
[[noreturn, gnu::cold]] void fail(Status status, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(status, message.str());
}

inline size_t checked_product(size_t a, size_t b, const char* what) {
  size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail(Status::kInvalidArgument, what, ": ", a, " * ", b, " overflows");
  return product;
}

// Runs steps that overwrite their input. A lack of memory promises intact inputs, so here it must not be called that.
template <class Steps>
void overwriting_input(Steps&& steps) {
  try {
    steps();
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    fail(Status::kDeviceFailure, "the data may be partly overwritten: ", error.what());
  } catch (const std::bad_alloc&) {
    fail(Status::kDeviceFailure, "the data may be partly overwritten: the host is out of memory");
  }
}

// Runs a step that has nobody to report to, as in a destructor, and says whether it worked.
template <class Step>
bool succeeds(Step&& step) noexcept {
  try {
    step();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace zks
