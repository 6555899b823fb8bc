#include "cli/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <random>
#include <set>

#include "base/error.h"
#include "cli/assignment.h"
#include "cli/files.h"
#include "cli/npy.h"

namespace vulkite::cli {
namespace {

constexpr size_t kMaxImageMebibytes = 512;

using Sizes = std::map<std::string, int64_t>;

std::string size_name(const ValueInfo& input, size_t axis) {
  const std::string& name = input.size_names[axis];
  return name.empty() ? fmt::format("{}:{}", input.name, axis) : name;
}

std::set<std::string> open_size_names(const std::vector<ValueInfo>& inputs) {
  std::set<std::string> names;
  for (const ValueInfo& input : inputs) {
    if (!input.shape) continue;
    const Shape& shape = *input.shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] < 0) names.insert(size_name(input, axis));
    }
  }
  return names;
}

Sizes parse_sizes(const std::vector<ValueInfo>& inputs, const std::vector<std::string>& arguments) {
  const auto known = open_size_names(inputs);
  Sizes sizes;
  for (const std::string& argument : arguments) {
    const auto [name, text] = split_assignment("--dim", argument);
    if (!known.contains(name)) {
      fail(ErrorCode::kInvalidArgument, "--dim names '{}'; the model's open sizes are [{}]", name,
           fmt::join(known, ", "));
    }
    int64_t& size = sizes[name];
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, size);
    if (parsed.ec != std::errc{} || parsed.ptr != end || size < 0) {
      fail(ErrorCode::kInvalidArgument, "--dim {} is '{}'; expected a whole number", name, text);
    }
  }
  return sizes;
}

// The declared shape, with those of its open sizes that are known.
Shape known_shape(const ValueInfo& input, const Sizes& sizes) {
  if (!input.shape) {
    fail(ErrorCode::kInvalidArgument, "input '{}' has no declared shape, so it needs a .npy file",
         input.name);
  }
  Shape shape = *input.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto found = sizes.find(size_name(input, axis));
    if (found != sizes.end()) shape[axis] = found->second;
  }
  return shape;
}

// An array settles the open sizes that it shares with other inputs.
void learn_sizes(const ValueInfo& input, const Shape& shape, Sizes& sizes) {
  if (!input.shape || input.shape->size() != shape.size()) return;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((*input.shape)[axis] < 0) sizes.emplace(size_name(input, axis), shape[axis]);
  }
}

// Both a name and a path may hold '=', so the model's own names decide where to split.
std::pair<std::string, std::string> name_and_file(const std::vector<std::string>& names,
                                                  const std::string& argument) {
  for (size_t end = argument.size(); end-- > 0;) {
    const std::string name = argument.substr(0, end);
    if (argument[end] == '=' && std::ranges::contains(names, name)) {
      return {name, argument.substr(end + 1)};
    }
  }
  const size_t equals = argument.find('=');
  if (equals != std::string::npos && !std::filesystem::exists(argument)) {
    fail(ErrorCode::kInvalidArgument, "the model has no input '{}'; its inputs are [{}]",
         argument.substr(0, equals), fmt::join(names, ", "));
  }
  if (names.size() != 1) {
    fail(ErrorCode::kInvalidArgument, "--input is '{}'; expected NAME=FILE with a name from [{}]",
         argument, fmt::join(names, ", "));
  }
  return {names.front(), argument};
}

std::map<std::string, std::string> files_by_input(const std::vector<ValueInfo>& inputs,
                                                  const std::vector<std::string>& arguments) {
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &ValueInfo::name);
  std::map<std::string, std::string> files;
  for (const std::string& argument : arguments) {
    const auto [entry, is_new] = files.insert(name_and_file(names, argument));
    if (!is_new) fail(ErrorCode::kInvalidArgument, "input '{}' is given twice", entry->first);
  }
  return files;
}

// The first byte tells the formats apart; the file's name may not.
Array read_input(const Session& model, size_t index, const std::string& path, const Sizes& sizes,
                 ImageOptions options) {
  const ValueInfo input = model.inputs()[index];
  try {
    std::ifstream file = open_file(path);
    const int first = file.peek();
    if (first == std::char_traits<char>::to_int_type(kNpyMagic.front())) return read_npy(file);
    if (first != 0xFF && first != 0x89) {
      fail(ErrorCode::kInvalidArgument, "it is not a .npy, JPEG or PNG file");
    }
    const std::string image = read_rest(file, kMaxImageMebibytes);  // it may be a pipe
    options.input = index;
    options.shape = known_shape(input, sizes);
    return to_array(model.read_image_memory(image.data(), image.size(), options));
  } catch (const std::runtime_error& error) {
    fail(ErrorCode::kInvalidArgument, "input '{}' from '{}': {}", input.name, path, error.what());
  }
}

// Floats are uniform in [-1, 1). The rest are 0 or 1, which suit indices and masks alike.
Array random_input(const ValueInfo& input, const Sizes& sizes) {
  Shape shape = known_shape(input, sizes);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] >= 0) continue;
    if (axis > 0) {
      fail(ErrorCode::kInvalidArgument, "input '{}' leaves axis {} open; set it with --dim {}=SIZE",
           input.name, axis, size_name(input, axis));
    }
    shape[axis] = 1;
  }
  Array array = Array::zeros(static_cast<ElementType>(input.type), shape);
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike
  std::uniform_real_distribution<float> uniform(-1, 1);
  const size_t width = element_bytes(array.type);
  for (size_t index = 0; index < array.element_count(); ++index) {
    if (is_real(array.type)) {
      array.set(index, uniform(generator));
    } else {
      array.bytes[index * width] = static_cast<char>(generator() % 2);
    }
  }
  return array;
}

}  // namespace

std::vector<Array> make_inputs(const Session& model, const InputOptions& options,
                               MissingInput missing) {
  const std::vector<ValueInfo> declared = model.inputs();
  const auto files = files_by_input(declared, options.files);
  Sizes sizes = parse_sizes(declared, options.sizes);
  std::vector<Array> arrays(declared.size());
  for (size_t index = 0; index < declared.size(); ++index) {
    const ValueInfo& input = declared[index];
    if (element_bytes(static_cast<ElementType>(input.type)) == 0) {
      fail(ErrorCode::kUnsupported, "input '{}' is not a tensor of NumPy's numbers", input.name);
    }
    if (files.contains(input.name)) {
      arrays[index] = read_input(model, index, files.at(input.name), sizes, options.image);
      learn_sizes(input, arrays[index].shape, sizes);
    } else if (missing == MissingInput::kRefuse) {
      fail(ErrorCode::kInvalidArgument, "input '{0}' is missing; give it with --input {0}=FILE",
           input.name);
    }
  }
  for (size_t index = 0; index < declared.size(); ++index) {
    if (!files.contains(declared[index].name)) arrays[index] = random_input(declared[index], sizes);
  }
  return arrays;
}

}  // namespace vulkite::cli
