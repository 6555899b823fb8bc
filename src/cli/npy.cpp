#include "cli/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "cli/files.h"

namespace vulkite::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kMaxHeaderBytes = 10000;  // np.load's own limit

using TypeCode = std::pair<ElementType, std::string_view>;
constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {ElementType::kFloat16, "f2"},
    {ElementType::kFloat32, "f4"},
    {ElementType::kFloat64, "f8"},
    {ElementType::kInt8, "i1"},
    {ElementType::kInt16, "i2"},
    {ElementType::kInt32, "i4"},
    {ElementType::kInt64, "i8"},
    {ElementType::kUint8, "u1"},
    {ElementType::kUint16, "u2"},
    {ElementType::kUint32, "u4"},
    {ElementType::kUint64, "u8"},
    {ElementType::kBool, "b1"},
});

std::string read_exactly(std::istream& stream, size_t count, std::string_view part) {
  std::string bytes = read_bytes(stream, count);
  if (bytes.size() < count) {
    fail(ErrorCode::kInvalidArgument, "the file is cut short: its {} has {} bytes; expected {}",
         part, bytes.size(), count);
  }
  return bytes;
}

// The header is a Python dictionary. It is returned without spaces, and with one kind of quote.
std::string read_header(std::istream& stream) {
  if (read_bytes(stream, kNpyMagic.size()) != kNpyMagic) {
    fail(ErrorCode::kInvalidArgument, "it is not a .npy file");
  }
  const auto version = static_cast<uint8_t>(read_exactly(stream, 2, "version")[0]);
  if (version < 1 || version > 3) {
    fail(ErrorCode::kUnsupported, "it is version {} of .npy; expected 1 to 3", version);
  }
  std::array<char, 4> length{};
  std::ranges::copy(read_exactly(stream, version == 1 ? 2 : 4, "header length"), length.begin());
  const auto header_bytes = std::bit_cast<uint32_t>(length);
  if (header_bytes > kMaxHeaderBytes) {
    fail(ErrorCode::kUnsupported, "its header has {} bytes, past the limit of {}", header_bytes,
         kMaxHeaderBytes);
  }
  std::string header = read_exactly(stream, header_bytes, "header");
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');
  return header;
}

[[noreturn]] void fail_damaged(std::string_view key) {
  fail(ErrorCode::kInvalidArgument, "its header has no valid '{}'", key);
}

// The text from the key's colon and `opening` up to any of `closing`.
std::string_view field(std::string_view header, std::string_view key, std::string_view opening,
                       std::string_view closing) {
  const std::string prefix = fmt::format("'{}':{}", key, opening);
  const size_t start = header.find(prefix);
  if (start == std::string_view::npos) fail_damaged(key);
  header.remove_prefix(start + prefix.size());
  const size_t end = header.find_first_of(closing);
  if (end == std::string_view::npos) fail_damaged(key);
  return header.substr(0, end);
}

ElementType parse_type(std::string_view descr) {
  for (const auto& [type, code] : kTypeCodes) {
    if (descr.find_first_of("<>|=") == 0 && descr.substr(1) == code) return type;
  }
  fail(ErrorCode::kUnsupported, "its dtype is {:?}; expected floats, integers or bool", descr);
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  while (!text.empty()) {
    std::string_view size = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), size.size() + 1));
    if (size.ends_with('L')) size.remove_suffix(1);  // as Python 2 wrote it
    const char* end = std::to_address(size.end());
    const auto parsed = std::from_chars(std::to_address(size.begin()), end, shape.emplace_back());
    if (parsed.ec != std::errc{} || parsed.ptr != end) fail_damaged("shape");
  }
  return shape;
}

void swap_bytes(Array& array) {
  const auto width = static_cast<ptrdiff_t>(element_bytes(array.type));
  for (auto element = array.bytes.begin(); element != array.bytes.end(); element += width) {
    std::reverse(element, element + width);
  }
}

// Reorders elements that were stored with the first axis fastest.
void make_row_major(Array& array) {
  const size_t width = element_bytes(array.type);
  std::string reordered(array.bytes.size(), '\0');
  for (size_t source = 0; source < array.element_count(); ++source) {
    size_t rest = source;
    size_t target = 0;
    for (const size_t size : array.shape) {
      target = target * size + rest % size;
      rest /= size;
    }
    std::copy_n(&array.bytes[source * width], width, &reordered[target * width]);
  }
  array.bytes = std::move(reordered);
}

}  // namespace

Array read_npy(std::istream& stream) {
  const std::string header = read_header(stream);
  if (header.contains("'descr':[")) {
    fail(ErrorCode::kUnsupported, "it holds records; expected floats, integers or bool");
  }
  const std::string_view descr = field(header, "descr", "'", "'");
  const std::string_view fortran_order = field(header, "fortran_order", "", ",}");
  if (fortran_order != "True" && fortran_order != "False") fail_damaged("fortran_order");

  Array array{.type = parse_type(descr), .shape = parse_shape(field(header, "shape", "(", ")"))};
  array.bytes = read_exactly(stream, array_bytes(array.type, array.shape), "data");
  if (descr.starts_with('>')) swap_bytes(array);
  if (fortran_order == "True") make_row_major(array);
  return array;
}

void write_npy(std::ostream& stream, const Array& array) {
  const auto* entry = std::ranges::find(kTypeCodes, array.type, &TypeCode::first);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  element_bytes(array.type) == 1 ? '|' : '<', entry->second,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64, after the magic, version, length, header and a newline.
  const size_t other_bytes = kNpyMagic.size() + 2 + 2 + 1;
  header.resize(round_up(header.size() + other_bytes, 64) - other_bytes, ' ');
  header += '\n';
  stream << kNpyMagic << '\1' << '\0' << static_cast<char>(header.size() & 0xFFU)
         << static_cast<char>(header.size() >> 8U) << header << array.bytes;
}

}  // namespace vulkite::cli
