// Stands in for a vulkan-1.dll whose driver crashes, unless the drivers are hidden.

#include <windows.h>

#include <array>

namespace {

constexpr int kIncompatibleDriver = -9;

int create_instance() {
  std::array<char, MAX_PATH> list{};
  GetEnvironmentVariableA("VK_ICD_FILENAMES", list.data(), list.size());
  if (list[0] == '\0') RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr);
  return kIncompatibleDriver;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Vulkan sets the name
extern "C" __declspec(dllexport) decltype(&create_instance) vkGetInstanceProcAddr() {
  return &create_instance;
}
// NOLINTEND(readability-identifier-naming)
