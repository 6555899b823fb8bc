#pragma once
// What the engine is told of a model: ONNX's nodes and values, free of any runtime's types.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/element_type.h"

namespace vulkite {

// The forms of later opsets have not been checked against the specification.
inline constexpr int kLastOpset = 28;

struct OnnxValue {
  std::string name;                            // empty for an optional input or output left out
  ElementType type = ElementType::kUndefined;  // also for what is not a tensor
  std::optional<std::vector<int64_t>> shape;   // absent if the rank is unknown; -1: unknown size
  std::optional<std::span<const std::byte>> constant;  // borrowed from the runtime

  bool exists() const { return !name.empty(); }
  std::optional<size_t> rank() const { return shape ? std::optional(shape->size()) : std::nullopt; }

  // A new value of the same type, on the way to this one.
  OnnxValue part(int number, std::optional<size_t> part_rank) const {
    // No name from a model holds a zero byte.
    OnnxValue value{.name = name + '\0' + std::to_string(number), .type = type};
    if (part_rank) value.shape.emplace(*part_rank, -1);
    return value;
  }
};

struct OnnxTensor {
  ElementType type = ElementType::kUndefined;
  std::vector<std::byte> bytes;
};

// std::monostate stands for the kinds that no operator here reads, such as graphs.
using OnnxAttribute =
    std::variant<std::monostate, int64_t, float, std::string, std::vector<int64_t>,
                 std::vector<float>, std::vector<std::string>, OnnxTensor>;

struct OnnxNode {
  std::string name;
  std::string domain;  // empty for ONNX's own
  std::string op_type;
  int since_version = 0;  // the opset that introduced this node's form of the operator
  std::map<std::string, OnnxAttribute> attributes;
  std::vector<OnnxValue> inputs;
  std::vector<OnnxValue> outputs;

  bool has_input(std::size_t index) const {
    return index < inputs.size() && inputs[index].exists();
  }

  bool has_output(std::size_t index) const {
    return index < outputs.size() && outputs[index].exists();
  }

  // One of ONNX's own operators, in its latest form, that does part of this node's work.
  OnnxNode step(std::string type, std::vector<OnnxValue> operands, OnnxValue result,
                std::map<std::string, OnnxAttribute> settings = {}) const {
    return {.name = name,
            .op_type = std::move(type),
            .since_version = kLastOpset,
            .attributes = std::move(settings),
            .inputs = std::move(operands),
            .outputs = {std::move(result)}};
  }

  template <class T>
  T attribute(const std::string& key, const T& otherwise) const {
    const auto found = attributes.find(key);
    return found == attributes.end() ? otherwise : std::get<T>(found->second);
  }
};

// A partition of a model.
struct OnnxGraph {
  // In the order that a run passes them; no constants. A size that is given here is one that the
  // runtime enforces: any other must be -1.
  std::vector<OnnxValue> inputs;
  std::vector<std::string> outputs;
  std::vector<OnnxNode> nodes;  // in topological order
};

}  // namespace vulkite
