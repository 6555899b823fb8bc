#include "base/element_type.h"

#include <array>

namespace vulkite {
namespace {

struct Traits {
  std::string_view name;
  std::size_t bytes;
};

Traits traits(ElementType type) {
  static constexpr auto kTraits = std::to_array<Traits>({
      {"undefined", 0},
      {"float32", 4},
      {"uint8", 1},
      {"int8", 1},
      {"uint16", 2},
      {"int16", 2},
      {"int32", 4},
      {"int64", 8},
      {"string", 0},
      {"bool", 1},
      {"float16", 2},
      {"float64", 8},
      {"uint32", 4},
      {"uint64", 8},
  });
  const auto index = static_cast<std::size_t>(type);
  return index < kTraits.size() ? kTraits[index] : Traits{"an unsupported type", 0};
}

}  // namespace

std::size_t element_bytes(ElementType type) { return traits(type).bytes; }

std::string_view element_name(ElementType type) { return traits(type).name; }

std::pair<std::int64_t, std::int64_t> integer_range(ElementType type) {
  if (type == ElementType::kBool) return {0, 1};
  const std::uint64_t ones = UINT64_MAX >> (64 - 8 * element_bytes(type));
  if (!is_signed_integer(type)) return {0, ones};
  return {~(ones / 2), ones / 2};
}

}  // namespace vulkite
