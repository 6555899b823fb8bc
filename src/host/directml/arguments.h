#pragma once
// An app's own D3D12 objects, as they come through the C API.

#include <string_view>

#include "base/error.h"
#include "directml/com.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

template <class Interface>
directml::ComPtr<Interface> interface_argument(void* pointer, std::string_view name,
                                               std::string_view type) {
  auto found = directml::query<Interface>(static_cast<IUnknown*>(pointer));
  if (!found) fail(ErrorCode::kInvalidArgument, "{} is not an {}", name, type);
  return found;
}

template <class Interface>
directml::ComPtr<Interface> handle_argument(vulkite_handle_type type, int64_t handle,
                                            vulkite_handle_type expected,
                                            std::string_view expected_name) {
  if (type != expected) {
    fail(ErrorCode::kInvalidArgument, "handle_type is {}; a device of DirectML takes {}, an {}",
         type, expected, expected_name);
  }
  return interface_argument<Interface>(std::bit_cast<void*>(handle), "handle", expected_name);
}

}  // namespace vulkite::host
