#include "host/diagnosis_libraries.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <memory>
#include <set>

#include "base/shared_library.h"

namespace vulkite::host {
namespace {

using GetProcAddr = void* (*)(void* instance, const char* name);

std::string file_that_holds(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return "";
  std::error_code error;
  const auto file = std::filesystem::canonical(info.dli_fname, error);
  return error ? info.dli_fname : file.string();
}

// Vulkan 1.0 lacks the function that tells.
VulkanLibrary describe(void* get_proc_addr) {
  const auto ask = reinterpret_cast<int32_t (*)(uint32_t*)>(
      reinterpret_cast<GetProcAddr>(get_proc_addr)(nullptr, "vkEnumerateInstanceVersion"));
  uint32_t version = 1U << 22U;
  if (ask != nullptr) ask(&version);
  return {file_that_holds(get_proc_addr), vulkan_version_text(version)};
}

// The address of `symbol` in each loaded library that exports it.
std::set<void*> find_exports(const char* symbol) {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* found) noexcept {
        try {
          static_cast<decltype(files)*>(found)->emplace_back(info->dlpi_name);
          return 0;
        } catch (const std::bad_alloc&) {
          return 1;
        }
      },
      &files);
  std::set<void*> addresses;
  for (const std::string& file : files) {
    const std::unique_ptr<void, int (*)(void*)> library(
        dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
    if (library) addresses.insert(dlsym(library.get(), symbol));
  }
  addresses.erase(nullptr);
  return addresses;
}

}  // namespace

std::string vulkan_version_text(uint32_t version) {
  return fmt::format("{}.{}.{}", version >> 22U & 0x7FU, version >> 12U & 0x3FFU, version & 0xFFFU);
}

VulkanLibrary vulkan_loader() {
  return describe(SharedLibrary("libvulkan.so.1").function<void*>("vkGetInstanceProcAddr"));
}

std::vector<VulkanLibrary> vulkan_drivers() {
  std::vector<VulkanLibrary> drivers;
  for (void* address : find_exports("vk_icdGetInstanceProcAddr")) {
    drivers.push_back(describe(address));
  }
  return drivers;
}

std::vector<VulkanLibrary> vulkan_layers() {
  std::vector<VulkanLibrary> layers;
  for (const void* address : find_exports("vkNegotiateLoaderLayerInterfaceVersion")) {
    layers.push_back({.path = file_that_holds(address)});
  }
  return layers;
}

}  // namespace vulkite::host
