#include "host/turns.h"

#include <mutex>
#include <utility>

namespace vulkite::host {

void Predecessors::wait_until_issued() const {
  for (const auto& run : others) run->wait_until_issued();
  for (const auto& run : producers) run->wait_until_issued();
}

Predecessors book_turn(const Inputs& read, const Outputs& written,
                       const std::shared_ptr<Outcome>& run) {
  static std::mutex mutex;  // one for all tensors, so that all agree on the order
  const std::scoped_lock lock(mutex);
  Predecessors before;
  for (const auto& tensor : read) {
    auto& [writer, readers] = tensor->uses();
    if (writer) before.producers.push_back(writer);
    while (!readers.empty() && readers.front()->is_issued()) readers.pop_front();
    if (run) readers.push_back(run);
  }
  for (const auto& tensor : written) {
    if (!tensor) continue;
    const auto [writer, readers] = std::exchange(tensor->uses(), {.writer = run});
    if (writer) before.others.push_back(writer);
    before.others.insert(before.others.end(), readers.begin(), readers.end());
  }
  return before;
}

void wait_for_turn(const Inputs& read, const Outputs& written) {
  const Predecessors before = book_turn(read, written, nullptr);
  before.wait_until_issued();
  for (const auto& run : before.producers) run->wait(kNever);
}

void write_in_turn(const std::shared_ptr<Tensor>& tensor, std::span<const std::byte> source) {
  tensor->require_size(source.size());
  wait_for_turn({}, {tensor});
  tensor->write(source);
}

void read_in_turn(const std::shared_ptr<const Tensor>& tensor, std::span<std::byte> destination) {
  tensor->require_size(destination.size());
  wait_for_turn({tensor}, {});
  tensor->read(destination);
}

}  // namespace vulkite::host
