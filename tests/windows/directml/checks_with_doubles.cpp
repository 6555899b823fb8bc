#include <filesystem>

#include "checks.h"
#include "doubles.h"

namespace checks {
namespace {

void remove_devices(HRESULT reason) {
  doubles::export_of<void (*)(HRESULT)>(GetModuleHandleW(L"d3d12.dll"), "remove_devices")(reason);
}

}  // namespace

void exhausted_memory_is_named(const Device& device) {
  constexpr int64_t kTooMany = int64_t{1} << 29U;
  expect_error(VULKITE_ERROR_OUT_OF_MEMORY, "8007000E",
               [&] { Tensor(kFloat, {kTooMany}, device); });
  const Session expand = open("expand", device);
  const auto run = [&](int64_t count) {
    return expand.submit({tensor_of({2}), Tensor::from<int64_t>({count}, {1})}).output(0);
  };
  expect_error(VULKITE_ERROR_OUT_OF_MEMORY, "8007000E", [&] { run(kTooMany); });
  expect(run(3).read<float>() == Floats{2, 2, 2});
}

void removal_is_named_and_overcome(const Device& device) {
  const Tensor on_host = tensor_of({1, 2});
  const Tensor host_output(kFloat, {2});
  struct Removal {
    HRESULT reason;
    const char* name;
  };
  for (const Removal removal :
       {Removal{DXGI_ERROR_DEVICE_HUNG, "887A0006 (DXGI_ERROR_DEVICE_HUNG"},
        Removal{DXGI_ERROR_DEVICE_REMOVED, "887A0005 (DXGI_ERROR_DEVICE_REMOVED"}}) {
    const auto lost = [&](auto call, Place place = Place::current()) {
      expect_error(VULKITE_ERROR_DEVICE_LOST, removal.name, call, place);
    };
    const Session negate = open("negate", device);
    Tensor x = tensor_of({1, 2}, device);
    negate.submit({on_host}, {host_output}).wait();  // which must not keep the device
    expect(host_output.read<float>() == Floats{-1, -2});

    ComPtr<ID3D12Device> d3d12;
    ComPtr<ID3D12CommandQueue> queue;
    ComPtr<ID3D12Fence> gate;
    device.get_d3d12(d3d12.GetAddressOf(), queue.GetAddressOf());
    d3d12->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&gate));
    const Device adopted = vulkite::DeviceList::adopt_d3d12(d3d12.Get()).devices().front();
    queue->Wait(gate.Get(), 1);
    const Fence in_flight = negate.submit({x});
    const bool was_in_flight = !in_flight.wait_for(kAWhile);
    remove_devices(removal.reason);
    gate->Signal(1);
    expect(was_in_flight);
    lost([&] { in_flight.wait(); });
    lost([&] { negate.run({on_host}); });
    lost([&] { negate.submit({x}).wait(); });
    lost([&] { x.read<float>(); });
    lost([&] { x.write(Floats{3, 4}); });
    lost([&] { open("negate", adopted); });
    // The old device is still held.
    expect_error(VULKITE_ERROR_DEVICE_LOST, "887A0005", [&] { open("negate", device); });
  }
  expect(open("negate", device).run({on_host})[0].read<float>() == Floats{-1, -2});
}

void an_unplugged_device_is_named(const Device& device) {
  device.open();
  remove_devices(DXGI_ERROR_DEVICE_REMOVED);
  const std::string adapters = doubles::variable("DOUBLE_ADAPTERS");
  SetEnvironmentVariableA("DOUBLE_ADAPTERS", "graphics");
  expect_error(VULKITE_ERROR_NOT_FOUND, "no longer lists it", [&] { device.open(); });
  SetEnvironmentVariableA("DOUBLE_ADAPTERS", adapters.c_str());
  device.open();
}

// The device must not be open yet.
void the_given_sdk_is_used(const Device& device) {
  expect(GetModuleHandleW(L"D3D12Core.dll") == nullptr);
  vulkite::set_d3d12_folder(std::filesystem::absolute("sdk").string());
  const Session negate = open("negate", device);
  expect(negate.skipped().empty() && GetModuleHandleW(L"D3D12Core.dll") != nullptr);
  expect(negate.run({tensor_of({1})})[0].read<float>() == Floats{-1});
}

}  // namespace checks
