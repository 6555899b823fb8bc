#include "vulkan/queue.h"

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/error.h"
#include "base/whole_number.h"
#include "vulkan/allocation.h"

namespace vulkite {
namespace {

// Waking from a blocking wait costs about 30 us (H100, driver 580): under 3% of any longer run.
constexpr std::chrono::microseconds kSpinTime{1500};

// Systems reset a hung GPU within seconds, but not all do. A software device compiles as it runs.
int64_t read_hang_seconds(AdapterKind kind) {
  const std::string text = environment_variable("VULKITE_HANG_SECONDS");
  if (text.empty()) return kind == AdapterKind::kSoftware ? 1200 : 60;
  const std::optional<uint64_t> seconds = parse_whole_number(text);
  if (!seconds || *seconds == 0 || *seconds > INT32_MAX) {
    fail(ErrorCode::kInvalidArgument,
         "VULKITE_HANG_SECONDS is '{}'; expected a whole number from 1", text);
  }
  return static_cast<int64_t>(*seconds);
}

uint64_t nanoseconds_until(Deadline deadline) {
  if (deadline == kNever) return UINT64_MAX;
  const Deadline now = Clock::now();
  return std::chrono::nanoseconds(std::max(deadline, now) - now).count();
}

std::vector<const Handover*> handovers_of(std::span<const BufferPlace> places) {
  std::vector<const Handover*> handovers;
  for (const BufferPlace& place : places) {
    if (place.buffer == nullptr) continue;
    const Handover* handover = place.buffer->allocation().handover.get();
    if (handover != nullptr && !std::ranges::contains(handovers, handover)) {
      handovers.push_back(handover);
    }
  }
  return handovers;
}

}  // namespace

Owned<VkSemaphore> create_timeline_semaphore(const Device::Context& context) {
  const vk::SemaphoreTypeCreateInfo type{.semaphoreType = vk::SemaphoreType::eTimeline};
  return context.create(
      "vkCreateSemaphore", context.vk.vkCreateSemaphore, context.vk.vkDestroySemaphore,
      VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type});
}

Queue::Queue(const Device::Context& context)
    : context_(context),
      hang_seconds_(read_hang_seconds(context.adapter.kind)),
      timeline_(create_timeline_semaphore(context)) {
  context.vk.vkGetDeviceQueue(context.device.get(), context.physical.queue_family, 0, &queue_);
}

Queue::~Queue() {
  try {
    wait(submitted_, kNever);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is lost, or abandoned
  }
}

void Queue::submit(std::span<const VkCommandBuffer> parts, std::span<const BufferPlace> shared,
                   Ticket& ticket) {
  const std::vector<const Handover*> handovers = handovers_of(shared);
  const std::scoped_lock lock(submit_mutex_);
  for (const VkCommandBuffer& part : parts) {
    std::span commands(&part, 1);
    std::vector<VkCommandBuffer> wrapped;
    if (!handovers.empty()) {
      for (const Handover* handover : handovers) wrapped.push_back(handover->acquire);
      wrapped.push_back(part);
      for (const Handover* handover : handovers) wrapped.push_back(handover->release);
      commands = wrapped;
    }
    submit_locked(commands, {}, {});
    ticket = submitted_;
    for (const BufferPlace& place : shared) {
      if (place.buffer != nullptr) place.buffer->allocation().last_use = ticket;
    }
  }
}

void Queue::submit_wait(Point point) {
  const std::scoped_lock lock(submit_mutex_);
  submit_locked({}, point, {});
  waits_for_app_ = submitted_.load();
}

Ticket Queue::submit_signal(Point point) {
  const std::scoped_lock lock(submit_mutex_);
  submit_locked({}, {}, point);
  return submitted_;
}

