#pragma once
// What a model declares of its inputs and outputs.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/element_type.h"
#include "host/onnxruntime_library.h"

namespace vulkite::host {

struct ValueInfo {
  std::string name;
  ElementType type = ElementType::kUndefined;  // also for what is not a tensor
  bool has_rank = false;
  std::vector<int64_t> shape;           // -1: each run may have its own
  std::vector<std::string> size_names;  // one an axis; may be empty
};

std::vector<ValueInfo> inputs_of(const OrtSession* session);
std::vector<ValueInfo> outputs_of(const OrtSession* session);

ElementType element_type_of(const OrtTensorTypeAndShapeInfo* info);
std::vector<int64_t> shape_of(const OrtTensorTypeAndShapeInfo* info);

// Both throw a message that starts with `role` ("input" or "output") and the value's name.
void require_supported(std::string_view role, const ValueInfo& declared);
void require_match(std::string_view role, const ValueInfo& declared, ElementType type,
                   std::span<const int64_t> shape);

}  // namespace vulkite::host
