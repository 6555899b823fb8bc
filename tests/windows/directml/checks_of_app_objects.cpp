#include <algorithm>
#include <future>

#include "checks.h"
#include "doubles.h"

namespace checks {
namespace {

// The D3D12 side of an app.
struct App {
  // With vulkite's own device and queue.
  explicit App(const Device& ours) { ours.get_d3d12(device.GetAddressOf(), queue.GetAddressOf()); }

  // With its own.
  explicit App(D3D12_COMMAND_LIST_TYPE queue_type) {
    const auto create = doubles::export_of<PFN_D3D12_CREATE_DEVICE>(LoadLibraryW(L"d3d12.dll"),
                                                                    "D3D12CreateDevice");
    expect(SUCCEEDED(create(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device))));
    const D3D12_COMMAND_QUEUE_DESC description{.Type = queue_type};
    expect(SUCCEEDED(device->CreateCommandQueue(&description, IID_PPV_ARGS(&queue))));
  }

  ComPtr<ID3D12Fence> fence() const {
    ComPtr<ID3D12Fence> made;
    expect(SUCCEEDED(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&made))));
    return made;
  }

  // The host can reach it, so that the app sees the values without vulkite.
  ComPtr<ID3D12Resource> buffer(
      uint64_t floats,
      D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) const {
    const D3D12_HEAP_PROPERTIES heap{D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK,
                                     D3D12_MEMORY_POOL_L0};
    const D3D12_RESOURCE_DESC description{D3D12_RESOURCE_DIMENSION_BUFFER,
                                          0,
                                          floats * sizeof(float),
                                          1,
                                          1,
                                          1,
                                          DXGI_FORMAT_UNKNOWN,
                                          {1, 0},
                                          D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                          flags};
    ComPtr<ID3D12Resource> made;
    expect(SUCCEEDED(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description,
                                                     D3D12_RESOURCE_STATE_COMMON, nullptr,
                                                     IID_PPV_ARGS(&made))));
    return made;
  }

  // Stops the queue until the fence that it returns reaches 1.
  ComPtr<ID3D12Fence> hold_queue() const {
    auto gate = fence();
    expect(SUCCEEDED(queue->Wait(gate.Get(), 1)));
    return gate;
  }

  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
};

float* floats_in(const ComPtr<ID3D12Resource>& buffer) {
  void* mapped = nullptr;
  expect(SUCCEEDED(buffer->Map(0, nullptr, &mapped)));
  return static_cast<float*>(mapped);
}

Tensor tensor_over(IUnknown* buffer, int64_t count, const Device& device,
                   uint64_t offset_bytes = 0) {
  return Tensor::imported(kFloat, {count}, device,
                          {.handle_type = VULKITE_HANDLE_D3D12_RESOURCE_POINTER,
                           .handle = std::bit_cast<int64_t>(buffer),
                           .offset_bytes = offset_bytes});
}

vulkite::Semaphore semaphore_over(IUnknown* fence, const Device& device) {
  return {device, VULKITE_HANDLE_D3D12_FENCE_POINTER, std::bit_cast<int64_t>(fence)};
}

void run_between(const App& app, const Session& negate) {
  const Device device = negate.device();
  const auto input = app.buffer(50);
  const auto output = app.buffer(50);
  const auto counter = app.fence();
  const auto semaphore = semaphore_over(counter.Get(), device);
  const Tensor y = tensor_over(output.Get(), 50, device);
  expect(y.d3d12_resource() == output.Get());
  const Fence fence =
      negate.submit({tensor_over(input.Get(), 50, device)}, {y}, semaphore.at(1), semaphore.at(2));
  expect(!fence.wait_for(kAWhile) && counter->GetCompletedValue() == 0);
  std::ranges::copy(ramp(50, 3), floats_in(input));
  counter->Signal(1);
  expect(SUCCEEDED(counter->SetEventOnCompletion(2, nullptr)));
  expect(std::ranges::equal(std::span(floats_in(output), 50), ramp(50, -3)));
  fence.wait();
}

ULONG references_to(IUnknown* object) {
  object->AddRef();
  return object->Release();
}

}  // namespace

void the_apps_buffers_and_fences_are_used(const Device& device) {
  run_between(App(device), open("negate", device));
}

