#pragma once

#include "plan/executable.h"
#include "plan/model.h"
#include "plan/profile.h"
#include "vulkan/recording.h"

namespace vulkite {

// A program, ready to replay. Not thread-safe.
class Plan {
 public:
  // With a profile, the runs are timed, and it is completed and appended to the file at the end.
  Plan(std::shared_ptr<Device> device, Model::Lowered lowered,
       std::unique_ptr<Profile> profile = {}, std::filesystem::path profile_file = {});
  ~Plan();

  uint64_t arena_bytes() const { return arena_bytes_; }

  // `arena` has at least arena_bytes(), and may be another from run to run.
  void run(Buffer& arena, std::span<const BufferPlace> inputs,
           const Executable::OutputAllocator& allocate_output);

 private:
  // A binding whose buffer is not the plan's to keep.
  struct LateBinding {
    size_t command;
    uint32_t binding;
    size_t index;  // of the input or output
    uint64_t offset_bytes;
    uint64_t size_bytes;
  };

  struct Output : Model::Output {
    BufferPlace place;  // during a run
  };

  void record(const Program& program, const Schedule& schedule, std::span<const size_t> order);
  void bind(const Program& program, const Schedule& schedule, size_t command,
            const Dispatch& dispatch);
  void bind_late(const LateBinding& late, BufferPlace place);
  void report_failed_checks();

  std::shared_ptr<Device> device_;
  std::filesystem::path profile_file_;
  std::unique_ptr<Profile> profile_;
  std::unique_ptr<Buffer> tables_;
  std::vector<Check> checks_;
  std::vector<Check::Report> reports_;
  std::unique_ptr<Buffer> check_buffer_;
  std::unique_ptr<Recording> recording_;
  std::vector<LateBinding> in_arena_;
  std::vector<LateBinding> in_inputs_;
  std::vector<LateBinding> in_outputs_;
  std::vector<Output> outputs_;
  uint64_t arena_bytes_ = 0;
  uint64_t bound_arena_ = 0;  // its serial
};

}  // namespace vulkite
