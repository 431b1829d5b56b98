// How adapters find the files that other systems' own clients use.
#pragma once

#include <filesystem>
#include <string>

#include "io/environment.h"

namespace berth {

// False also where this user cannot tell.
inline bool is_there(const std::filesystem::path& path) {
  std::error_code unseen;
  return std::filesystem::exists(path, unseen);
}

// From `folder`, unless it is absolute or begins with ~/.
inline std::filesystem::path path_from(const std::filesystem::path& folder, const std::string& written) {
  const std::filesystem::path home = environment_variable("HOME");
  return written.starts_with("~/") && !home.empty() ? home / written.substr(2) : folder / written;
}

}  // namespace berth
