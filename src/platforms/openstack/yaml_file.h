// A YAML file that holds secrets, so that no message about it quotes its values.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace berth::openstack {

// Every failure is an InputError that names the file.
class YamlFile {
 public:
  using Keys = std::vector<std::string>;  // From the root downwards.

  explicit YamlFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  // Absent if it is missing, null or empty.
  std::optional<std::string> text(const Keys& keys) const;
  // The names of the sections directly inside this one.
  std::vector<std::string> sections(const Keys& keys) const;

 private:
  struct Tree;
  std::filesystem::path path_;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace berth::openstack
