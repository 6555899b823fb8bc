#include "passes/mask_patterns.h"

#include "base/elements.h"

namespace vulkite {
namespace {

using Integers = std::vector<int64_t>;

// A walk from a value towards the inputs. After a step that does not match, it is nowhere.
class Trail {
 public:
  Trail(const OnnxEditor& editor, const OnnxValue* value) : editor_(&editor), value_(value) {}

  const OnnxValue* value() const { return value_; }

  Trail through(std::string_view op_type, size_t input = 0) const {
    const OnnxNode* node = value_ != nullptr ? editor_->producer(*value_, op_type) : nullptr;
    return {*editor_, node != nullptr && node->has_input(input) ? &node->inputs[input] : nullptr};
  }

  // To the first input of a node whose second is this constant.
  Trail through(std::string_view op_type, const Integers& constant) const {
    return through(op_type).only_if(through(op_type, 1).is(constant));
  }

  Trail only_if(bool condition) const { return {*editor_, condition ? value_ : nullptr}; }

  // Stays, if the value's node has this attribute.
  Trail with(const std::string& attribute, int64_t wanted, int64_t usual) const {
    const OnnxNode* node = value_ != nullptr ? editor_->source(*value_) : nullptr;
    return only_if(node != nullptr && node->attribute(attribute, usual) == wanted);
  }

  Trail past_casts() const {
    const Trail before = through("Cast");
    return before.is_index() ? before.past_casts() : *this;
  }

  bool is(const Integers& constant) const { return integers() == constant; }

  Integers integers() const {
    if (!is_index() || !value_->constant) return {};
    return unpack_elements(value_->type, *value_->constant);
  }

  // The value, if it is an input that can be a mask.
  const OnnxValue* mask() const {
    const Trail end = past_casts();
    const bool is_mask = end.is_index() && editor_->source(*end.value_) == nullptr &&
                         !end.value_->constant && end.value_->rank() == 2;
    return is_mask ? end.value_ : nullptr;
  }

  Trail through_row_sums() const { return past_casts().through("ReduceSum", Integers{1}); }

  // From ones, as many as a tensor's second axis is long, to that tensor.
  Trail through_ones() const {
    const Trail length = through("Expand", 1).only_if(through("Expand").is({1}));
    return length.with("start", 1, 0).with("end", 2, -1).through("Shape");
  }

 private:
  bool is_index() const {
    return value_ != nullptr &&
           (value_->type == ElementType::kInt32 || value_->type == ElementType::kInt64);
  }

  const OnnxEditor* editor_;
  const OnnxValue* value_;
};

bool is_same_value(const OnnxValue* a, const OnnxValue* b) {
  return a != nullptr && b != nullptr && a->name == b->name;
}

}  // namespace

const OnnxValue* mask_of_last_keys(const OnnxEditor& editor, const OnnxValue& value) {
  return Trail(editor, &value).past_casts().through("Sub", Integers{1}).through_row_sums().mask();
}

const OnnxValue* mask_of_width(const OnnxEditor& editor, const OnnxValue& value) {
  const Trail shape = Trail(editor, &value).past_casts().through("Gather", Integers{1});
  return shape.with("start", 0, 0).through("Shape").mask();
}

const OnnxValue* mask_of_greatest_sum(const OnnxEditor& editor, const OnnxValue& value) {
  const Trail greatest = Trail(editor, &value).past_casts().with("noop_with_empty_axes", 0, 0);
  const OnnxNode* node = greatest.value() != nullptr ? editor.source(*greatest.value()) : nullptr;
  if (node == nullptr || node->has_input(1) || node->attributes.contains("axes")) return nullptr;
  return greatest.through("ReduceMax").through_row_sums().mask();
}

// max(min(the greatest of mask * [1, 2, ...], tokens) - 1, 0), along the hidden axis.
std::optional<LastTokenChoice> find_last_token_choice(const OnnxEditor& editor,
                                                      const OnnxNode& node) {
  if (node.op_type != "GatherElements" || node.attribute<int64_t>("axis", 0) != 1) return {};
  const Trail spread(editor, &node.inputs[1]);
  const Integers target = spread.through("Expand", 1).integers();
  if (target.size() != 3 || target[0] != 1 || target[1] != 1) return {};
  const Trail index = spread.through("Expand").through("Unsqueeze", Integers{2});
  const Trail count = index.through("Max", Integers{0}).through("Sub", Integers{1});
  const Trail hidden = count.through("Min", 1).through("ReduceSum", Integers{0}).through_ones();
  const Trail numbered =
      count.through("Min").with("keepdims", 1, 1).through("ReduceMax", Integers{1});
  const Trail numbers = numbered.through("Mul", 1).with("exclusive", 0, 0).with("reverse", 0, 0);
  const OnnxValue* mask = numbered.through("Mul").mask();
  if (!is_same_value(hidden.value(), node.inputs.data()) ||
      !is_same_value(mask, numbers.through("CumSum", Integers{0}).through_ones().mask()) ||
      index.value()->type != ElementType::kInt32) {
    return {};
  }
  return LastTokenChoice{mask, index.value()};
}

}  // namespace vulkite
