#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "directml/com.h"

namespace vulkite::directml {

// The app's DirectML.dll, loaded by full path. By name, Windows' own older copy could win.
class Library {
 public:
  // Takes the first folder that has the file. Throws if none does, or if that cannot be used.
  explicit Library(std::span<const std::filesystem::path> folders);

  const std::filesystem::path& file() const { return file_; }
  const std::string& version() const { return version_; }

  // Throws unless both the library and the driver reach feature level 5.0.
  ComPtr<IDMLDevice> create_device(ID3D12Device* device) const;

 private:
  std::filesystem::path file_;
  std::string version_;
  decltype(&DMLCreateDevice1) create_device_ = nullptr;
};

}  // namespace vulkite::directml
