// One cloud of clouds.yaml, overlaid with its part of secure.yaml.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platforms/connection.h"
#include "platforms/yaml_file.h"

namespace berth::openstack {

class CloudEntry {
 public:
  // By the keys `cloud` and `clouds_file`, or else as OpenStack's own clients find it.
  CloudEntry(const JsonObject& table, const ConfigPlace& place);

  std::optional<std::string> text(const YamlFile::Keys& keys) const;
  std::optional<bool> flag(const std::string& key) const;
  // Checked as the addresses in berth.toml are.
  std::optional<std::string> url(const YamlFile::Keys& keys) const;
  // A relative one starts from the folder of clouds.yaml.
  std::optional<std::filesystem::path> path(const std::string& key) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string place_text() const;

  std::string name_;
  std::vector<YamlFile> files_;  // The last is clouds.yaml, and an earlier one overrides it.
};

}  // namespace berth::openstack
