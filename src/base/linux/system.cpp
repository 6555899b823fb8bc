#include "base/system.h"

#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "base/environment.h"

namespace vulkite {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one
  return value != nullptr ? value : "";
}

std::string describe_system() {
  utsname names{};
  uname(&names);
  return fmt::format("{} {} {}, glibc {}", names.sysname, names.release, names.machine,
                     gnu_get_libc_version());
}

std::filesystem::path spelled_in_code_page(const std::filesystem::path& file) { return file; }

std::filesystem::path home_folder() {
  const std::filesystem::path home = environment_variable("HOME");
  return home.is_absolute() ? home : std::filesystem::path();
}

std::filesystem::path cache_folder() {
  if (std::filesystem::path given = environment_variable("XDG_CACHE_HOME"); given.is_absolute()) {
    return given;
  }
  const std::filesystem::path home = home_folder();
  return home.empty() ? home : home / ".cache";
}

}  // namespace vulkite
