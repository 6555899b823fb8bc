#pragma once

#include <unordered_map>
#include <unordered_set>

#include "passes/decoder.h"
#include "passes/onnx_editor.h"

namespace vulkite {

// Proves which values of a graph are computed token by token, so that a prompt may run in slices.
// An operator that it does not know gives TokenRole::kOther.
class TokenRoles {
 public:
  explicit TokenRoles(const OnnxEditor& editor);

  TokenRole role(const std::string& value) const;
  // The inputs that are read as tokens.
  const std::vector<std::string>& inputs() const { return inputs_; }
  // The one of those whose first two sizes a value of the role kEach has.
  const std::string& origin(const std::string& value) const { return known_.at(value).origin; }

 private:
  struct Known {
    TokenRole role = TokenRole::kOther;
    std::string origin;
    int64_t whole_width = 0;  // if a Reshape has cut each token into several rows
  };

  void walk();
  bool is_table(const OnnxValue& value) const;
  Known find(const OnnxValue& value) const;
  Known find_or_admit(const OnnxValue& value, size_t rank);
  Known of_node(const OnnxNode& node);
  Known of_attention(const OnnxNode& node);
  Known of_elementwise(const OnnxNode& node) const;
  Known of_reshape(const OnnxNode& node) const;

  const OnnxEditor& editor_;
  std::unordered_map<std::string, Known> known_;
  std::vector<std::string> inputs_;
  std::unordered_set<std::string> made_from_tokens_;
};

}  // namespace vulkite
