#include "kernels/program.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/arithmetic.h"
#include "base/error.h"

namespace vulkite {

Dispatch::Dispatch(const Shader& shader, int64_t threads, const Tensor& output, const Tensor& input)
    : pipeline{.shader = &shader} {
  constexpr size_t kUsualConstants = 48;
  pipeline.constants.reserve(kUsualConstants);
  parameters.reserve(kMaxParameterWords);
  bindings.reserve(kUsualBindingCount);
  bindings = {output.region, input.region};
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

void Check::raise(int64_t value) const {
  std::string text = message;
  if (const size_t place = text.rfind("{}"); place != std::string::npos) {
    text.replace(place, 2, std::to_string(value));
  }
  throw Error(ErrorCode::kInvalidArgument, text);
}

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

Region Program::add_table(std::span<const std::byte> bytes) {
  const auto [entry, is_new] =
      known_tables_.try_emplace({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  Region& region = entry->second;
  if (is_new) {
    region = add_storage(
        {.kind = Storage::Kind::kTable, .size_bytes = bytes.size(), .index = tables.size()});
    tables.insert(tables.end(), bytes.begin(), bytes.end());
    tables.resize(round_up(tables.size() + 1, kTensorAlignmentBytes));
  }
  return region;
}

Region Program::add_check(Check check) {
  checks.push_back(std::move(check));
  return add_storage({.kind = Storage::Kind::kCheck,
                      .size_bytes = kTensorAlignmentBytes,
                      .index = (checks.size() - 1) * kTensorAlignmentBytes});
}

Elements Program::read_back(const Tensor& tensor) const {
  if (!read_back_) fail(ErrorCode::kUnsupported, "a shape depends on the data of a run");
  return read_back_(tensor);
}

void Program::drop_unused_dispatches() {
  std::vector<bool> is_read(storages.size());
  std::vector<Dispatch> used;
  used.reserve(dispatches.size());
  for (Dispatch& dispatch : std::views::reverse(dispatches)) {
    bool is_needed = false;
    for (size_t binding = 0; binding < dispatch.bindings.size(); ++binding) {
      if (!dispatch.writes(binding)) continue;
      const size_t written = dispatch.bindings[binding].storage;
      const Storage& storage = storages[written];
      is_needed = is_needed || (storage.kind == Storage::Kind::kInput
                                    ? storage.is_updated
                                    : storage.kind != Storage::Kind::kArena || is_read[written]);
    }
    if (!is_needed) continue;
    for (const Region& region : dispatch.bindings) is_read[region.storage] = true;
    used.push_back(std::move(dispatch));
  }
  std::ranges::reverse(used);
  dispatches = std::move(used);
}

void Program::require_tensors_to_fit() const {
  for (const Dispatch& dispatch : dispatches) {
    const uint64_t bytes = std::ranges::max(dispatch.bindings, {}, &Region::size_bytes).size_bytes;
    if (bytes <= abilities_.max_buffer_range_bytes) continue;
    fail(
        ErrorCode::kUnsupported,
        "{}a tensor takes {} bytes, and this device allows {} for one; try a smaller batch or size",
        dispatch.nodes.empty() ? "" : fmt::format("node '{}': ", dispatch.nodes), bytes,
        abilities_.max_buffer_range_bytes);
  }
}

void Program::add(Dispatch dispatch) {
  if (dispatch.bindings[0].size_bytes == 0) return;
  double bytes = 0;
  for (Region& region : dispatch.bindings) {
    // Kernels move whole groups of eight elements, and a binding cannot be empty.
    region.size_bytes = round_up(std::max<uint64_t>(region.size_bytes, 1), 32);
    bytes += static_cast<double>(region.size_bytes);
  }
  dispatch.workload.bytes = bytes;
  dispatches.push_back(std::move(dispatch));
}

}  // namespace vulkite
