#pragma once

#include <memory>

#include "directml/buffer.h"
#include "host/tensor.h"

namespace vulkite::host {

// `owner` is what the buffer's resource is on loan from, if anything.
std::shared_ptr<Tensor> tensor_in(std::unique_ptr<directml::Buffer> buffer, ListedDevice device,
                                  TensorForm form, std::shared_ptr<const void> owner = nullptr);

// Null unless `tensor` is one of those.
const directml::Buffer* buffer_of(const Tensor* tensor);

}  // namespace vulkite::host
