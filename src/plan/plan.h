#pragma once

#include "plan/executable.h"
#include "plan/model.h"
#include "plan/profile.h"
#include "plan/replay.h"

namespace vulkite {

// A program, ready to replay. Not thread-safe.
class Plan {
 public:
  // With a profile, the runs are timed, and it is completed and appended to the file at the end.
  Plan(std::shared_ptr<Device> device, Model::Lowered lowered,
       std::unique_ptr<Profile> profile = {}, std::filesystem::path profile_file = {});
  ~Plan();

  uint64_t arena_bytes() const { return arena_bytes_; }

  // `arena` has at least arena_bytes(), and may be another from run to run. Waits only if it is
  // timed.
  PendingRun run(Buffer& arena, std::span<const BufferPlace> inputs,
                 const Executable::OutputAllocator& allocate_output, DispatchTimes* times);

 private:
  // A binding, relative to a place that may be known only in a run.
  struct Binding {
    size_t command;
    uint32_t binding;
    size_t index;  // of the input or output
    uint64_t offset_bytes;
    uint64_t size_bytes;
  };

  void make_commands(Program& program, const Schedule& schedule, std::span<const size_t> order);
  void sort_bindings(const Program& program, const Schedule& schedule, size_t command,
                     const Dispatch& dispatch);
  static void bind(Replay& replay, const Binding& binding, BufferPlace place);
  const std::shared_ptr<Replay>& idle_replay(bool timed);
  void report_times(const Replay& replay, Clock::time_point start, DispatchTimes* times);

  std::shared_ptr<Device> device_;
  std::filesystem::path profile_file_;
  std::unique_ptr<Profile> profile_;
  std::unique_ptr<Buffer> tables_;
  std::vector<Check> checks_;
  std::vector<Command> commands_;
  DispatchTimes labels_;  // one a command
  std::vector<std::pair<Binding, Buffer*>> in_constants_;
  std::vector<Binding> in_reports_;
  std::vector<Binding> in_arena_;
  std::vector<Binding> in_inputs_;
  std::vector<Binding> in_outputs_;
  std::vector<Model::Output> outputs_;
  std::vector<BufferPlace> places_;  // during a run: of the outputs, and then of the inputs
  uint64_t arena_bytes_ = 0;
  std::vector<std::shared_ptr<Replay>> replays_;  // as many as have been in flight at once
};

}  // namespace vulkite
