#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <memory>
#include <vector>

#include "base/error.h"

namespace vulkite {

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : path_(path), handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread
  if (handle_ == nullptr) fail(ErrorCode::kNotFound, "{}", dlerror());
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorCode::kNotFound, "{} does not export {}", path_.string(), name);
  return address;
}

std::filesystem::path own_library_path() {
  // dladdr's name may be relative to a working directory that has since changed; the origin was
  // made absolute when the library loaded.
  Dl_info info{};
  void* link_map = nullptr;
  std::array<char, PATH_MAX> origin{};
  if (dladdr1(reinterpret_cast<void*>(&own_library_path), &info, &link_map, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(link_map, RTLD_DI_ORIGIN, origin.data()) != 0) {
    fail(ErrorCode::kInternal, "cannot find the path of vulkite's own library");
  }
  return (origin.data() / std::filesystem::path(info.dli_fname).filename()).lexically_normal();
}

std::filesystem::path library_that_holds(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return {};
  std::error_code error;
  const auto file = std::filesystem::canonical(info.dli_fname, error);
  return error ? info.dli_fname : file;
}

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

}  // namespace vulkite
