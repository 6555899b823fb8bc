#include "plan/plan.h"

#include <numeric>

#include "base/error.h"
#include "vulkan/device.h"

namespace vulkite {

namespace {

std::unique_ptr<Buffer> make_buffer(const std::shared_ptr<Device>& device,
                                    std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  auto buffer = std::make_unique<Buffer>(device, bytes.size());
  buffer->upload(0, bytes);
  return buffer;
}

}  // namespace

Plan::Plan(std::shared_ptr<Device> device, Model::Lowered lowered, std::unique_ptr<Profile> profile,
           std::filesystem::path profile_file)
    : device_(std::move(device)),
      profile_file_(std::move(profile_file)),
      profile_(std::move(profile)),
      tables_(make_buffer(device_, lowered.program.tables)),
      checks_(std::move(lowered.program.checks)),
      outputs_(std::move(lowered.outputs)) {
  Program& program = lowered.program;
  const Schedule planned = schedule(program);
  arena_bytes_ = planned.arena_bytes;
  std::vector<size_t> order(program.dispatches.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return planned.levels[index]; });

  if (profile_) {
    profile_->arena_bytes = arena_bytes_;
    profile_->peak_live_bytes = planned.peak_live_bytes;
    for (const size_t index : order) profile_->dispatches.push_back(program.dispatches[index]);
  }
  make_commands(program, planned, order);
}

Plan::~Plan() {
  try {
    if (profile_) profile_->append_to(profile_file_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
  }
}

void Plan::make_commands(Program& program, const Schedule& schedule,
                         std::span<const size_t> order) {
  std::vector<PipelineSpec> specs;
  for (const size_t index : order) specs.push_back(program.dispatches[index].pipeline);
  const PipelineSet pipelines = get_pipelines(*device_, specs);

  commands_.reserve(order.size());
  labels_.reserve(order.size());
  size_t level = 0;
  for (const size_t index : order) {
    Dispatch& dispatch = program.dispatches[index];
    sort_bindings(program, schedule, commands_.size(), dispatch);
    labels_.push_back(
        {.kernel = dispatch.pipeline.shader->name, .nodes = std::move(dispatch.nodes)});
    commands_.push_back({.pipeline = pipelines.pipelines[commands_.size()],
                         .parameters = std::move(dispatch.parameters),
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
}

void Plan::sort_bindings(const Program& program, const Schedule& schedule, size_t command,
                         const Dispatch& dispatch) {
  const size_t count = std::max<size_t>(kUsualBindingCount, dispatch.bindings.size());
  for (uint32_t number = 0; number < count; ++number) {
    // A binding that the kernel's constants leave unread must still be valid.
    const Region& region =
        dispatch.bindings[std::min<size_t>(number, dispatch.bindings.size() - 1)];
    const Storage& storage = program.storages[region.storage];
    Binding binding{command, number, storage.index, region.offset_bytes, region.size_bytes};
    switch (storage.kind) {
      case Storage::Kind::kWeights:
        in_constants_.emplace_back(binding, storage.weights);
        break;
      case Storage::Kind::kTable:
        binding.offset_bytes += storage.index;
        in_constants_.emplace_back(binding, tables_.get());
        break;
      case Storage::Kind::kCheck:
        binding.offset_bytes += storage.index;
        in_reports_.push_back(binding);
        break;
      case Storage::Kind::kArena:
        binding.offset_bytes += schedule.offsets_bytes[region.storage];
        in_arena_.push_back(binding);
        break;
      case Storage::Kind::kInput:
        in_inputs_.push_back(binding);
        break;
      case Storage::Kind::kOutput:
        in_outputs_.push_back(binding);
        break;
    }
  }
}

void Plan::bind(Replay& replay, const Binding& binding, BufferPlace place) {
  place.offset_bytes += binding.offset_bytes;
  if (place.offset_bytes + binding.size_bytes > place.buffer->size_bytes()) {
    fail(ErrorCode::kInvalidArgument, "a tensor of {} bytes at {} leaves its buffer of {} bytes",
         binding.size_bytes, place.offset_bytes, place.buffer->size_bytes());
  }
  replay.recording.bind(binding.command, binding.binding, place, binding.size_bytes);
}

const std::shared_ptr<Replay>& Plan::idle_replay(bool timed) {
  const auto found = std::ranges::find_if(
      replays_, [&](const auto& replay) { return !replay->busy && replay->timed == timed; });
  if (found != replays_.end()) return *found;
  auto replay = std::make_shared<Replay>(device_, commands_, checks_, timed);
  for (const auto& [binding, buffer] : in_constants_) bind(*replay, binding, {.buffer = buffer});
  for (const Binding& binding : in_reports_) {
    bind(*replay, binding, {.buffer = replay->reports.get()});
  }
  return replays_.emplace_back(std::move(replay));
}

void Plan::report_times(const Replay& replay, Clock::time_point start, DispatchTimes* times) {
  const std::vector<double> microseconds = replay.recording.microseconds();
  if (profile_) {
    if (profile_->runs == 0) profile_->device_bytes = device_->held_bytes();
    profile_->add_run(microseconds);
  }
  for (size_t index = 0; times != nullptr && index < microseconds.size(); ++index) {
    DispatchTime& time = times->emplace_back(labels_[index]);
    time.start = start;
    time.duration = std::chrono::round<Clock::duration>(
        std::chrono::duration<double, std::micro>(microseconds[index]));
    start += time.duration;
  }
}

PendingRun Plan::run(Buffer& arena, std::span<const BufferPlace> inputs,
                     const Executable::OutputAllocator& allocate_output, DispatchTimes* times) {
  places_.clear();
  for (const Model::Output& output : outputs_) {
    const BufferPlace place = allocate_output(places_.size(), output.shape);
    if (!output.bytes.empty()) place.buffer->upload(place.offset_bytes, output.bytes);
    places_.push_back(place);
  }
  places_.insert(places_.end(), inputs.begin(), inputs.end());

  const bool timed = profile_ != nullptr || (times != nullptr && device_->abilities().timestamps);
  const std::shared_ptr<Replay>& replay = idle_replay(timed);
  if (replay->bound_arena != arena.serial()) {
    for (const Binding& binding : in_arena_) bind(*replay, binding, {.buffer = &arena});
    replay->bound_arena = arena.serial();
  }
  for (const Binding& binding : in_inputs_) bind(*replay, binding, inputs[binding.index]);
  for (const Binding& binding : in_outputs_) bind(*replay, binding, places_[binding.index]);

  PendingRun pending(replay, device_, replay->submit(places_));
  if (timed) {
    const Clock::time_point start = Clock::now();
    pending.finish();
    report_times(*replay, start, times);
  }
  return pending;
}

}  // namespace vulkite
