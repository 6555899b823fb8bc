#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace vulkite {

enum class ErrorCode : std::uint8_t {
  kInvalidArgument,  // the caller's input, option or model is wrong
  kNotFound,         // a file, library, driver or device is missing
  kUnsupported,      // valid, but beyond this engine or this device
  kOutOfMemory,
  kDeviceLost,
  kInternal,
};

// The one exception type of the library. It never crosses a C boundary.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace vulkite
