#pragma once
// Direct3D's headers, and what differs between MSVC and mingw-w64 in using them.

#define DML_TARGET_VERSION_USE_LATEST
#if defined(__MINGW32__) && !defined(_Maybenull_)
#define _Maybenull_  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#endif

// clang-format off: each needs those before it
#include "base/windows/win32.h"
#include <unknwn.h>
#include <wrl/client.h>
#include <initguid.h>  // defines the GUIDs, so that no import library is needed
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <directx/DirectML.h>
#include <dxguids/dxguids.h>
#include <dxgi1_4.h>
// clang-format on

#include <bit>
#include <cstdint>

#ifdef __MINGW32__
__CRT_UUID_DECL(IDMLDevice, 0x6dbd6437, 0x96fd, 0x423f, 0xa9, 0x8c, 0xae, 0x5e, 0x7c, 0x2a, 0x57,
                0x3f)
#endif

namespace vulkite::directml {

using Microsoft::WRL::ComPtr;

// Calls a method that returns a structure. mingw-w64 spells out the hidden parameter.
template <class Object, class Interface, class Result>
Result returned(Object* object, Result (STDMETHODCALLTYPE Interface::*method)()) {
  return (object->*method)();
}

template <class Object, class Interface, class Result>
Result returned(Object* object, Result* (STDMETHODCALLTYPE Interface::*method)(Result*)) {
  Result result{};
  (object->*method)(&result);
  return result;
}

// Null if the object lacks the interface.
template <class Interface>
ComPtr<Interface> query(IUnknown* object) {
  ComPtr<Interface> found;
  if (object != nullptr) object->QueryInterface(IID_PPV_ARGS(&found));
  return found;
}

inline uint64_t luid_number(LUID luid) { return std::bit_cast<uint64_t>(luid); }

}  // namespace vulkite::directml
