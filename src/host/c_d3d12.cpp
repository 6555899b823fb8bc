// D3D12's own objects, going in and out.

#include "host/c_boundary.h"
#include "host/directml_route.h"

using namespace vulkite;
using namespace vulkite::host;

vulkite_error* vulkite_set_d3d12_folder(const char* path) {
  return guarded([&] { set_d3d12_folder(path_argument(path)); });
}

vulkite_error* vulkite_device_list_adopt_d3d12(void* d3d12_device, void* d3d12_queue,
                                               vulkite_device_list** out_list) {
  return create(out_list, "out_list", [&] {
    return std::make_shared<DeviceList>(DeviceList{
        .devices = {adopt_d3d12_device(not_null(d3d12_device, "d3d12_device"), d3d12_queue)}});
  });
}

vulkite_error* vulkite_device_get_d3d12(const vulkite_device* device, void** out_d3d12_device,
                                        void** out_d3d12_queue) {
  return guarded([&] {
    *not_null(out_d3d12_device, "out_d3d12_device") = nullptr;
    *not_null(out_d3d12_queue, "out_d3d12_queue") = nullptr;
    const D3d12Objects objects = share_d3d12_objects(*argument(device, "device"));
    *out_d3d12_device = objects.device;
    *out_d3d12_queue = objects.queue;
  });
}

void* vulkite_tensor_d3d12_resource(const vulkite_tensor* tensor) {
  return ask(tensor, d3d12_resource_of);
}
