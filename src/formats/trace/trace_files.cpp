#include "formats/trace/trace_files.h"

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

std::vector<std::filesystem::path> find_misnamed_files(const std::filesystem::path& dir,
                                                       std::string_view name) {
  const auto words_of = [](std::string_view file) {
    return column_key(file.substr(0, file.find_first_of(".(")));
  };
  const std::string meant = words_of(name);
  std::vector<std::filesystem::path> paths = list_folder(dir);
  std::erase_if(paths, [&](const std::filesystem::path& path) {
    const std::string found = words_of(path.filename().string());
    // One slip turns a short name into another word, such as gpu.
    constexpr std::size_t kShortName = 3;
    const bool is_near =
        meant.size() > kShortName ? is_near_miss(found, meant) : found + 's' == meant || found == meant + 's';
    return found != meant && !is_near;
  });
  return paths;
}

}  // namespace berth
