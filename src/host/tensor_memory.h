#pragma once
// The kinds of memory that a new tensor can have.

#include "host/tensor.h"

namespace vulkite::host {

std::shared_ptr<Tensor> allocate_tensor(const ListedDevice& device, TensorForm form);

// On the host, where `device` reaches it without staging.
std::shared_ptr<Tensor> allocate_pinned_tensor(const ListedDevice& device, TensorForm form);

}  // namespace vulkite::host
