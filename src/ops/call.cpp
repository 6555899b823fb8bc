#include "ops/call.h"

#include <fmt/ranges.h>

namespace vulkite {

Sizes read_list(const OnnxNode& node, const std::string& name, size_t count, int64_t otherwise) {
  Sizes values = node.attribute(name, Sizes{});
  if (values.empty()) values.assign(count, otherwise);
  require(values.size() == count, "{} has {} entries, not {}", name, values.size(), count);
  return values;
}

const Array& Call::operator[](size_t index) const {
  require(has(index), "its input {} is missing", index);
  return inputs[index];
}

Array Call::scalar(size_t index) const {
  require((*this)[index].count() == 1, "'{}' is not a scalar", node.inputs[index].name);
  return reshape(inputs[index], {});
}

Sizes Call::integers(size_t index) const { return read((*this)[index]); }

int64_t Call::integer(size_t index) const {
  const int64_t element = read(scalar(index))[0];
  if (!is_float(inputs[index].type)) return element;
  require(std::abs(to_real(element)) < 0x1p62F, "'{}' is not a size", node.inputs[index].name);
  return static_cast<int64_t>(to_real(element));
}

std::vector<float> Call::reals(size_t index) const {
  if (!has(index)) return {};
  std::vector<float> values(inputs[index].count());
  std::ranges::transform(read(inputs[index]), values.begin(), to_real);
  return values;
}

std::optional<Sizes> Call::list(const std::string& attribute, size_t index) const {
  if (has(index)) return integers(index);
  if (!node.attributes.contains(attribute)) return {};
  return node.attribute(attribute, Sizes{});
}

int64_t Call::integer(const std::string& attribute, int64_t otherwise) const {
  return node.attribute(attribute, otherwise);
}

float Call::real(const std::string& attribute, float otherwise) const {
  return node.attribute(attribute, otherwise);
}

bool Call::flag(const std::string& attribute, bool otherwise) const {
  return integer(attribute, otherwise ? 1 : 0) != 0;
}

std::string Call::choice(const std::string& attribute,
                         std::initializer_list<std::string_view> allowed) const {
  std::string value = node.attribute(attribute, std::string(*allowed.begin()));
  require(std::ranges::contains(allowed, value), "its {} is '{}', not one of {}", attribute, value,
          fmt::join(std::span(allowed), ", "));
  return value;
}

}  // namespace vulkite
