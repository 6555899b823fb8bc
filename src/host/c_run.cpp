// Runs, and the fences of those that do not wait.

#include "host/c_boundary.h"

namespace vulkite::host {
namespace {

// Far from overflowing any clock.
constexpr std::chrono::nanoseconds kLongestTimeout = std::chrono::years(10);

Deadline deadline_after(uint64_t timeout_ns) {
  if (timeout_ns == 0) return kAtOnce;
  if (std::cmp_greater(timeout_ns, kLongestTimeout.count())) return kNever;
  return Clock::now() + std::chrono::nanoseconds(timeout_ns);
}

void require_count(std::string_view name, size_t count, size_t expected) {
  if (count != expected) {
    fail(ErrorCode::kInvalidArgument, "{} is {}; the model has {}", name, count, expected);
  }
}

template <class Handle>
std::vector<std::shared_ptr<Object<Handle>>> tensors_argument(Handle* const* handles, size_t count,
                                                              std::string_view name) {
  std::vector<std::shared_ptr<Object<Handle>>> tensors;
  tensors.reserve(count);
  for (Handle* handle : array_argument(handles, count, name)) {
    auto tensor = find_object(handle);
    if (!tensor && handle != nullptr) {
      tensor = argument(handle, fmt::format("{}[{}]", name, tensors.size()));
    }
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

Inputs inputs_argument(const Session& session, const vulkite_tensor* const* inputs, size_t count) {
  require_count("input_count", count, session.inputs().size());
  return tensors_argument(inputs, count, "inputs");
}

SemaphoreValue semaphore_argument(const Session& session, const vulkite_semaphore_value* given,
                                  std::string_view name) {
  if (given == nullptr) return {};
  auto semaphore = argument(given->semaphore, name);
  require_same_device(name, semaphore->device(), session.device());
  return {std::move(semaphore), given->value};
}

}  // namespace
}  // namespace vulkite::host

using namespace vulkite;
using namespace vulkite::host;

vulkite_error* vulkite_session_run(const vulkite_session* session,
                                   const vulkite_tensor* const* inputs, size_t input_count,
                                   vulkite_tensor** outputs, size_t output_count) {
  return guarded([&] {
    const auto self = argument(session, "session");
    const Inputs given = inputs_argument(*self, inputs, input_count);
    require_count("output_count", output_count, self->outputs().size());
    const Outputs results = self->run(given, tensors_argument(outputs, output_count, "outputs"));
    for (size_t index = 0; index < output_count; ++index) {
      if (outputs[index] == nullptr) outputs[index] = make_handle<vulkite_tensor>(results[index]);
    }
  });
}

vulkite_error* vulkite_session_submit(const vulkite_session* session,
                                      const vulkite_tensor* const* inputs, size_t input_count,
                                      vulkite_tensor* const* outputs, size_t output_count,
                                      const vulkite_semaphore_value* wait,
                                      const vulkite_semaphore_value* signal,
                                      vulkite_fence** out_fence) {
  return create(out_fence, "out_fence", [&] {
    const auto self = argument(session, "session");
    Inputs given = inputs_argument(*self, inputs, input_count);
    const size_t expected = self->outputs().size();
    if (outputs != nullptr || output_count != 0)
      require_count("output_count", output_count, expected);
    return self->submit({.inputs = std::move(given),
                         .outputs = outputs != nullptr
                                        ? tensors_argument(outputs, output_count, "outputs")
                                        : Outputs(expected),
                         .wait = semaphore_argument(*self, wait, "wait->semaphore"),
                         .signal = semaphore_argument(*self, signal, "signal->semaphore")});
  });
}

vulkite_error* vulkite_fence_wait(const vulkite_fence* fence, uint64_t timeout_ns,
                                  int32_t* out_done) {
  return guarded([&] {
    *not_null(out_done, "out_done") = 0;
    *out_done = argument(fence, "fence")->outcome->wait(deadline_after(timeout_ns)) ? 1 : 0;
  });
}

vulkite_error* vulkite_fence_output(const vulkite_fence* fence, size_t index,
                                    vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] { return argument(fence, "fence")->output(index); });
}

void vulkite_fence_release(vulkite_fence* fence) { release(fence); }
