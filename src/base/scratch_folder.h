#pragma once

#include <filesystem>
#include <string_view>

namespace vulkite {

// A new folder for this user alone. It is removed with what is left in it.
class ScratchFolder {
 public:
  // Its name starts with `prefix`. Throws with the system's reason.
  ScratchFolder(const std::filesystem::path& parent, std::string_view prefix);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace vulkite
