// The two functions of d3d12.dll that vkd3d has no twin of.

#define COBJMACROS
// clang-format off: initguid.h makes the headers after it define their GUIDs
#include <windows.h>
#include <initguid.h>
#include <dxgi.h>
#include <vkd3d.h>
// clang-format on

static HRESULT set_event(HANDLE event) { return SetEvent(event) ? S_OK : E_FAIL; }

static HRESULT describe_adapter(IUnknown* adapter, DXGI_ADAPTER_DESC* description) {
  IDXGIAdapter* dxgi = NULL;
  HRESULT result = IUnknown_QueryInterface(adapter, &IID_IDXGIAdapter, (void**)&dxgi);
  if (FAILED(result)) return result;
  result = IDXGIAdapter_GetDesc(dxgi, description);
  IDXGIAdapter_Release(dxgi);
  return result;
}

static HRESULT describe_first_adapter(DXGI_ADAPTER_DESC* description) {
  IDXGIFactory* factory = NULL;
  HRESULT result = CreateDXGIFactory(&IID_IDXGIFactory, (void**)&factory);
  if (FAILED(result)) return result;
  IDXGIAdapter* first = NULL;
  result = IDXGIFactory_EnumAdapters(factory, 0, &first);
  IDXGIFactory_Release(factory);
  if (FAILED(result)) return result;
  result = IDXGIAdapter_GetDesc(first, description);
  IDXGIAdapter_Release(first);
  return result;
}

// Whatever the adapter, the device is on the one Vulkan driver that the tests show to Wine.
HRESULT WINAPI D3D12CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID iid,
                                 void** device) {
  DXGI_ADAPTER_DESC description;
  const HRESULT result =
      adapter ? describe_adapter(adapter, &description) : describe_first_adapter(&description);
  if (FAILED(result)) return result;

  HMODULE vulkan = LoadLibraryW(L"winevulkan.dll");
  // A device may be released while the process ends.
  if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, L"winevulkan.dll", &vulkan)) return E_FAIL;
  const struct vkd3d_instance_create_info instance = {
      .type = VKD3D_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pfn_signal_event = set_event,
      .wchar_size = sizeof(WCHAR),
      .pfn_vkGetInstanceProcAddr =
          (PFN_vkGetInstanceProcAddr)GetProcAddress(vulkan, "vkGetInstanceProcAddr")};
  const struct vkd3d_device_create_info wanted = {.type = VKD3D_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                                  .minimum_feature_level = level,
                                                  .instance_create_info = &instance,
                                                  .adapter_luid = description.AdapterLuid};
  return vkd3d_create_device(&wanted, iid, device);
}

HRESULT WINAPI D3D12GetDebugInterface(REFIID iid, void** debug) {
  return DXGI_ERROR_SDK_COMPONENT_MISSING;
}
