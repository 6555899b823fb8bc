#include "base/shared_library.h"

#include <dlfcn.h>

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

}  // namespace vulkite
