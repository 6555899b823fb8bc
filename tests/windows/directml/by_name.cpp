// The usual way to DirectML: by its name alone, as an import table or ONNX Runtime 1.20 asks.

#include "directml/com.h"
#include "doubles.h"

extern "C" __declspec(dllexport) HRESULT open_directml_by_name() {
  using doubles::export_of;
  Microsoft::WRL::ComPtr<ID3D12Device> d3d12;
  const HRESULT result =
      export_of<PFN_D3D12_CREATE_DEVICE>(LoadLibraryW(L"d3d12.dll"), "D3D12CreateDevice")(
          nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&d3d12));
  if (FAILED(result)) return E_FAIL;
  Microsoft::WRL::ComPtr<IDMLDevice> directml;
  return export_of<decltype(&DMLCreateDevice1)>(LoadLibraryW(L"DirectML.dll"), "DMLCreateDevice1")(
      d3d12.Get(), DML_CREATE_DEVICE_FLAG_NONE, DML_FEATURE_LEVEL_5_0, IID_PPV_ARGS(&directml));
}
