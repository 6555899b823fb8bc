#pragma once

#include <filesystem>

namespace vulkite {

// A library loaded at run time. It stays mapped for the life of the process, because drivers and
// runtimes leave threads and exit handlers behind that an unload would pull the code from.
class SharedLibrary {
 public:
  // `path` is absolute, or the bare name of a system library. Throws kNotFound with the loader's
  // own reason.
  explicit SharedLibrary(const std::filesystem::path& path);

  // Throws kNotFound if the library does not export `name`.
  template <class FunctionPointer>
  FunctionPointer function(const char* name) const {
    return reinterpret_cast<FunctionPointer>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::filesystem::path path_;
  void* handle_;
};

}  // namespace vulkite
