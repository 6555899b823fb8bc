#pragma once
// What the doubles share. A test describes each adapter by a name made of words:
//
//   graphics generic core     its D3D12 attributes
//   gpu npu accelerator       its hardware type
//   integrated software       its properties
//   lavapipe                  its LUID is that which sharing/shared_handles.cpp gives Vulkan's
//   broken-generic            it makes no device at level 1_0_GENERIC
//   heaps no-heaps            its answer to the OPTIONS19 query, which otherwise fails
//   own-memory                its memory is not unified

#include <windows.h>

#include <array>
#include <cstdio>
#include <string>
#include <string_view>

namespace doubles {

inline bool has_word(const std::string& name, std::string_view word) {
  return (' ' + name + ' ').contains(' ' + std::string(word) + ' ');
}

inline std::string variable(const char* name) {
  std::array<char, 4096> value{};
  GetEnvironmentVariableA(name, value.data(), value.size());
  return value.data();
}

// Tests read these lines.
inline void note(const std::string& event) {
  std::fputs(("double: " + event + '\n').c_str(), stderr);
  std::fflush(stderr);
}

template <class Function>
Function export_of(HMODULE library, const char* name) {
  void* address = reinterpret_cast<void*>(GetProcAddress(library, name));
  return reinterpret_cast<Function>(address);
}

// In factory_double.cpp, for device_double.cpp, which sees COM through its C declarations.
std::string name_of_adapter(void* adapter, LUID& luid);
void* new_configuration();
void* new_sentinel(void (*on_release)(void*), void* state);

}  // namespace doubles
