#include "directml/library.h"

#include <fmt/ranges.h>

#include <set>
#include <vector>

#include "base/paths.h"
#include "base/shared_library.h"
#include "directml/result.h"
#include "directml/version.h"

namespace vulkite::directml {
namespace {

std::filesystem::path find_file(std::span<const std::filesystem::path> folders) {
  std::set<std::string> tried;
  for (const auto& folder : folders) {
    std::filesystem::path file = folder / "DirectML.dll";
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored)) return file;
    tried.insert(to_text(folder));
  }
  fail(ErrorCode::kNotFound, "there is no DirectML.dll in '{}', and the system's is never used",
       fmt::join(tried, "' or '"));
}

std::string version_of(const std::filesystem::path& file) {
  const SharedLibrary reader("version.dll");
  const DWORD size = reader.function<decltype(&GetFileVersionInfoSizeW)>("GetFileVersionInfoSizeW")(
      file.c_str(), nullptr);
  std::vector<std::byte> block(size);
  VS_FIXEDFILEINFO* info = nullptr;
  UINT info_size = 0;
  if (size == 0 ||
      reader.function<decltype(&GetFileVersionInfoW)>("GetFileVersionInfoW")(file.c_str(), 0, size,
                                                                             block.data()) == 0 ||
      reader.function<decltype(&VerQueryValueW)>("VerQueryValueW")(
          block.data(), L"\\", reinterpret_cast<void**>(&info), &info_size) == 0) {
    return "unknown";
  }
  return version_text(uint64_t{info->dwFileVersionMS} << 32U | info->dwFileVersionLS);
}

}  // namespace

Library::Library(std::span<const std::filesystem::path> folders)
    : file_(find_file(folders)),
      version_(version_of(file_)),
      create_device_(SharedLibrary(file_).function<decltype(create_device_)>("DMLCreateDevice1")) {}

ComPtr<IDMLDevice> Library::create_device(ID3D12Device* device) const {
  ComPtr<IDMLDevice> created;
  require(create_device_(device, DML_CREATE_DEVICE_FLAG_NONE, DML_FEATURE_LEVEL_5_0,
                         IID_PPV_ARGS(&created)),
          fmt::format("'{}', version {}, makes no device of feature level 5.0", to_text(file_),
                      version_));
  return created;
}

}  // namespace vulkite::directml
