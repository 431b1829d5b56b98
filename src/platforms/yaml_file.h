// A YAML file that holds secrets, so that no message about it quotes its values.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace berth {

// Every failure is an InputError that names the file.
class YamlFile {
 public:
  using Keys = std::vector<std::string>;  // From the root downwards. In a list, "0" is the first item.

  explicit YamlFile(const std::filesystem::path& path, std::size_t most_bytes = std::size_t{1} << 20U);

  const std::filesystem::path& path() const { return path_; }
  // Absent if it is missing, null or empty.
  std::optional<std::string> text(const Keys& keys) const;
  // The names of the sections directly inside this one.
  std::vector<std::string> sections(const Keys& keys) const;
  // The keys of each item of this list.
  std::vector<Keys> items(const Keys& keys) const;
  bool has(const Keys& keys) const;

 private:
  struct Tree;
  std::filesystem::path path_;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace berth
