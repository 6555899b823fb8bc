#pragma once
// Checks of the C++ API on a device of DirectML. Each throws at the first thing that is wrong.

#include <chrono>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

#include "directml/com.h"
#include "vulkite/vulkite.hpp"

namespace checks {

using Microsoft::WRL::ComPtr;
using vulkite::Device;
using vulkite::Fence;
using vulkite::Session;
using vulkite::Tensor;
using Floats = std::vector<float>;
using Place = std::source_location;

inline constexpr vulkite_element_type kFloat = VULKITE_ELEMENT_FLOAT32;
inline constexpr std::chrono::milliseconds kAWhile{50};

inline void expect(bool holds, const std::string& found = "false", Place place = Place::current()) {
  if (!holds) throw std::logic_error("line " + std::to_string(place.line()) + ": " + found);
}

void expect_error(vulkite_error_code code, const char* text, auto call,
                  Place place = Place::current()) {
  try {
    call();
  } catch (const vulkite::Exception& error) {
    expect(error.code() == code && std::string_view(error.what()).contains(text),
           std::to_string(error.code()) + ", " + error.what(), place);
    return;
  }
  expect(false, "no error", place);
}

// The models are in the working directory. All their nodes run on the device.
inline Session open(const char* model, const Device& device) {
  Session session(std::string(model) + ".onnx", {.device = device.id(), .strict = true});
  expect(session.device().api() == VULKITE_API_DIRECTML && session.claimed_node_count() > 0);
  return session;
}

inline Floats ramp(size_t count, float step) {
  Floats values(count);
  for (size_t index = 0; index < count; ++index)
    values[index] = static_cast<float>(index + 1) * step;
  return values;
}

inline Tensor tensor_of(const Floats& values, const Device& device = {}) {
  return Tensor::from(values, {std::ssize(values)}, device);
}

void tensors_keep_their_bytes(const Device& device);
void runs_take_tensors_from_anywhere(const Device& device);
void submitted_runs_pass_tensors_on(const Device& device);
void writes_wait_for_earlier_runs(const Device& device);
void failed_runs_leave_the_session_usable(const Device& device);
void threads_share_sessions(const Device& device);
void the_apps_buffers_and_fences_are_used(const Device& device);
void the_apps_device_and_queue_are_used(const Device& listed);
void unfit_objects_are_refused(const Device& device);
void exhausted_memory_is_named(const Device& device);
void removal_is_named_and_overcome(const Device& device);
void an_unplugged_device_is_named(const Device& device);
void the_given_sdk_is_used(const Device& device);

}  // namespace checks
