#include "directml/buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "directml/staging.h"

namespace vulkite::directml {
namespace {

// DirectML reads and writes whole words, and D3D12 has no empty buffer.
size_t padded(size_t size_bytes) { return round_up(std::max<size_t>(size_bytes, 1), 4); }

}  // namespace

Buffer::Buffer(std::shared_ptr<Device> device, size_t size_bytes)
    : device_(std::move(device)),
      resource_(create_resource(
          *device_, device_->abilities().uploads_directly() ? Heap::kCustom : Heap::kDevice,
          padded(size_bytes))) {}

Buffer::Buffer(std::shared_ptr<Device> device, ID3D12Resource* resource, size_t size_bytes)
    : device_(std::move(device)), resource_{resource} {
  device_->require_own(resource, "the resource");
  const D3D12_RESOURCE_DESC description = returned(resource, &ID3D12Resource::GetDesc);
  if (description.Dimension != D3D12_RESOURCE_DIMENSION_BUFFER ||
      (description.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) == 0) {
    fail(ErrorCode::kInvalidArgument, "the resource is not a buffer that allows unordered access");
  }
  if (description.Width < padded(size_bytes)) {
    fail(ErrorCode::kInvalidArgument, "the resource has {} bytes; the tensor needs {}",
         description.Width, padded(size_bytes));
  }
}

Buffer::~Buffer() { device_->release_after(last_use_, std::move(resource_.buffer)); }

void Buffer::use_until(Ticket ticket) const {
  Ticket known = last_use_;
  while (known < ticket && !last_use_.compare_exchange_weak(known, ticket)) {
  }
}

void Buffer::write(std::span<const std::byte> source) {
  if (resource_.mapped == nullptr) {
    device_->staging().upload(source, resource());
    return;
  }
  device_->wait(last_use_, kNever);
  std::memcpy(resource_.mapped, source.data(), source.size());
  MemoryBarrier();  // empties the write-combining buffers, should another thread submit the run
}

// Staged from a custom heap too: the host reads write-combined memory very slowly.
void Buffer::read(std::span<std::byte> destination) const {
  device_->staging().download(resource(), destination);
}

void Buffer::copy_from(const Buffer& source, size_t size_bytes) {
  device_->staging().copy(source.resource(), resource(), size_bytes);
}

}  // namespace vulkite::directml
