#include "kernels/program.h"

#include <fmt/ranges.h>

#include "base/arithmetic.h"
#include "base/error.h"

namespace vulkite {

Dispatch::Dispatch(const Shader& shader, int64_t threads, const Tensor& output, const Tensor& input)
    : pipeline{.shader = &shader}, bindings{output.region, input.region} {
  set_constants(0, {threads, output.is_half(), input.is_half()});
}

void Dispatch::set_constants(size_t first_id, std::initializer_list<Word> words) {
  pipeline.constants.resize(std::max(pipeline.constants.size(), first_id + words.size()));
  for (const Word word : words) pipeline.constants[first_id++] = word.bits;
}

void Dispatch::add_parameters(std::initializer_list<Word> words) {
  for (const Word word : words) parameters.push_back(word.bits);
}

void Dispatch::add_divisor(int64_t divisor) { add_parameters({divisor, UINT32_MAX / divisor}); }

int64_t Program::threads_up_to(int64_t wanted) const {
  return static_cast<int64_t>(
      std::bit_floor(std::min<uint64_t>(wanted, abilities_.max_workgroup_threads)));
}

Region Program::add_storage(const Storage& storage) {
  storages.push_back(storage);
  return {.storage = storages.size() - 1, .size_bytes = storage.size_bytes};
}

Tensor Program::add_tensor(ElementType type, Layout layout, std::vector<int64_t> shape,
                           Storage storage) {
  Tensor tensor{.type = type, .layout = layout, .shape = std::move(shape)};
  storage.size_bytes = static_cast<uint64_t>(tensor.padded_elements()) * element_bytes(type);
  tensor.region = add_storage(storage);
  return tensor;
}

void Program::add(Dispatch dispatch) {
  if (dispatch.bindings[0].size_bytes == 0) return;
  double bytes = 0;
  for (Region& region : dispatch.bindings) {
    // Kernels move whole groups of eight elements, and a binding cannot be empty.
    region.size_bytes = round_up(std::max<uint64_t>(region.size_bytes, 1), 32);
    if (region.size_bytes > abilities_.max_buffer_range_bytes) {
      fail(ErrorCode::kUnsupported, "a tensor takes {} bytes, and this device allows {} for one",
           region.size_bytes, abilities_.max_buffer_range_bytes);
    }
    bytes += static_cast<double>(region.size_bytes);
  }
  dispatch.workload.bytes = bytes;
  dispatches.push_back(std::move(dispatch));
}

}  // namespace vulkite
