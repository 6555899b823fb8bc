#include "plan/executable.h"

#include <list>
#include <mutex>

#include "base/error.h"
#include "plan/plan.h"
#include "vulkan/device.h"

namespace vulkite {
namespace {

// A plan holds only commands and descriptors: the weights and the arena are shared.
constexpr size_t kMaxPlans = 64;

Abilities usable_abilities(const Device& device, const EngineOptions& options) {
  Abilities abilities = device.abilities();
  if (!options.cooperative_matrix) abilities.matrix.reset();
  if (!options.profile_file.empty() && !abilities.timestamps) {
    fail(ErrorCode::kUnsupported, "profile_file needs timestamps, which {} lacks",
         device.adapter().name);
  }
  return abilities;
}

}  // namespace

class Executable::State {
 public:
  State(std::shared_ptr<Device> device, std::shared_ptr<Arena> arena, const OnnxGraph& graph,
        EngineOptions options)
      : device_(std::move(device)),
        arena_(std::move(arena)),
        options_(std::move(options)),
        model_(device_, usable_abilities(*device_, options_), graph) {}

  void run(std::span<const DeviceTensor> inputs, const OutputAllocator& allocate_output) {
    const std::scoped_lock lock(mutex_);
    Plan& plan = find_plan(inputs);
    const std::scoped_lock turn(arena_->mutex);
    std::unique_ptr<Buffer>& arena = arena_->buffer;
    if (!arena || arena->size_bytes() < plan.arena_bytes()) {
      arena.reset();  // first, so that both are never held
      arena = std::make_unique<Buffer>(device_, plan.arena_bytes());
    }
    plan.run(*arena, inputs, allocate_output);
  }

 private:
  // For each input: its rank, its sizes and, if it is of integers, its elements.
  using Key = std::vector<int64_t>;

  // How many of an input's elements are part of the key.
  size_t host_elements(size_t index, const DeviceTensor& input) const {
    const auto& elements = model_.graph().inputs()[index]->fact.elements;
    return elements && std::cmp_equal(elements->size(), element_count(input.shape))
               ? elements->size()
               : 0;
  }

  void make_key(std::span<const DeviceTensor> inputs) {
    key_.clear();
    for (size_t index = 0; index < inputs.size(); ++index) {
      const DeviceTensor& input = inputs[index];
      key_.push_back(std::ssize(input.shape));
      key_.insert(key_.end(), input.shape.begin(), input.shape.end());
      const size_t count = host_elements(index, input);
      if (count == 0) continue;
      key_.resize(key_.size() + count);
      input.place.buffer->download(input.place.offset_bytes,
                                   std::as_writable_bytes(std::span(key_).last(count)));
    }
  }

  std::vector<Fact> facts_from_key(std::span<const DeviceTensor> inputs) const {
    std::vector<Fact> facts;
    auto next = key_.begin();
    for (size_t index = 0; index < inputs.size(); ++index) {
      const auto& shape = inputs[index].shape;
      Fact& fact = facts.emplace_back(Fact{.shape = {shape.begin(), shape.end()}});
      const auto elements = next + 1 + std::ssize(shape);
      next = elements + static_cast<ptrdiff_t>(host_elements(index, inputs[index]));
      if (model_.graph().inputs()[index]->fact.elements) fact.elements.emplace(elements, next);
    }
    return facts;
  }

  Plan& find_plan(std::span<const DeviceTensor> inputs) {
    make_key(inputs);
    const auto found = std::ranges::find(plans_, key_, &Entry::key);
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      plans_.push_front(
          {key_, std::make_unique<Plan>(device_, model_, facts_from_key(inputs), options_)});
      if (plans_.size() > kMaxPlans) plans_.pop_back();
    }
    return *plans_.front().plan;
  }

  struct Entry {
    Key key;
    std::unique_ptr<Plan> plan;
  };

  std::shared_ptr<Device> device_;
  std::shared_ptr<Arena> arena_;
  EngineOptions options_;
  Model model_;
  std::mutex mutex_;
  std::list<Entry> plans_;  // the most recently used first
  Key key_;                 // kept so that a run allocates nothing
};

Executable::Executable(std::shared_ptr<Device> device, std::shared_ptr<Arena> arena,
                       const OnnxGraph& graph, EngineOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(arena), graph,
                                     std::move(options))) {}

Executable::~Executable() = default;

void Executable::run(std::span<const DeviceTensor> inputs, const OutputAllocator& allocate_output) {
  state_->run(inputs, allocate_output);
}

}  // namespace vulkite
