#include "provider/data_transfer.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/error.h"
#include "provider/address_space.h"
#include "provider/allocator.h"
#include "provider/queued_run.h"

namespace vulkite::provider {
namespace {

constexpr uint64_t kRelayBytes = uint64_t{16} << 20U;

bool is_ours(const Runtime& ort, const OrtMemoryDevice* memory) {
  return ort.ep().MemoryDevice_GetVendorId(memory) == vendor_id();
}

bool is_host(const Runtime& ort, const OrtMemoryDevice* memory) {
  return ort.ep().MemoryDevice_GetDeviceType(memory) == OrtMemoryInfoDeviceType_CPU ||
         ort.ep().MemoryDevice_GetMemoryType(memory) == OrtDeviceMemoryType_HOST_ACCESSIBLE;
}

class DataTransfer : public OrtDataTransferImpl {
 public:
  explicit DataTransfer(const Runtime& runtime) : OrtDataTransferImpl{}, ort_(runtime) {
    ort_version_supported = kApiVersion;
    Release = [](OrtDataTransferImpl* self) noexcept { delete static_cast<DataTransfer*>(self); };
    CanCopy = [](const OrtDataTransferImpl* self, const OrtMemoryDevice* source,
                 const OrtMemoryDevice* destination) noexcept {
      const Runtime& ort = static_cast<const DataTransfer*>(self)->ort_;
      if (is_ours(ort, source)) return is_ours(ort, destination) || is_host(ort, destination);
      return is_host(ort, source) && is_ours(ort, destination);
    };
    CopyTensors = [](OrtDataTransferImpl* self, const OrtValue** sources, OrtValue** destinations,
                     OrtSyncStream** /*streams*/, size_t count) noexcept {
      const Runtime& ort = static_cast<DataTransfer*>(self)->ort_;
      return ort.guard([&] {
        for (size_t index = 0; index < count; ++index) {
          copy_tensor(ort, sources[index], destinations[index]);
        }
      });
    };
  }

 private:
  Runtime ort_;
};

}  // namespace

void copy_tensor(const Runtime& ort, const OrtValue* source, OrtValue* destination) {
  const auto size_bytes = ort.get<size_t>(ort->GetTensorSizeInBytes, source);
  const auto room_bytes = ort.get<size_t>(ort->GetTensorSizeInBytes, destination);
  if (size_bytes != room_bytes) {
    fail(ErrorCode::kInvalidArgument, "cannot copy a tensor of {} bytes to one of {} bytes",
         size_bytes, room_bytes);
  }
  finish_queued_partition();
  if (size_bytes == 0) return;

  if (is_host(ort, ort.ep().Value_GetMemoryDevice(destination))) {
    auto* bytes = ort.get<void*>(ort->GetTensorMutableData, destination);
    const auto [buffer, offset_bytes] = locate(ort, source).place;
    buffer->download(offset_bytes, {static_cast<std::byte*>(bytes), size_bytes});
  } else {
    copy_to_buffer(ort, source, locate(ort, destination).place);
  }
}

void copy_to_buffer(const Runtime& ort, const OrtValue* source, BufferPlace destination) {
  const auto size_bytes = ort.get<size_t>(ort->GetTensorSizeInBytes, source);
  if (is_host(ort, ort.ep().Value_GetMemoryDevice(source))) {
    const auto* bytes = ort.get<const void*>(ort->GetTensorData, source);
    destination.buffer->upload(destination.offset_bytes,
                               {static_cast<const std::byte*>(bytes), size_bytes});
  } else {
    copy_between_buffers(locate(ort, source).place, destination, size_bytes);
  }
}

void copy_between_buffers(BufferPlace source, BufferPlace destination, uint64_t size_bytes) {
  const auto [low, high] = std::minmax(source.offset_bytes, destination.offset_bytes);
  if (source.buffer == destination.buffer && high - low < size_bytes) {
    if (low == high) return;
    fail(ErrorCode::kInvalidArgument, "cannot copy between tensors that overlap");
  }
  if (&source.buffer->device() == &destination.buffer->device()) {
    copy_on_device(source, destination, size_bytes);
    return;
  }
  std::vector<std::byte> relay(std::min(size_bytes, kRelayBytes));
  for (uint64_t done = 0; done < size_bytes; done += kRelayBytes) {
    const auto piece = std::span(relay).first(std::min(size_bytes - done, kRelayBytes));
    source.buffer->download(source.offset_bytes + done, piece);
    destination.buffer->upload(destination.offset_bytes + done, piece);
  }
}

OrtDataTransferImpl* make_data_transfer(const Runtime& ort) { return new DataTransfer(ort); }

}  // namespace vulkite::provider
