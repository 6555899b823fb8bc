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
      reports_(checks_.size() * Check::kReports),
      check_buffer_(make_buffer(device_, std::as_bytes(std::span(reports_)))) {
  for (Model::Output& output : lowered.outputs) outputs_.push_back({std::move(output)});
  Program& program = lowered.program;
  program.drop_unused_dispatches();
  const Schedule planned = schedule(program);
  arena_bytes_ = planned.arena_bytes;
  std::vector<size_t> order(program.dispatches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return planned.levels[index]; });

  if (profile_) {
    profile_->arena_bytes = arena_bytes_;
    profile_->peak_live_bytes = planned.peak_live_bytes;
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
      case Storage::Kind::kTable:
        bind_late(late, {.buffer = tables_.get(), .offset_bytes = storage.index});
        break;
      case Storage::Kind::kCheck:
        bind_late(late, {.buffer = check_buffer_.get(), .offset_bytes = storage.index});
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

void Plan::report_failed_checks() {
  if (checks_.empty()) return;
  const auto bytes = std::as_writable_bytes(std::span(reports_));
  check_buffer_->download(0, bytes);
  const auto failure = std::ranges::find(reports_, 1, &Check::Report::failed);
  if (failure == reports_.end()) return;
  const int64_t value = failure->value;
  std::ranges::fill(reports_, Check::Report{});
  check_buffer_->upload(0, bytes);
  checks_[(failure - reports_.begin()) / Check::kReports].raise(value);
}

void Plan::run(Buffer& arena, std::span<const BufferPlace> inputs,
               const Executable::OutputAllocator& allocate_output) {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    output.place = allocate_output(index, output.shape);
    if (!output.bytes.empty()) output.place.buffer->upload(output.place.offset_bytes, output.bytes);
  }
  if (bound_arena_ != arena.serial()) {
    for (const LateBinding& late : in_arena_) bind_late(late, {.buffer = &arena});
    bound_arena_ = arena.serial();
  }
  for (const LateBinding& late : in_inputs_) bind_late(late, inputs[late.index]);
  for (const LateBinding& late : in_outputs_) bind_late(late, outputs_[late.index].place);

  recording_->run();
  report_failed_checks();
  if (!profile_) return;
  if (profile_->runs == 0) profile_->device_bytes = device_->held_bytes();
  profile_->add_run(recording_->microseconds());
}

}  // namespace vulkite