void writes_wait_for_earlier_runs(const Device& device) {
  const Session negate = open("negate", device);
  Tensor x = tensor_of(ramp(64, 1), device);
  const Tensor y(kFloat, {64}, device);
  negate.run({x}, {y});  // a first run may wait for the device
  x.write(ramp(64, 2));
  const auto gate = App(device).hold_queue();
  negate.submit({x}, {y});
  auto writing = std::async(std::launch::async, [&] { x.write(ramp(64, 3)); });
  const bool waited = writing.wait_for(kAWhile) == std::future_status::timeout;
  gate->Signal(1);
  writing.get();
  expect(waited && y.read<float>() == ramp(64, -2) && x.read<float>() == ramp(64, 3));
}

void the_apps_device_and_queue_are_used(const Device& listed) {
  const App app(D3D12_COMMAND_LIST_TYPE_DIRECT);
  const ULONG before = references_to(app.device.Get());
  std::string id;
  {
    const Device device =
        vulkite::DeviceList::adopt_d3d12(app.device.Get(), app.queue.Get()).devices().front();
    id = device.id();
    expect(id != listed.id() && device.name() == listed.name());
    expect(App(device).device.Get() == app.device.Get() &&
           App(device).queue.Get() == app.queue.Get());
    const Session negate = open("negate", device);
    run_between(app, negate);

    const Tensor x = tensor_of(ramp(50, 1), device);
    const auto gate = app.hold_queue();
    const Fence fence = negate.submit({x});
    const bool was_held = !fence.wait_for(kAWhile) && !fence.is_done();
    gate->Signal(1);
    expect(was_held && fence.wait_for(std::chrono::minutes(1)));
    expect(fence.output(0).read<float>() == ramp(50, -1));

    const Device with_our_queue = vulkite::DeviceList::adopt_d3d12(app.device.Get()).devices()[0];
    const auto queue = App(with_our_queue).queue;
    expect(vulkite::directml::returned(queue.Get(), &ID3D12CommandQueue::GetDesc).Type ==
           D3D12_COMMAND_LIST_TYPE_COMPUTE);
  }
  expect(references_to(app.device.Get()) == before);
  expect_error(VULKITE_ERROR_NOT_FOUND, "there is no device", [&] { vulkite::DeviceList{id}; });
}

void unfit_objects_are_refused(const Device& device) {
  const App app(device);
  const App other(D3D12_COMMAND_LIST_TYPE_COPY);
  const auto refused = [](const char* text, auto call, Place place = Place::current()) {
    expect_error(VULKITE_ERROR_INVALID_ARGUMENT, text, call, place);
  };
  refused("has 16 bytes; the tensor needs 20",
          [&] { tensor_over(app.buffer(4).Get(), 5, device); });
  refused("unordered access",
          [&] { tensor_over(app.buffer(4, D3D12_RESOURCE_FLAG_NONE).Get(), 4, device); });
  refused("another ID3D12Device", [&] { tensor_over(other.buffer(4).Get(), 4, device); });
  refused("not an ID3D12Resource", [&] { tensor_over(app.fence().Get(), 4, device); });
  refused("not an ID3D12Resource", [&] { tensor_over(nullptr, 4, device); });
  expect_error(VULKITE_ERROR_UNSUPPORTED, "offset_bytes is 4",
               [&] { tensor_over(app.buffer(4).Get(), 1, device, 4); });
  refused("another ID3D12Device", [&] { semaphore_over(other.fence().Get(), device); });
  refused("handle_type is 1", [&] { vulkite::Semaphore(device, VULKITE_HANDLE_OPAQUE_FD, 3); });

  using vulkite::DeviceList;
  refused("not an ID3D12Device", [&] { DeviceList::adopt_d3d12(app.queue.Get()); });
  refused("another ID3D12Device",
          [&] { DeviceList::adopt_d3d12(other.device.Get(), app.queue.Get()); });
  refused("nor a compute queue",
          [&] { DeviceList::adopt_d3d12(other.device.Get(), other.queue.Get()); });
  refused("expected a full path", [] { vulkite::set_d3d12_folder("D3D12"); });

  const Device vulkan = DeviceList("gpu").devices().front();
  expect(vulkan.api() == VULKITE_API_VULKAN &&
         vulkan.through_directml().value_or(vulkan).id() == device.id());
  refused("one that DirectML drives", [&] { App{vulkan}; });
  refused("the session runs on", [&] { open("negate", device).run({tensor_of({1}, vulkan)}); });
}

}  // namespace checks
