#pragma once

#ifdef _WIN32
#define VULKITE_EXPORT __declspec(dllexport)
#else
#define VULKITE_EXPORT [[gnu::visibility("default")]]
#endif

namespace vulkite {

// For names and wording. Code that calls the system is in each folder's linux/ and windows/.
#ifdef _WIN32
inline constexpr bool kIsWindows = true;
#else
inline constexpr bool kIsWindows = false;
#endif

// A folder that nobody can make.
inline constexpr const char* kNowhere = kIsWindows ? "C:/<nowhere>" : "/dev/null";

}  // namespace vulkite
