#include "cli/model.h"

#include <stdexcept>

#include "cli/assignment.h"

namespace vulkite::cli {

void check(vulkite_error* error) {
  if (error == nullptr) return;
  const Owned<vulkite_error, vulkite_error_release> owned(error);
  throw std::runtime_error(vulkite_error_message(error));
}

// It delegates so that the destructor runs if the body throws.
Tensors::Tensors(const std::vector<Array>& arrays, const vulkite_device* device)
    : Tensors(arrays.size()) {
  for (size_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    check(vulkite_tensor_create(device, static_cast<vulkite_element_type>(array.type),
                                array.shape.data(), array.shape.size(), &handles_[index]));
    check(vulkite_tensor_write(handles_[index], array.bytes.data(), array.bytes.size()));
  }
}

Tensors::~Tensors() {
  for (vulkite_tensor* handle : handles_) vulkite_tensor_release(handle);
}

std::vector<Array> Tensors::read() const {
  std::vector<Array> arrays;
  for (const vulkite_tensor* handle : handles_) {
    const std::span shape(vulkite_tensor_shape(handle), vulkite_tensor_rank(handle));
    Array& array = arrays.emplace_back(Array::zeros(
        static_cast<ElementType>(vulkite_tensor_type(handle)), {shape.begin(), shape.end()}));
    check(vulkite_tensor_read(handle, array.bytes.data(), array.bytes.size()));
  }
  return arrays;
}

ValueInfo::ValueInfo(const vulkite_value_info* info)
    : name(vulkite_value_info_name(info)),
      type(static_cast<ElementType>(vulkite_value_info_type(info))) {
  const int64_t rank = vulkite_value_info_rank(info);
  if (rank < 0) return;
  shape.emplace();
  for (int64_t axis = 0; axis < rank; ++axis) {
    shape->push_back(vulkite_value_info_size(info, axis));
    const std::string size_name = vulkite_value_info_size_name(info, axis);
    size_names.push_back(size_name.empty() ? fmt::format("{}:{}", name, axis) : size_name);
  }
}

Model::Model(const ModelOptions& options) {
  vulkite_session_options* settings = nullptr;
  check(vulkite_session_options_create(&settings));
  const Owned<vulkite_session_options, vulkite_session_options_release> owned(settings);
  check(vulkite_session_options_set_device(settings, options.device.c_str()));
  for (const std::string& option : options.provider_options) {
    const auto [key, value] = split_assignment("--provider-option", option);
    check(vulkite_session_options_set_provider_option(settings, key.c_str(), value.c_str()));
  }
  vulkite_session* session = nullptr;
  check(vulkite_session_open(options.path.c_str(), settings, &session));
  session_.reset(session);
}

std::vector<ValueInfo> Model::inputs() const {
  return collect<ValueInfo>(session(), vulkite_session_input_count, vulkite_session_input);
}

std::vector<ValueInfo> Model::outputs() const {
  return collect<ValueInfo>(session(), vulkite_session_output_count, vulkite_session_output);
}

void Model::run(const Tensors& inputs, Tensors& outputs) const {
  check(vulkite_session_run(session(), inputs.handles_.data(), inputs.handles_.size(),
                            outputs.handles_.data(), outputs.handles_.size()));
}

}  // namespace vulkite::cli
