// Stands for an old ONNX Runtime that an app has loaded. No caller may get past its version.

#include <onnxruntime_c_api.h>

#include <cstdlib>

[[gnu::visibility("default")]] const OrtApiBase* OrtGetApiBase() noexcept {
  static const OrtApiBase base{.GetApi = [](uint32_t) noexcept -> const OrtApi* { std::abort(); },
                               .GetVersionString = []() noexcept { return "1.17.3"; }};
  return &base;
}
