#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <span>

#include "vulkan/context.h"

namespace vulkite {

// The device's one queue. Its work runs in the order of submission. Thread-safe.
class Queue {
 public:
  explicit Queue(const Device::Context& context);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // Each part is submitted on its own, which is the unit that a watchdog times. `shared` are the
  // buffers in them that the host or another device may use too; null ones are ignored. `ticket`
  // is that of the last part submitted, also after a throw.
  void submit(std::span<const VkCommandBuffer> parts, std::span<const BufferPlace> shared,
              Ticket& ticket);

  // A value of a timeline semaphore.
  struct Point {
    VkSemaphore semaphore = VK_NULL_HANDLE;
    uint64_t value = 0;
  };

  // Later work starts only when the point is reached.
  void submit_wait(Point point);
  // The point is reached when all earlier work is done.
  Ticket submit_signal(Point point);

  // Both return false if the deadline comes first. The first gives up on a device that hangs.
  bool wait(Ticket ticket, Deadline deadline);
  bool block(Point point, Deadline deadline);

  // Keeps `object` until the work submitted so far is done.
  void retire(const std::shared_ptr<void>& object) noexcept;
  // Waits until all that is retired has been destroyed. False if there was none.
  bool finish_retiring();

  bool lost() const { return lost_; }
  // As check(), and remembers a loss.
  void check_alive(VkResult result, std::string_view call);

 private:
  void submit_locked(std::span<const VkCommandBuffer> commands, Point wait, Point signal);
  bool poll(Ticket ticket);
  void note_done(Ticket ticket);
  void require_alive() const;

  const Device::Context& context_;
  int64_t hang_seconds_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkSemaphore> timeline_;  // counts the submissions that are done
  std::atomic<Ticket> done_ = 0;
  std::atomic<bool> lost_ = false;
  std::mutex submit_mutex_;
  std::atomic<Ticket> submitted_ = 0;
  std::atomic<Ticket> waits_for_app_ = 0;  // the last submission that may rightly take for ever
  std::mutex retired_mutex_;
  std::deque<std::pair<Ticket, std::shared_ptr<void>>> retired_;
};

Owned<VkSemaphore> create_timeline_semaphore(const Device::Context& context);

}  // namespace vulkite
