#include "plan/plan.h"

#include <numeric>

#include "base/error.h"
#include "vulkan/device.h"

namespace vulkite {

Plan::Plan(std::shared_ptr<Device> device, const Model& model, std::span<const Fact> inputs,
           const EngineOptions& options)
    : device_(std::move(device)), profile_file_(options.profile_file) {
  const auto [program, outputs] = model.lower(inputs, options.variant_rank);
  for (const Fact& output : outputs) {
    outputs_.push_back(
        {.shape = numbers(output.shape), .elements = numbers(output.elements.value_or(Shape{}))});
  }
  const Schedule planned = schedule(program);
  arena_bytes_ = planned.arena_bytes;
  std::vector<size_t> order(program.dispatches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return planned.levels[index]; });

  if (!profile_file_.empty()) {
    profile_ = std::make_unique<Profile>(Profile{.weights_bytes = model.weights_bytes(),
                                                 .arena_bytes = arena_bytes_,
                                                 .peak_live_bytes = planned.peak_live_bytes});
    for (const Fact& input : inputs) profile_->input_shapes.push_back(numbers(input.shape));
    for (const size_t index : order) profile_->dispatches.push_back(program.dispatches[index]);
  }
  record(program, planned, order);
}

Plan::~Plan() {
  try {
    if (profile_) profile_->append_to(profile_file_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
  }
}

void Plan::record(const Program& program, const Schedule& schedule, std::span<const size_t> order) {
  std::vector<PipelineSpec> specs;
  for (const size_t index : order) specs.push_back(program.dispatches[index].pipeline);
  const PipelineSet pipelines = get_pipelines(*device_, specs);

  std::vector<Command> commands;
  size_t level = 0;
  for (const size_t index : order) {
    const Dispatch& dispatch = program.dispatches[index];
    commands.push_back({.pipeline = pipelines.pipelines[commands.size()],
                        .parameters = dispatch.parameters,
                        .workgroups = static_cast<uint32_t>(dispatch.workload.workgroups),
                        .barrier_before = schedule.levels[index] != level,
                        .flops = dispatch.workload.flops,
                        .bytes = dispatch.workload.bytes});
    level = schedule.levels[index];
  }
  if (profile_) {
    profile_->pipelines_compiled = pipelines.compiled;
    profile_->barriers = level;
  }
  recording_ = std::make_unique<Recording>(device_, std::move(commands), profile_ != nullptr);
  for (size_t command = 0; command < order.size(); ++command) {
    bind(program, schedule, command, program.dispatches[order[command]]);
  }
}

void Plan::bind(const Program& program, const Schedule& schedule, size_t command,
                const Dispatch& dispatch) {
  for (uint32_t binding = 0; binding < kBindingCount; ++binding) {
    // A binding that the kernel's constants leave unread must still be valid.
    const Region& region =
        dispatch.bindings[std::min<size_t>(binding, dispatch.bindings.size() - 1)];
    const Storage& storage = program.storages[region.storage];
    LateBinding late{command, binding, storage.index, region.offset_bytes, region.size_bytes};
    switch (storage.kind) {
      case Storage::Kind::kWeights:
        bind_late(late, {.buffer = storage.weights});
        break;
      case Storage::Kind::kArena:
        late.offset_bytes += schedule.offsets_bytes[region.storage];
        in_arena_.push_back(late);
        break;
      case Storage::Kind::kInput:
        in_inputs_.push_back(late);
        break;
      case Storage::Kind::kOutput:
        in_outputs_.push_back(late);
        break;
    }
  }
}

void Plan::bind_late(const LateBinding& late, BufferPlace place) {
  place.offset_bytes += late.offset_bytes;
  if (place.offset_bytes + late.size_bytes > place.buffer->size_bytes()) {
    fail(ErrorCode::kInvalidArgument, "a tensor of {} bytes at {} leaves its buffer of {} bytes",
         late.size_bytes, place.offset_bytes, place.buffer->size_bytes());
  }
  recording_->bind(late.command, late.binding, place, late.size_bytes);
}

void Plan::run(Buffer& arena, std::span<const DeviceTensor> inputs,
               const Executable::OutputAllocator& allocate_output) {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    output.place = allocate_output(index, output.shape);
    if (output.elements.empty()) continue;
    output.place.buffer->upload(output.place.offset_bytes,
                                std::as_bytes(std::span(output.elements)));
  }
  if (bound_arena_ != arena.serial()) {
    for (const LateBinding& late : in_arena_) bind_late(late, {.buffer = &arena});
    bound_arena_ = arena.serial();
  }
  for (const LateBinding& late : in_inputs_) bind_late(late, inputs[late.index].place);
  for (const LateBinding& late : in_outputs_) bind_late(late, outputs_[late.index].place);

  recording_->run();
  if (!profile_) return;
  if (profile_->runs == 0) profile_->device_bytes = device_->held_bytes();
  profile_->add_run(recording_->microseconds());
}

}  // namespace vulkite
