#pragma once

#include <cstdint>
#include <memory>

#include "base/deadline.h"
#include "vulkan/adapter.h"

namespace vulkite {

class Instance;

// Stands for the work that a device had been given up to some moment. 0 is none.
using Ticket = uint64_t;

// An open device with one compute queue; Instance::open makes it. Thread-safe.
class Device {
 public:
  Device(const Instance& instance, Adapter adapter);
  ~Device();

  const Adapter& adapter() const { return adapter_; }
  const Abilities& abilities() const { return adapter_.abilities; }
  bool lost() const;

  // False if the deadline comes before the work is done.
  bool wait(Ticket ticket, Deadline deadline) const;

  // All the memory that this process has taken from the device's driver for buffers.
  uint64_t held_bytes() const;

  // Vulkan's own types stay inside this folder.
  struct Context;
  Context& context() const { return *context_; }

 private:
  Adapter adapter_;
  std::unique_ptr<Context> context_;
};

}  // namespace vulkite
