#include "vulkan/buffer.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/parallel.h"
#include "vulkan/queue.h"
#include "vulkan/staging.h"

namespace vulkite {
namespace {

uint64_t next_serial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void require_inside(const Buffer& buffer, uint64_t offset_bytes, uint64_t size_bytes) {
  if (offset_bytes > buffer.size_bytes() || size_bytes > buffer.size_bytes() - offset_bytes) {
    fail(ErrorCode::kInvalidArgument, "a copy of {} bytes at {} leaves a buffer of {} bytes",
         size_bytes, offset_bytes, buffer.size_bytes());
  }
}

template <class Use>
void with_staging(const Device& device, const Use& use) {
  Device::Context& context = device.context();
  const std::scoped_lock lock(context.staging_mutex);
  if (!context.staging) context.staging = std::make_unique<Staging>(context);
  use(*context.staging);
}

// Where these bytes are, if they lie in one of the device's buffers in the host's memory.
std::optional<BufferPlace> find_pinned(const Device& device, std::span<const std::byte> bytes) {
  Device::Context& context = device.context();
  const std::scoped_lock lock(context.pinned_mutex);
  const auto after = context.pinned.upper_bound(bytes.data());
  if (after == context.pinned.begin()) return {};
  const auto [start, buffer] = *std::prev(after);
  const uint64_t offset = std::bit_cast<uintptr_t>(bytes.data()) - std::bit_cast<uintptr_t>(start);
  if (offset + bytes.size() > buffer->size_bytes()) return {};
  return BufferPlace{.buffer = buffer, .offset_bytes = offset};
}

void copy_in_parallel(std::span<const std::byte> source, std::span<std::byte> destination) {
  const size_t threads = copy_threads(source.size());
  const size_t share = round_up(ceil_div(source.size(), threads), kTensorAlignmentBytes);
  run_in_parallel(threads, [&](size_t index) {
    const size_t start = index * share;
    std::memcpy(&destination[start], &source[start], std::min(share, source.size() - start));
  });
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Device> device, uint64_t size_bytes, MemoryKind kind)
    : device_(std::move(device)),
      size_bytes_(round_up(std::max<uint64_t>(size_bytes, 1), kTensorAlignmentBytes)),
      serial_(next_serial()) {
  const Adapter& adapter = device_->adapter();
  const uint64_t limit = std::min(adapter.abilities.max_allocation_bytes, adapter.memory_bytes);
  if (size_bytes > limit) {
    fail(ErrorCode::kOutOfMemory, "a buffer of {} bytes is needed, and {} allows {}", size_bytes,
         adapter.name, limit);
  }
  Device::Context& context = device_->context();
  try {
    allocation_ = std::make_shared<Allocation>(context, size_bytes_, kind);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kOutOfMemory || !context.queue->finish_retiring()) throw;
    allocation_ = std::make_shared<Allocation>(context, size_bytes_, kind);
  }
  if (kind != MemoryKind::kHost) return;
  host_bytes_ = {allocation_->mapped, size_bytes_};
  const std::scoped_lock lock(context.pinned_mutex);
  context.pinned.emplace(host_bytes_.data(), this);
}

Buffer::Buffer(std::shared_ptr<Device> device, const ExternalMemory& memory)
    : device_(std::move(device)),
      size_bytes_(memory.size_bytes),
      serial_(next_serial()),
      allocation_(std::make_shared<Allocation>(device_->context(), memory)) {}

Buffer::~Buffer() {
  Device::Context& context = device_->context();
  if (!host_bytes_.empty()) {
    const std::scoped_lock lock(context.pinned_mutex);
    context.pinned.erase(host_bytes_.data());
  }
  context.queue->retire(allocation_);
}

bool Buffer::is_imported() const { return allocation_->handover != nullptr; }

void Buffer::upload(uint64_t offset_bytes, std::span<const std::byte> source) {
  require_inside(*this, offset_bytes, source.size());
  if (source.empty()) return;
  const BufferPlace place{.buffer = this, .offset_bytes = offset_bytes};
  // The device fetches a large tensor faster than the host can push it.
  const bool large = copy_threads(source.size()) > 1;
  if (const auto pinned = large ? find_pinned(*device_, source) : std::nullopt) {
    copy_on_device(*pinned, place, source.size());
  } else if (allocation_->mapped != nullptr) {
    device_->wait(allocation_->last_use, kNever);
    copy_in_parallel(source, std::span(allocation_->mapped, size_bytes_).subspan(offset_bytes));
  } else {
    with_staging(*device_, [&](Staging& staging) { staging.upload(source, place); });
  }
}

// Mapped device memory is uncached, so the host never reads it directly.
void Buffer::download(uint64_t offset_bytes, std::span<std::byte> destination) {
  require_inside(*this, offset_bytes, destination.size());
  if (destination.empty()) return;
  const BufferPlace place{.buffer = this, .offset_bytes = offset_bytes};
  if (const auto pinned = find_pinned(*device_, destination)) {
    copy_on_device(place, *pinned, destination.size());
  } else {
    with_staging(*device_, [&](Staging& staging) { staging.download(place, destination); });
  }
}

void copy_on_device(BufferPlace source, BufferPlace destination, uint64_t size_bytes) {
  if (size_bytes == 0) return;
  if (source.buffer == destination.buffer && source.offset_bytes == destination.offset_bytes)
    return;
  require_inside(*source.buffer, source.offset_bytes, size_bytes);
  require_inside(*destination.buffer, destination.offset_bytes, size_bytes);
  with_staging(source.buffer->device(),
               [&](Staging& staging) { staging.copy(source, destination, size_bytes); });
}

}  // namespace vulkite
