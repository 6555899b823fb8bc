#pragma once

#include <cstdint>

#include "provider/runtime.h"
#include "vulkan/buffer.h"

namespace vulkite::provider {

// At least one of the two is on a device of ours.
void copy_tensor(const Runtime& ort, const OrtValue* source, OrtValue* destination);

// The source is not empty, and may be on the host.
void copy_to_buffer(const Runtime& ort, const OrtValue* source, BufferPlace destination);

// Goes through the host if the two places are on different devices.
void copy_between_buffers(BufferPlace source, BufferPlace destination, uint64_t size_bytes);

// Copies tensors to, from and between our devices. ONNX Runtime releases it.
OrtDataTransferImpl* make_data_transfer(const Runtime& ort);

}  // namespace vulkite::provider
