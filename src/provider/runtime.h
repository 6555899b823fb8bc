#pragma once

#include <onnxruntime_c_api.h>

#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "provider/runtime_version.h"

namespace vulkite::provider {

template <class T>
using OrtOwned = std::unique_ptr<T, void(ORT_API_CALL*)(T*)>;

// The ONNX Runtime that loaded the provider. One process may hold several copies of it, so this is
// passed along and never global, which also rules out ONNX Runtime's own C++ wrapper.
class Runtime {
 public:
  explicit Runtime(const OrtApi& api) : api_(&api), ep_api_(api.GetEpApi()) {}

  const OrtApi* operator->() const { return api_; }
  const OrtEpApi& ep() const { return *ep_api_; }

  // Releases a failed status and throws its message as an Error.
  void check(OrtStatus* status) const {
    if (status != nullptr) throw_status(status);
  }

  // Calls a function whose last parameter is its result.
  template <class T, class Function, class... Args>
  T get(Function function, Args... args) const {
    T result{};
    check(function(args..., &result));
    return result;
  }

  // Calls a pair of functions that count and then copy out a list.
  template <class T, class Count, class Copy, class Owner>
  std::vector<T> list(Count count, Copy copy, const Owner* owner) const {
    std::vector<T> items(get<std::size_t>(count, owner));
    if (!items.empty()) check(copy(owner, items.data(), items.size()));
    return items;
  }

  // Borrowed from the tensor.
  std::span<const int64_t> shape(const OrtValue* tensor) const {
    ONNXTensorElementDataType type{};
    const int64_t* sizes = nullptr;
    const auto rank =
        get<std::size_t>(api_->GetTensorElementTypeAndShapeDataReference, tensor, &type, &sizes);
    return {sizes, rank};
  }

  // The C boundary: what `body` throws becomes a status.
  template <class Body>
  OrtStatus* guard(Body&& body) const noexcept {
    try {
      std::forward<Body>(body)();
      return nullptr;
    } catch (...) {
      return status_of_current_exception();
    }
  }

  void log(const OrtLogger* logger, OrtLoggingLevel level, const std::string& message,
           std::source_location where = std::source_location::current()) const;

 private:
  [[noreturn]] void throw_status(OrtStatus* status) const;
  OrtStatus* status_of_current_exception() const noexcept;

  const OrtApi* api_;
  const OrtEpApi* ep_api_;
};

// These two are for a tensor in the host's memory.
inline std::span<const std::byte> host_bytes(const Runtime& ort, const OrtValue* tensor) {
  return {static_cast<const std::byte*>(ort.get<const void*>(ort->GetTensorData, tensor)),
          ort.get<size_t>(ort->GetTensorSizeInBytes, tensor)};
}

inline std::span<std::byte> writable_host_bytes(const Runtime& ort, OrtValue* tensor) {
  return {static_cast<std::byte*>(ort.get<void*>(ort->GetTensorMutableData, tensor)),
          ort.get<size_t>(ort->GetTensorSizeInBytes, tensor)};
}

}  // namespace vulkite::provider
