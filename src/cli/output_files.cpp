#include "cli/output_files.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.h"
#include "base/platform.h"
#include "cli/files.h"
#include "cli/npy.h"

namespace vulkite::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxStemBytes = 240;  // file systems allow a name 255
constexpr std::string_view kEscapedLetters = kIsWindows ? R"(%/\:*?"<>|)" : R"(%/\)";

// Windows takes these for devices, in any folder and before any extension.
bool names_a_device(std::string_view stem) {
  std::string word(stem.substr(0, stem.find_first_of(". ")));
  for (char& letter : word) letter = static_cast<char>(std::toupper(static_cast<uint8_t>(letter)));
  if (word.starts_with("COM") || word.starts_with("LPT")) {
    const std::string_view number = std::string_view(word).substr(3);
    return (number.size() == 1 && std::isdigit(static_cast<uint8_t>(number[0])) != 0) ||
           number == "¹" || number == "²" || number == "³";
  }
  const std::initializer_list<std::string_view> devices{"CON", "PRN",    "AUX",
                                                        "NUL", "CONIN$", "CONOUT$"};
  return std::ranges::contains(devices, word);
}

}  // namespace

std::string output_file_name(const std::string& name, size_t index) {
  std::string stem;
  for (const char letter : name) {
    const auto byte = static_cast<uint8_t>(letter);
    const bool is_plain = byte >= ' ' && !kEscapedLetters.contains(letter) &&
                          !(kIsWindows && stem.empty() && names_a_device(name));
    stem += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  if (stem.size() > kMaxStemBytes) {
    size_t end = kMaxStemBytes;
    while (end > 0 && (static_cast<uint8_t>(stem[end]) & 0xC0U) == 0x80U) --end;  // inside a letter
    stem = fmt::format("{}%~{}", stem.substr(0, end), index);  // no escape gives "%~"
  }
  return stem + ".npy";
}

std::vector<fs::path> write_outputs(const fs::path& folder, const std::vector<std::string>& names,
                                    const std::vector<Array>& arrays) {
  const Staging staging(folder);
  std::vector<fs::path> paths;
  std::set<fs::path> written;
  for (size_t index = 0; index < names.size(); ++index) {
    const fs::path& path = paths.emplace_back(folder / output_file_name(names[index], index));
    if (!written.insert(path).second) continue;  // the model lists one value twice
    if (fs::exists(staging.stand_in_for(path))) {
      fail_to_write(path, "this file system cannot tell it from another output's file");
    }
    std::ofstream file(staging.stand_in_for(path), std::ios::binary);
    write_npy(file, arrays[index]);
    file.close();
    if (!file) fail_to_write(path, system_reason());
  }
  for (const fs::path& path : written) fs::rename(staging.stand_in_for(path), path);
  return paths;
}

}  // namespace vulkite::cli
