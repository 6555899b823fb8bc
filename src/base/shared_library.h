#pragma once

#include <filesystem>
#include <set>

namespace vulkite {

// A library loaded at run time. It stays mapped for the life of the process, because drivers and
// runtimes leave threads and exit handlers behind that an unload would pull the code from.
class SharedLibrary {
 public:
  // `path` is absolute, or the bare name of a system library, which on Windows is one in System32.
  // Throws kNotFound with the loader's own reason.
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

// The absolute path of the file that holds this code.
std::filesystem::path own_library_path();

// That of the loaded library which holds `address`, with links followed. Empty if there is none.
std::filesystem::path library_that_holds(const void* address);

// The address of `symbol` in each loaded library that exports it.
std::set<void*> find_exports(const char* symbol);

}  // namespace vulkite
