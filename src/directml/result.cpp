#include "directml/result.h"

#include <array>

namespace vulkite::directml {
namespace {

struct Meaning {
  uint32_t result;
  std::string_view name;
  std::string_view text;
  ErrorCode code;
};

// Not the system's texts: it lacks some, and the rest are in the user's language.
constexpr auto kMeanings = std::to_array<Meaning>({
    {0x80004001, "E_NOTIMPL", "the runtime lacks this call", ErrorCode::kUnsupported},
    {0x80004002, "E_NOINTERFACE", "the runtime is too old for this", ErrorCode::kUnsupported},
    {0x80004005, "E_FAIL", "no cause is given", ErrorCode::kInternal},
    {0x8007000E, "E_OUTOFMEMORY", "memory is exhausted", ErrorCode::kOutOfMemory},
    {0x80070057, "E_INVALIDARG", "the runtime or the driver refuses the request",
     ErrorCode::kUnsupported},
    {0x887A0001, "DXGI_ERROR_INVALID_CALL", "a command was invalid", ErrorCode::kInternal},
    {0x887A0004, "DXGI_ERROR_UNSUPPORTED", "the library or the driver lacks the feature level",
     ErrorCode::kUnsupported},
    {0x887A0005, "DXGI_ERROR_DEVICE_REMOVED", "it was unplugged, or its driver stopped or changed",
     ErrorCode::kDeviceLost},
    {0x887A0006, "DXGI_ERROR_DEVICE_HUNG", "its work took too long, and Windows reset it",
     ErrorCode::kDeviceLost},
    {0x887A0007, "DXGI_ERROR_DEVICE_RESET", "a fault, perhaps another program's, reset it",
     ErrorCode::kDeviceLost},
    {0x887A0020, "DXGI_ERROR_DRIVER_INTERNAL_ERROR", "its driver failed", ErrorCode::kDeviceLost},
    {0x887A0036, "DXGI_ERROR_ALREADY_EXISTS", "the process has a device of another runtime",
     ErrorCode::kUnsupported},
    {0x887E0003, "D3D12_ERROR_INVALID_REDIST", "this Windows cannot load that D3D12Core.dll",
     ErrorCode::kUnsupported},
});

const Meaning* find_meaning(HRESULT result) {
  const auto bits = static_cast<uint32_t>(result);
  for (const Meaning& meaning : kMeanings) {
    if (meaning.result == bits) return &meaning;
  }
  return nullptr;
}

}  // namespace

std::string describe_result(HRESULT result) {
  std::string text = fmt::format("{:08X}", static_cast<uint32_t>(result));
  const Meaning* meaning = find_meaning(result);
  if (meaning != nullptr) text += fmt::format(" ({}: {})", meaning->name, meaning->text);
  return text;
}

ErrorCode code_of(HRESULT result) {
  const Meaning* meaning = find_meaning(result);
  return meaning != nullptr ? meaning->code : ErrorCode::kInternal;
}

void require(HRESULT result, std::string_view context) {
  if (FAILED(result)) fail(code_of(result), "{}: {}", context, describe_result(result));
}

}  // namespace vulkite::directml
