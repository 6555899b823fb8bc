#include "base/shared_library.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/paths.h"
#include "base/windows/win32.h"

// clang-format off: after windows.h
#include <psapi.h>
// clang-format on

namespace vulkite {
namespace {

constexpr DWORD kLongestPath = 32768;

// Null if none does. Unless pinned, the module may be unloaded at any time.
HMODULE module_that_holds(const void* address, DWORD flags) noexcept {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

// Never unloaded, so that registering again finds the Vulkan instance that is already there.
const void* const kOwnModule = module_that_holds(&kLongestPath, GET_MODULE_HANDLE_EX_FLAG_PIN);

std::string reason_not_loaded(const std::filesystem::path& path, DWORD code) {
  std::error_code ignored;
  if (code == ERROR_MOD_NOT_FOUND && is_full_path(path) && std::filesystem::exists(path, ignored)) {
    return "a DLL that it needs is missing, such as the Visual C++ runtime";
  }
  if (code == ERROR_BAD_EXE_FORMAT) return "it is not a DLL for this processor";
  return windows_error_text(code);
}

// No choice of flags searches the working directory or PATH, for the DLL or for those it needs.
HMODULE load_module(const std::filesystem::path& path) {
  const DWORD search = is_full_path(path)
                           ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
                           : LOAD_LIBRARY_SEARCH_SYSTEM32;
  const std::filesystem::path with_backslashes = std::filesystem::path(path).make_preferred();
  DWORD app_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &app_mode);  // or a damaged file opens a dialog
  HMODULE module = LoadLibraryExW(with_backslashes.c_str(), nullptr, search);
  const DWORD code = GetLastError();
  SetThreadErrorMode(app_mode, nullptr);
  if (module == nullptr) {
    fail(ErrorCode::kNotFound, "{}: {}", to_text(path), reason_not_loaded(path, code));
  }
  return module;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : path_(path), handle_(load_module(path)) {}

void* SharedLibrary::symbol(const char* name) const {
  FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (address == nullptr) fail(ErrorCode::kNotFound, "{} does not export {}", to_text(path_), name);
  return reinterpret_cast<void*>(address);
}

std::filesystem::path own_library_path() { return library_that_holds(kOwnModule); }

std::filesystem::path library_that_holds(const void* address) {
  HMODULE module = module_that_holds(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  if (module == nullptr) return {};
  std::wstring name(kLongestPath, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), kLongestPath));
  return name;
}

std::set<void*> find_exports(const char* symbol) {
  std::vector<HMODULE> modules(4096);
  DWORD size_bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(),
                     static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &size_bytes);
  modules.resize(std::min(modules.size(), size_bytes / sizeof(HMODULE)));
  std::set<void*> addresses;
  for (HMODULE module : modules) {
    addresses.insert(reinterpret_cast<void*>(GetProcAddress(module, symbol)));
  }
  addresses.erase(nullptr);
  return addresses;
}

}  // namespace vulkite
