#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/array/array.h"
#include "passes/onnx_editor.h"

namespace vulkite {
namespace {

// The index of each element's scale and zero point.
struct Blocks {
  int64_t index_of(int64_t element) const {
    const int64_t block = element / inner % length / size;
    return whole_slices ? block
                        : (element / inner / length * count + block) * inner + element % inner;
  }

  int64_t length = 1;  // of the axis
  int64_t inner = 1;   // the elements from one place on the axis to the next
  int64_t size = 1;
  int64_t count = 1;
  bool whole_slices = true;
};

// Gives nothing if the shapes are wrong, which the operator's routine then reports.
std::optional<Blocks> find_blocks(const OnnxNode& node, const Sizes& shape, const Sizes& scales) {
  const auto size = node.attribute<int64_t>("block_size", 0);
  if (size == 0 && element_count(scales) == 1) return Blocks{};
  const auto named = node.attribute<int64_t>("axis", 1);
  if (size < 0 || named < -std::ssize(shape) || named >= std::ssize(shape)) return {};
  const size_t axis = named < 0 ? named + shape.size() : named;
  Blocks blocks{.length = shape[axis], .inner = count_between(shape, axis + 1)};
  if (size == 0) return scales == Sizes{blocks.length} ? std::optional(blocks) : std::nullopt;
  blocks.size = std::min(size, blocks.length);
  blocks.count = ceil_div(blocks.length, blocks.size);
  blocks.whole_slices = false;
  return scales == spliced(shape, axis, 1, {blocks.count}) ? std::optional(blocks) : std::nullopt;
}

std::optional<OnnxValue> evaluate(OnnxEditor& editor, const OnnxNode& node) {
  const OnnxValue& x = node.inputs[0];
  const OnnxValue& scale = node.inputs[1];
  const OnnxValue& zero = node.has_input(2) ? node.inputs[2] : scale;
  if (!x.constant || x.constant->empty() || !x.shape || !scale.constant || !scale.shape ||
      !zero.constant || !zero.shape || element_count(*zero.shape) != element_count(*scale.shape)) {
    return {};
  }
  const auto blocks = find_blocks(node, *x.shape, *scale.shape);
  if (!blocks) return {};

  const Elements scales = unpack_elements(scale.type, *scale.constant);
  const Elements zeros =
      node.has_input(2) ? unpack_elements(zero.type, *zero.constant) : Elements(scales.size());
  const OnnxValue& y = node.outputs[0];
  std::vector<std::byte> bytes;
  bytes.reserve(element_count(*x.shape) * element_bytes(y.type));
  constexpr size_t kChunkBytes = 4096;  // unpacked, a whole tensor would take 8 bytes an element
  int64_t index = 0;
  for (size_t start = 0; start < x.constant->size(); start += kChunkBytes) {
    Elements chunk = unpack_elements(
        x.type, x.constant->subspan(start, std::min(kChunkBytes, x.constant->size() - start)));
    for (int64_t& element : chunk) {
      const int64_t block = scales.size() > 1 ? blocks->index_of(index++) : 0;
      element = from_real(static_cast<float>(element - zeros[block]) * to_real(scales[block]));
    }
    const std::vector<std::byte> packed = pack_elements(y.type, chunk);
    bytes.insert(bytes.end(), packed.begin(), packed.end());
  }
  return editor.add_constant(y.part(0, {}), *x.shape, std::move(bytes));
}

}  // namespace

// f(DequantizeLinear(constants)) -> f(constant). ONNX Runtime leaves these for providers that
// compute in integers. As constants, a QDQ model's weights reach the tuned kernels.
std::vector<OnnxNode> dequantize_constants(OnnxEditor& editor, const OnnxNode& root) {
  std::vector<OnnxNode> nodes;
  for (size_t index = 0; index < root.inputs.size(); ++index) {
    const OnnxNode* source = editor.producer(root.inputs[index], "DequantizeLinear");
    const auto constant = source != nullptr ? evaluate(editor, *source) : std::nullopt;
    if (!constant) continue;
    if (nodes.empty()) nodes.push_back(root);
    nodes[0].inputs[index] = *constant;
  }
  return nodes;
}

}  // namespace vulkite
