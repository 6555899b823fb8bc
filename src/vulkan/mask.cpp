#include "vulkan/mask.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "base/error.h"
#include "base/whole_number.h"

namespace vulkite {
namespace {

struct MaskEntry {
  std::string_view name;
  void (*apply)(Abilities&, uint64_t limit);
  uint64_t least = 0;  // of a limit, as Vulkan guarantees it; an ability takes no value
};

template <auto kMember>
void hide(Abilities& abilities, uint64_t /*limit*/) {
  abilities.*kMember = {};
}

template <auto kMember>
void lower(Abilities& abilities, uint64_t limit) {
  auto& value = abilities.*kMember;
  if (limit < value) value = static_cast<std::remove_reference_t<decltype(value)>>(limit);
}

constexpr auto kMaskEntries = std::to_array<MaskEntry>({
    {"cooperative_matrix", hide<&Abilities::matrix>},
    {"matrix_lanes", hide<&Abilities::matrix_lanes>},
    {"update_after_bind", hide<&Abilities::update_after_bind>},
    {"host_visible_memory", hide<&Abilities::host_visible_memory>},
    {"slow_compiles", hide<&Abilities::compiles_slowly>},
    {"workgroup_threads", lower<&Abilities::max_workgroup_threads>, 128},
    {"shared_bytes", lower<&Abilities::max_shared_bytes>, 16384},
    {"workgroups", lower<&Abilities::max_workgroups>, 65535},
    {"buffer_bytes", lower<&Abilities::max_buffer_range_bytes>, 1U << 27U},
    {"allocation_bytes", lower<&Abilities::max_allocation_bytes>, 1U << 30U},
});

void apply_mask_entry(std::string_view text, Abilities& abilities) {
  const std::string_view name = text.substr(0, text.find('='));
  const std::span entries(kMaskEntries);
  const auto entry = std::ranges::find(entries, name, &MaskEntry::name);
  if (entry == entries.end()) {
    fail(ErrorCode::kInvalidArgument, "VULKITE_MASK names '{}'; it takes {}", name,
         fmt::join(kMaskEntries | std::views::transform(&MaskEntry::name), ", "));
  }
  if (entry->least == 0 && name != text) {
    fail(ErrorCode::kInvalidArgument, "VULKITE_MASK has '{}'; {} takes no value", text, name);
  }
  const uint64_t limit =
      parse_whole_number(text.substr(std::min(text.size(), name.size() + 1))).value_or(0);
  if (limit < entry->least) {
    fail(ErrorCode::kInvalidArgument, "VULKITE_MASK has '{}'; expected {}=N, with N at least {}",
         text, name, entry->least);
  }
  entry->apply(abilities, limit);
}

}  // namespace

void apply_mask(std::string_view mask, Abilities& abilities) {
  for (const auto part : std::views::split(mask, ',')) {
    apply_mask_entry(std::string_view(part), abilities);
  }
}

}  // namespace vulkite
