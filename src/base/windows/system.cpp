#include "base/system.h"

#include <fmt/format.h>

#include <array>

#include "base/deadline.h"
#include "base/environment.h"
#include "base/paths.h"
#include "base/shared_library.h"
#include "base/windows/win32.h"

namespace vulkite {
namespace {

std::filesystem::path folder_in_variable(const char* name) {
  const std::filesystem::path folder = to_path(environment_variable(name));
  return is_full_path(folder) ? folder : std::filesystem::path();
}

}  // namespace

Clock::time_point Clock::now() noexcept {
  LARGE_INTEGER ticks{};
  LARGE_INTEGER rate{};
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  const std::chrono::seconds whole(ticks.QuadPart / rate.QuadPart);
  return time_point(whole + duration(ticks.QuadPart % rate.QuadPart * period::den / rate.QuadPart));
}

std::string to_utf8(std::wstring_view text) {
  std::string converted(text.size() * 3, '\0');
  converted.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                       converted.data(), static_cast<int>(converted.size()),
                                       nullptr, nullptr));
  return converted;
}

std::string windows_error_text(DWORD code) {
  std::array<wchar_t, 512> buffer{};
  const DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                      nullptr, code, 0, buffer.data(), buffer.size(), nullptr);
  const std::string words = to_utf8({buffer.data(), length});
  return fmt::format("{} (error {})", words.substr(0, words.find_last_not_of(". \r\n") + 1), code);
}

// Not getenv(), whose copy misses what the app has set since it started.
std::string environment_variable(const char* name) {
  const std::wstring wide_name = to_path(name).native();
  std::wstring value(GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
  const DWORD length =
      GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size()));
  return length < value.size() ? to_utf8({value.data(), length}) : "";
}

// Not GetVersionEx(), which answers by the app's manifest.
std::string describe_system() {
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  SharedLibrary("ntdll.dll").function<LONG(WINAPI*)(OSVERSIONINFOW*)>("RtlGetVersion")(&version);
  std::string text = fmt::format("Windows {}.{}.{}", version.dwMajorVersion, version.dwMinorVersion,
                                 version.dwBuildNumber);
  for (void* ask : find_exports("wine_get_version")) {
    text += fmt::format(", Wine {}", reinterpret_cast<const char* (*)()>(ask)());
  }
  return text;
}

std::filesystem::path spelled_in_code_page(const std::filesystem::path& file) {
  if (GetACP() == CP_UTF8) return file;
  BOOL lacks_a_letter = FALSE;
  WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, file.c_str(), -1, nullptr, 0, nullptr,
                      &lacks_a_letter);
  return lacks_a_letter == FALSE ? file : short_path(file);
}

std::filesystem::path short_path(const std::filesystem::path& file) {
  std::wstring name(GetShortPathNameW(file.c_str(), nullptr, 0), L'\0');
  name.resize(GetShortPathNameW(file.c_str(), name.data(), static_cast<DWORD>(name.size())));
  return name.empty() ? file : std::filesystem::path(name);
}

std::filesystem::path home_folder() { return folder_in_variable("USERPROFILE"); }

std::filesystem::path cache_folder() { return folder_in_variable("LOCALAPPDATA"); }

}  // namespace vulkite
