#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

// An app's side of an import: a Vulkan instance and device of its own, which export an allocation
// and a timeline semaphore.
class SharingApp {
 public:
  static constexpr size_t kFloats = 1024;
  static constexpr uint64_t kBytes = kFloats * sizeof(float);

  SharingApp();
  ~SharingApp();

  int memory_descriptor() const;
  int semaphore_descriptor() const;

  void write(std::span<const float> values);
  std::vector<float> read();
  void signal(uint64_t value);
  // False if it is not reached within the time.
  bool wait(uint64_t value, int milliseconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};
