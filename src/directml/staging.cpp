#include "directml/staging.h"

#include <algorithm>
#include <cstring>

namespace vulkite::directml {
namespace {

constexpr size_t kStagingBytes = size_t{8} << 20U;

}  // namespace

void Staging::upload(std::span<const std::byte> source, ID3D12Resource* destination) {
  const std::scoped_lock lock(mutex_);
  if (!upload_.buffer) upload_ = create_resource(device_, Heap::kUpload, kStagingBytes);
  for (size_t done = 0; done < source.size(); done += kStagingBytes) {
    const size_t size_bytes = std::min(kStagingBytes, source.size() - done);
    std::memcpy(upload_.mapped, &source[done], size_bytes);
    run_copy({upload_.buffer.Get()}, {destination, done}, size_bytes);
  }
}

void Staging::download(ID3D12Resource* source, std::span<std::byte> destination) {
  const std::scoped_lock lock(mutex_);
  if (!readback_.buffer) readback_ = create_resource(device_, Heap::kReadback, kStagingBytes);
  for (size_t done = 0; done < destination.size(); done += kStagingBytes) {
    const size_t size_bytes = std::min(kStagingBytes, destination.size() - done);
    run_copy({source, done}, {readback_.buffer.Get()}, size_bytes);
    // Mapping each time lets the driver drop what the host's cache holds of the last copy.
    const D3D12_RANGE read{0, size_bytes};
    const D3D12_RANGE written{};
    void* bytes = nullptr;
    device_.check(readback_.buffer->Map(0, &read, &bytes), "cannot map a buffer");
    std::memcpy(&destination[done], bytes, size_bytes);
    readback_.buffer->Unmap(0, &written);
  }
}

void Staging::copy(ID3D12Resource* source, ID3D12Resource* destination, size_t size_bytes) {
  const std::scoped_lock lock(mutex_);
  run_copy({source}, {destination}, size_bytes);
}

// It needs no barrier. A queue finishes one submission before the next, and between the two every
// buffer returns to the common state, from which a copy promotes it.
void Staging::run_copy(Place source, Place destination, size_t size_bytes) {
  constexpr std::string_view kFailed = "cannot record a copy";
  if (commands_) {
    device_.check(allocator_->Reset(), kFailed);
    device_.check(commands_->Reset(allocator_.Get(), nullptr), kFailed);
  } else {
    const auto type = returned(device_.queue(), &ID3D12CommandQueue::GetDesc).Type;
    device_.check(device_.d3d12()->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator_)),
                  kFailed);
    device_.check(device_.d3d12()->CreateCommandList(0, type, allocator_.Get(), nullptr,
                                                     IID_PPV_ARGS(&commands_)),
                  kFailed);
  }
  commands_->CopyBufferRegion(destination.buffer, destination.offset_bytes, source.buffer,
                              source.offset_bytes, size_bytes);
  device_.check(commands_->Close(), kFailed);
  ID3D12CommandList* const list = commands_.Get();
  device_.queue()->ExecuteCommandLists(1, &list);
  device_.wait(device_.mark(), kNever);
}

}  // namespace vulkite::directml
