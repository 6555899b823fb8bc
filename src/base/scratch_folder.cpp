#include "base/scratch_folder.h"

#include <random>
#include <system_error>

#include "base/error.h"

namespace vulkite {

ScratchFolder::ScratchFolder(const std::filesystem::path& parent, std::string_view prefix) {
  std::random_device random;
  std::error_code error;
  while (true) {
    path_ = parent / fmt::format("{}{:08x}", prefix, random());
    if (std::filesystem::create_directory(path_, error)) break;
    if (error) fail(ErrorCode::kInternal, "{}", error.message());
  }
  std::filesystem::permissions(path_, std::filesystem::perms::owner_all, error);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace vulkite
