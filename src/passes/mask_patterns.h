#pragma once
// What ONNX Runtime GenAI's model builder computes from an attention mask. Each function gives the
// mask, or null if the value is something else.

#include "passes/onnx_editor.h"

namespace vulkite {

// The sum of each row, less 1.
const OnnxValue* mask_of_last_keys(const OnnxEditor& editor, const OnnxValue& value);
const OnnxValue* mask_of_width(const OnnxEditor& editor, const OnnxValue& value);
const OnnxValue* mask_of_greatest_sum(const OnnxEditor& editor, const OnnxValue& value);

// For GatherElements(hidden, index of each sequence's last token that is not padding).
struct LastTokenChoice {
  const OnnxValue* mask;
  const OnnxValue* index;  // [batch, 1]
};
std::optional<LastTokenChoice> find_last_token_choice(const OnnxEditor& editor,
                                                      const OnnxNode& node);

}  // namespace vulkite
