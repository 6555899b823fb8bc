#include "plan/executable.h"

#include <list>
#include <mutex>

#include "base/error.h"
#include "plan/plan.h"
#include "plan/probe.h"
#include "plan/seeds.h"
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
        model_(device_, usable_abilities(*device_, options_), graph) {
    const size_t seed_count = model_.graph().inputs().size() - graph.inputs.size();
    if (seed_count > 0) seeds_ = std::make_unique<Seeds>(device_, seed_count);
  }

  PendingRun run(std::span<const DeviceTensor> inputs, const OutputAllocator& allocate_output,
                 DispatchTimes* times) {
    const std::scoped_lock lock(mutex_);
    times_ = times;
    start_run(inputs);
    Entry* entry = find_entry();
    for (; entry != nullptr && entry->question; entry = find_entry()) {
      answer(*entry->question, entry->plan.get());
    }
    return execute(entry != nullptr ? *entry->plan : make_plan(inputs), allocate_output);
  }

 private:
  // Each input's rank and sizes, and then the answers so far.
  using Key = std::vector<int64_t>;

  // A tensor whose elements set a shape, so that they choose among plans.
  struct Question {
    ElementType type;
    uint64_t size_bytes;
    size_t place;  // among places_
  };

  // What to do at a key. With a question: run the plan if there is one, answer, and look again.
  struct Entry {
    Key key;
    std::optional<Question> question;
    std::unique_ptr<Plan> plan;
  };

  void start_run(std::span<const DeviceTensor> inputs) {
    key_.clear();
    places_.clear();
    for (const DeviceTensor& input : inputs) {
      key_.push_back(std::ssize(input.shape));
      key_.insert(key_.end(), input.shape.begin(), input.shape.end());
      places_.push_back(input.place);
    }
    if (seeds_) seeds_->draw(places_);
    shapes_end_ = key_.size();
  }

  Entry* find_entry() {
    const auto found = std::ranges::find(entries_, key_, &Entry::key);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &*found;
  }

  Plan* remember(std::optional<Question> question, std::unique_ptr<Plan> plan) {
    entries_.push_front({key_, question, std::move(plan)});
    if (entries_.size() > kMaxPlans) entries_.pop_back();
    return entries_.front().plan.get();
  }

  void reserve(std::unique_ptr<Buffer>& buffer, uint64_t size_bytes) {
    if (buffer && buffer->size_bytes() >= size_bytes) return;
    buffer.reset();  // first, so that both are never held
    buffer = std::make_unique<Buffer>(device_, size_bytes);
  }

  PendingRun execute(Plan& plan, const OutputAllocator& allocate_output) {
    const std::scoped_lock turn(arena_->mutex);
    reserve(arena_->buffer, plan.arena_bytes());
    return plan.run(*arena_->buffer, places_, allocate_output, times_);
  }

  // Its outputs become further inputs of the plans that follow.
  void run_probe(Plan& probe) {
    const size_t first = places_.size();
    size_t end = first;
    execute(probe, [&](size_t index, std::span<const int64_t> size_bytes) {
      end = first + index + 1;
      handed_over_.resize(std::max(handed_over_.size(), end));
      reserve(handed_over_[first + index], size_bytes[0]);
      return BufferPlace{.buffer = handed_over_[first + index].get()};
    }).finish();
    while (places_.size() < end) places_.push_back({.buffer = handed_over_[places_.size()].get()});
  }

  // Adds the question's elements to the key.
  void answer(const Question& question, Plan* probe) {
    if (probe != nullptr) run_probe(*probe);
    std::vector<std::byte> bytes(question.size_bytes);
    places_[question.place].buffer->download(places_[question.place].offset_bytes, bytes);
    std::ranges::copy(unpack_elements(question.type, bytes), std::back_inserter(key_));
  }

  // Lowering asks the same questions in the same order each time, so the key has the first answers.
  Plan& make_plan(std::span<const DeviceTensor> inputs) {
    size_t next_answer = shapes_end_;
    size_t next_place = model_.graph().inputs().size();
    const auto read_back = [&](Program& program, const Tensor& tensor,
                               std::span<const size_t> live) {
      const Storage& storage = program.storages[tensor.region.storage];
      std::optional<Model::Lowered> probe;
      if (storage.kind != Storage::Kind::kInput) {
        probe = split_off_probe(program, tensor, live, next_place);
        next_place += probe->outputs.size();
      }
      const auto count = static_cast<size_t>(element_count(tensor.shape));
      if (next_answer == key_.size()) {
        const Question question{tensor.type, count * element_bytes(tensor.type), storage.index};
        answer(question,
               remember(question,
                        probe ? std::make_unique<Plan>(device_, std::move(*probe)) : nullptr));
      }
      const auto elements =
          std::span(key_).subspan(std::exchange(next_answer, next_answer + count), count);
      return Elements(elements.begin(), elements.end());
    };
    std::vector<Sizes> shapes(next_place);  // those of the seeds stay empty
    std::ranges::transform(inputs, shapes.begin(), &DeviceTensor::shape);
    Model::Lowered lowered = model_.lower(shapes, options_.variant_rank, read_back);
    std::unique_ptr<Profile> profile;
    if (!options_.profile_file.empty()) {
      profile = std::make_unique<Profile>();
      shapes.resize(inputs.size());
      profile->input_shapes = std::move(shapes);
      profile->weights_bytes = model_.weights_bytes();
    }
    return *remember({}, std::make_unique<Plan>(device_, std::move(lowered), std::move(profile),
                                                options_.profile_file));
  }

  std::shared_ptr<Device> device_;
  std::shared_ptr<Arena> arena_;
  EngineOptions options_;
  Model model_;
  std::mutex mutex_;
  std::unique_ptr<Seeds> seeds_;
  std::vector<BufferPlace> places_;  // of the inputs, and then of what probes have handed over
  std::vector<std::unique_ptr<Buffer>> handed_over_;  // by place
  std::list<Entry> entries_;                          // the most recently used first
  Key key_;                                           // kept so that a run allocates nothing
  size_t shapes_end_ = 0;
  DispatchTimes* times_ = nullptr;
};

Executable::Executable(std::shared_ptr<Device> device, std::shared_ptr<Arena> arena,
                       const OnnxGraph& graph, EngineOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(arena), graph,
                                     std::move(options))) {}

Executable::~Executable() = default;

PendingRun Executable::run(std::span<const DeviceTensor> inputs,
                           const OutputAllocator& allocate_output, DispatchTimes* times) {
  return state_->run(inputs, allocate_output, times);
}

}  // namespace vulkite
