// A folder for output files, which does not outlast a failure to write them.
#pragma once

#include <filesystem>
#include <vector>

namespace berth {

class OutputFolder {
 public:
  // Makes the folder, and any on the way to it. Throws InputError.
  explicit OutputFolder(std::filesystem::path path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  // Removes those that it made, if they are still empty.
  ~OutputFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;  // The innermost first.
};

}  // namespace berth
