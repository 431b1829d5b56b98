#include "formats/files/output_folder.h"

#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/error.h"

namespace berth {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  std::error_code failure;
  for (fs::path dir = path_; dir.has_relative_path() && !fs::exists(dir, failure); dir = dir.parent_path())
    made_.push_back(dir);
  fs::create_directories(path_, failure);
  if (failure) throw InputError(path_.string(), "cannot be made a folder: " + failure.message());
}

OutputFolder::~OutputFolder() {
  for (const fs::path& dir : made_) rmdir(dir.c_str());
}

}  // namespace berth
