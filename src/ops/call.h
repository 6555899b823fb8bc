#pragma once

#include <utility>

#include "base/error.h"
#include "graph/onnx.h"
#include "kernels/array/map.h"

namespace vulkite {

// Refuses what no runtime would run.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(ErrorCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

// An attribute that is a list of `count` integers.
Sizes read_list(const OnnxNode& node, const std::string& name, size_t count, int64_t otherwise);

// An attribute of fused nodes: the rank at which the axis that was named is the last, or 0.
inline constexpr const char* kAssumedRank = "assumed_rank";

// An ONNX node at the shapes of one plan.
struct Call {
  bool has(size_t index) const { return node.has_input(index); }
  const Array& operator[](size_t index) const;
  Array input_or(size_t index, const Array& otherwise) const {
    return has(index) ? inputs[index] : otherwise;
  }
  // An input of one element, with no axes.
  Array scalar(size_t index) const;

  // The elements of an input that sets a shape or an axis. A plan is made for each value.
  Sizes integers(size_t index) const;
  int64_t integer(size_t index) const;
  std::vector<float> reals(size_t index) const;
  // A list that was an attribute until an opset made it an input.
  std::optional<Sizes> list(const std::string& attribute, size_t index) const;

  int64_t integer(const std::string& attribute, int64_t otherwise) const;
  float real(const std::string& attribute, float otherwise) const;
  bool flag(const std::string& attribute, bool otherwise = false) const;
  // One of `allowed`, of which the first is the default.
  std::string choice(const std::string& attribute,
                     std::initializer_list<std::string_view> allowed) const;
  // The attribute "axis", as an axis of the first input.
  size_t axis(int64_t otherwise) const { return inputs[0].axis(integer("axis", otherwise)); }

  // Fails if a rewrite took the model's word for a rank, in kAssumedRank, and that was wrong.
  void require_assumed_rank(size_t rank) const {
    const int64_t assumed = integer(kAssumedRank, 0);
    require(assumed == 0 || std::cmp_equal(assumed, rank),
            "a tensor has {} axes, and the model says {}", rank, assumed);
  }

  ElementType output_type() const { return node.outputs[0].type; }

  Program& program;
  const OnnxNode& node;
  Arrays inputs;  // those left out are placeholders
};

}  // namespace vulkite
