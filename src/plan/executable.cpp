#include "plan/executable.h"

#include <list>
#include <mutex>

#include "base/error.h"
#include "kernels/array/map.h"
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
    start_key(inputs);
    Entry* entry = find_entry();
    for (; entry != nullptr && entry->question; entry = find_entry()) {
      answer(*entry->question, entry->plan.get(), inputs);
    }
    execute(entry != nullptr ? *entry->plan : make_plan(inputs), inputs, allocate_output);
  }

 private:
  // Each input's rank and sizes, and then the answers so far.
  using Key = std::vector<int64_t>;

  // A tensor whose elements set a shape, so that they choose among plans.
  struct Question {
    ElementType type;
    uint64_t size_bytes;
    size_t input;  // where it is, unless a plan has to compute it
  };

  // What to do at a key: answer a question and look again, or run the final plan.
  struct Entry {
    Key key;
    std::optional<Question> question;
    std::unique_ptr<Plan> plan;
  };

  void start_key(std::span<const DeviceTensor> inputs) {
    key_.clear();
    for (const DeviceTensor& input : inputs) {
      key_.push_back(std::ssize(input.shape));
      key_.insert(key_.end(), input.shape.begin(), input.shape.end());
    }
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

  void execute(Plan& plan, std::span<const DeviceTensor> inputs, const OutputAllocator& allocate) {
    const std::scoped_lock turn(arena_->mutex);
    reserve(arena_->buffer, plan.arena_bytes());
    plan.run(*arena_->buffer, inputs, allocate);
  }

  // Adds the question's elements to the key.
  void answer(const Question& question, Plan* plan, std::span<const DeviceTensor> inputs) {
    if (plan != nullptr) reserve(answer_, question.size_bytes);
    const BufferPlace place =
        plan != nullptr ? BufferPlace{.buffer = answer_.get()} : inputs[question.input].place;
    if (plan != nullptr) execute(*plan, inputs, [&](size_t, auto) { return place; });
    std::vector<std::byte> bytes(question.size_bytes);
    place.buffer->download(place.offset_bytes, bytes);
    std::ranges::copy(unpack_elements(question.type, bytes), std::back_inserter(key_));
  }

  // The question's plan is the part of the program so far that the tensor depends on.
  void ask(const Program& program, const Tensor& tensor, std::span<const DeviceTensor> inputs) {
    const Storage& storage = program.storages[tensor.region.storage];
    const Question question{.type = tensor.type,
                            .size_bytes = element_count(tensor.shape) * element_bytes(tensor.type),
                            .input = storage.index};
    std::unique_ptr<Plan> plan;
    if (storage.kind != Storage::Kind::kInput) {
      Model::Lowered probe{.program = program, .outputs = {{.shape = tensor.shape}}};
      write_to_output(Array(probe.program, tensor), 0);
      plan = std::make_unique<Plan>(device_, std::move(probe));
    }
    answer(question, remember(question, std::move(plan)), inputs);
  }

  // Lowering asks the same questions in the same order each time, so the key has the first answers.
  Plan& make_plan(std::span<const DeviceTensor> inputs) {
    size_t next = shapes_end_;
    const auto read_back = [&](const Program& program, const Tensor& tensor) {
      if (next == key_.size()) ask(program, tensor, inputs);
      const auto elements = std::span(key_).subspan(next, element_count(tensor.shape));
      next += elements.size();
      return Elements(elements.begin(), elements.end());
    };
    std::vector<Sizes> shapes(inputs.size());
    std::ranges::transform(inputs, shapes.begin(), &DeviceTensor::shape);
    Model::Lowered lowered = model_.lower(shapes, options_.variant_rank, read_back);
    std::unique_ptr<Profile> profile;
    if (!options_.profile_file.empty()) {
      profile = std::make_unique<Profile>();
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
  std::unique_ptr<Buffer> answer_;
  std::list<Entry> entries_;  // the most recently used first
  Key key_;                   // kept so that a run allocates nothing
  size_t shapes_end_ = 0;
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
