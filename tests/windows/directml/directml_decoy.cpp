// The DirectML.dll of an older Windows: it has no feature level that a model of today needs.

#include <cstdint>
#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming): Microsoft's name
extern "C" __declspec(dllexport) uint32_t DMLCreateDevice1() {
  std::fputs("double: the decoy was called\n", stderr);
  std::fflush(stderr);
  return 0x887A0004;  // DXGI_ERROR_UNSUPPORTED
}