void Queue::submit_locked(std::span<const VkCommandBuffer> commands, Point wait, Point signal) {
  require_alive();
  const std::array semaphores{timeline_.get(), signal.semaphore};
  const std::array values{submitted_ + 1, signal.value};
  const uint32_t waits = wait.semaphore != VK_NULL_HANDLE ? 1 : 0;
  const uint32_t signals = signal.semaphore != VK_NULL_HANDLE ? 2 : 1;
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const vk::TimelineSemaphoreSubmitInfo timeline{.waitSemaphoreValueCount = waits,
                                                 .pWaitSemaphoreValues = &wait.value,
                                                 .signalSemaphoreValueCount = signals,
                                                 .pSignalSemaphoreValues = values.data()};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &timeline,
                          .waitSemaphoreCount = waits,
                          .pWaitSemaphores = &wait.semaphore,
                          .pWaitDstStageMask = &stages,
                          .commandBufferCount = static_cast<uint32_t>(commands.size()),
                          .pCommandBuffers = commands.data(),
                          .signalSemaphoreCount = signals,
                          .pSignalSemaphores = semaphores.data()};
  check_alive(context_.vk.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
  ++submitted_;
}

bool Queue::wait(Ticket ticket, Deadline deadline) {
  if (done_ >= ticket) return true;
  require_alive();
  // A software device needs the core that we would spin on.
  if (context_.adapter.kind != AdapterKind::kSoftware) {
    const Deadline spin_end = std::min(deadline, Clock::now() + kSpinTime);
    while (Clock::now() < spin_end) {
      if (poll(ticket)) return true;
    }
  }
  if (deadline == kAtOnce) return poll(ticket);
  // Seconds are counted and not read from a clock, which runs on while a process is suspended.
  for (int64_t idle_seconds = 1;; ++idle_seconds) {
    const Ticket before = done_;
    block({timeline_.get(), ticket}, std::min(deadline, Clock::now() + std::chrono::seconds(1)));
    if (poll(ticket)) return true;
    if (Clock::now() >= deadline) return false;
    if (done_ > before || done_ < waits_for_app_) idle_seconds = 0;
    if (idle_seconds >= hang_seconds_) context_.abandoned = lost_ = true;
    require_alive();
  }
}

bool Queue::block(Point point, Deadline deadline) {
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &point.semaphore,
                                 .pValues = &point.value};
  const VkResult result =
      context_.vk.vkWaitSemaphores(context_.device.get(), &info, nanoseconds_until(deadline));
  check_alive(result, "vkWaitSemaphores");
  return result != VK_TIMEOUT;
}

bool Queue::poll(Ticket ticket) {
  Ticket reached = 0;
  check_alive(
      context_.vk.vkGetSemaphoreCounterValue(context_.device.get(), timeline_.get(), &reached),
      "vkGetSemaphoreCounterValue");
  // Where the system signals everything as it resets a GPU, the count jumps to its greatest value.
  if (reached == UINT64_MAX) check_alive(VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValue");
  if (reached > done_) note_done(reached);
  return reached >= ticket;
}

void Queue::note_done(Ticket ticket) {
  const std::scoped_lock lock(retired_mutex_);
  done_ = std::max<Ticket>(done_, ticket);
  while (!retired_.empty() && retired_.front().first <= done_) retired_.pop_front();
}

void Queue::retire(const std::shared_ptr<void>& object) noexcept {
  try {
    wait(submitted_, kAtOnce);
  } catch (const std::exception&) {
    if (lost_) return;  // it uses nothing any more
  }
  const std::scoped_lock lock(retired_mutex_);
  if (done_ >= submitted_) return;
  try {
    retired_.emplace_back(submitted_, object);
  } catch (const std::bad_alloc&) {
    const std::scoped_lock queue_lock(submit_mutex_);
    context_.vk.vkQueueWaitIdle(queue_);
  }
}

bool Queue::finish_retiring() {
  std::unique_lock lock(retired_mutex_);
  if (retired_.empty()) return false;
  const Ticket last = retired_.back().first;
  lock.unlock();
  return wait(last, kNever);
}

void Queue::require_alive() const {
  if (context_.abandoned) {
    fail(ErrorCode::kDeviceLost,
         "the Vulkan device finished nothing in {} s, and is taken for lost; open a new session",
         hang_seconds_);
  }
  if (lost_) check(VK_ERROR_DEVICE_LOST, "an earlier call");
}

void Queue::check_alive(VkResult result, std::string_view call) {
  if (result == VK_ERROR_DEVICE_LOST) lost_ = true;
  check(result, call);
}

}  // namespace vulkite
