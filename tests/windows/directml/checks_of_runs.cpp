#include <future>

#include "checks.h"

namespace checks {

void tensors_keep_their_bytes(const Device& device) {
  for (const int64_t size : {0, 1, 7, (8 << 20) + 5}) {  // the last is more than one staged copy
    std::vector<uint8_t> bytes(size);
    for (int64_t index = 0; index < size; ++index) bytes[index] = index % 251;
    const Tensor tensor = Tensor::from(bytes, {size}, device);
    expect(tensor.read<uint8_t>() == bytes);
    expect(tensor.d3d12_resource() != nullptr && tensor.data() == nullptr);
  }
  const Tensor pinned = Tensor::pinned(kFloat, {3}, device);
  expect(pinned.d3d12_resource() == nullptr && pinned.data() != nullptr);
}

void runs_take_tensors_from_anywhere(const Device& device) {
  const Session negate = open("negate", device);
  const Session echo = open("echo", device);
  for (const Device& from : {Device(), device}) {
    for (const size_t count : {0, 3, 1000}) {
      const Tensor x = tensor_of(ramp(count, 1), from);
      expect(negate.run({x})[0].read<float>() == ramp(count, -1));
      expect(negate.run({x}, {tensor_of(Floats(count), device)})[0].read<float>() ==
             ramp(count, -1));
      expect(negate.submit({x}).output(0).read<float>() == ramp(count, -1));
    }
    // Its outputs are its input, a constant and twice the input.
    const auto is_right = [](const std::vector<Tensor>& y) {
      return y[0].read<float>() == Floats{1, 2} && y[1].read<float>() == Floats{5, 6} &&
             y[2].read<float>() == Floats{2, 4};
    };
    const Tensor x = tensor_of({1, 2}, from);
    const auto blank = [&] { return tensor_of({0, 0}, device); };
    const Fence fence = echo.submit({x});
    expect(is_right({fence.output(0), fence.output(1), fence.output(2)}));
    expect(is_right(echo.run({x})));
    expect(is_right(echo.run({x}, {blank(), blank(), blank()})));
  }
}

void submitted_runs_pass_tensors_on(const Device& device) {
  Tensor last = tensor_of(ramp(100, 1), device);
  Tensor first;
  {
    const Session sessions[] = {open("negate", device), open("negate", device)};
    first = sessions[0].submit({last}).output(0);
    for (int step = 0; step < 21; ++step) last = sessions[step % 2].submit({last}).output(0);
    sessions[1].submit({tensor_of(ramp(100, 7))}).wait();
  }
  expect(last.device().id() == device.id() && last.d3d12_resource() != nullptr);
  expect(last.read<float>() == ramp(100, -1) && first.read<float>() == ramp(100, -1));
}

void failed_runs_leave_the_session_usable(const Device& device) {
  const Session negate = open("negate", device);
  const Tensor x = tensor_of(ramp(4, 1), device);
  const Tensor too_short(kFloat, {3}, device);
  const Fence fence = negate.submit({x}, {too_short});
  expect_error(VULKITE_ERROR_OTHER, "the run failed", [&] { fence.wait(); });
  expect_error(VULKITE_ERROR_OTHER, "the run failed", [&] { too_short.read<float>(); });
  expect(negate.run({x})[0].read<float>() == ramp(4, -1));
}

void threads_share_sessions(const Device& device) {
  const Session sessions[] = {open("negate", device), open("negate", device)};
  const auto work = [&](int thread) {
    for (int step = 0; step < 24; ++step) {
      const Session& session = sessions[(thread + step / 8) % 2];
      const auto scale = static_cast<float>(thread * 100 + step);
      const Tensor x = tensor_of(ramp(500, scale), step % 4 < 2 ? device : Device());
      const Tensor y = step % 2 == 0 ? session.run({x})[0] : session.submit({x}).output(0);
      expect(y.read<float>() == ramp(500, -scale));
    }
  };
  std::vector<std::future<void>> threads(4);
  for (int index = 0; auto& thread : threads)
    thread = std::async(std::launch::async, work, index++);
  for (auto& thread : threads) thread.get();
}

}  // namespace checks
