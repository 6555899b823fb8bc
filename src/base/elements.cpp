#include "base/elements.h"

#include <cstring>

#include "base/half.h"

namespace vulkite {

static_assert(std::endian::native == std::endian::little);

Elements unpack_elements(ElementType type, std::span<const std::byte> bytes) {
  const size_t size = element_bytes(type);
  const uint64_t sign = is_signed_integer(type) ? uint64_t{1} << (8 * size - 1) : 0;
  Elements elements(bytes.size() / size);
  for (size_t index = 0; index < elements.size(); ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * size], size);
    elements[index] = type == ElementType::kFloat16
                          ? from_real(half_to_float(static_cast<uint16_t>(bits)))
                          : static_cast<int64_t>((bits ^ sign) - sign);
  }
  return elements;
}

std::vector<std::byte> pack_elements(ElementType type, std::span<const int64_t> elements) {
  const size_t size = element_bytes(type);
  std::vector<std::byte> bytes(elements.size() * size);
  for (size_t index = 0; index < elements.size(); ++index) {
    const int64_t bits =
        type == ElementType::kFloat16 ? float_to_half(to_real(elements[index])) : elements[index];
    std::memcpy(&bytes[index * size], &bits, size);
  }
  return bytes;
}

}  // namespace vulkite
