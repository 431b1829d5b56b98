#include "formats/trace_files.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "formats/text.h"

namespace berth {

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& dir) {
  std::vector<std::filesystem::path> paths;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(dir)) paths.push_back(entry.path());
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(dir.string(), "cannot be read as a folder: " + error.code().message());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::filesystem::path> find_trace_files(const std::filesystem::path& dir, std::string_view name) {
  std::vector<std::filesystem::path> paths = list_folder(dir);
  std::erase_if(paths, [name](const std::filesystem::path& path) {
    const std::string found = lower_case(path.filename().string());
    return found != name && found != std::string(name) + ".gz";
  });
  return paths;
}

}  // namespace berth
