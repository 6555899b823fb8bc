#pragma once
// ONNX Runtime's functions for its DirectML provider.

// clang-format off: ONNX Runtime's headers come after Direct3D's
#include "directml/com.h"
#include <dml_provider_factory.h>
// clang-format on

#include "base/paths.h"
#include "host/onnxruntime_library.h"
#include "provider/runtime_version.h"

namespace vulkite::host {

// Throws kUnsupported if ONNX Runtime was built without DirectML.
inline const OrtDmlApi& directml_api() {
  const void* api = nullptr;
  const OrtOwned<OrtStatus, &OrtApi::ReleaseStatus> failure(
      ort().GetExecutionProviderApi("DML", provider::kOldestVersion, &api));
  if (failure) {
    fail(ErrorCode::kUnsupported, "'{}' is not a build of ONNX Runtime with DirectML",
         to_text(onnxruntime_library().file));
  }
  return *static_cast<const OrtDmlApi*>(api);
}

// Tells ONNX Runtime that a value's address stands for a D3D12 resource.
inline const OrtMemoryInfo* directml_memory() {
  static const OrtMemoryInfo* const info = [] {  // never released: tensors may outlive statics
    OrtMemoryInfo* made = nullptr;
    check(ort().CreateMemoryInfo("DML", OrtDeviceAllocator, 0, OrtMemTypeDefault, &made));
    return made;
  }();
  return info;
}

}  // namespace vulkite::host
