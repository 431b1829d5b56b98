#include "platforms/openstack/cloud_entry.h"

#include <algorithm>

#include "base/phrases.h"
#include "formats/text.h"
#include "platforms/local_lookups.h"

namespace berth::openstack {
namespace {

using Path = std::filesystem::path;

std::vector<Path> usual_folders() {
  std::vector<Path> folders{"."};
  if (const Path config = environment_variable("XDG_CONFIG_HOME"); !config.empty())
    folders.push_back(config / "openstack");
  if (const Path home = environment_variable("HOME"); !home.empty())
    folders.push_back(home / ".config/openstack");
  folders.insert(folders.end(), {"/etc/xdg/openstack", "/etc/openstack"});
  return folders;
}

std::optional<Path> first_file(const std::vector<Path>& folders, const std::string& stem) {
  for (const Path& folder : folders) {
    for (const char* suffix : {".yaml", ".yml", ".json"}) {
      if (is_there(folder / (stem + suffix))) return folder / (stem + suffix);
    }
  }
  return std::nullopt;
}

std::optional<Path> usual_file(const char* variable_name, const std::string& stem) {
  if (Path named = environment_variable(variable_name); !named.empty()) return named;
  return first_file(usual_folders(), stem);
}

}  // namespace

CloudEntry::CloudEntry(const JsonObject& table, const ConfigPlace& place) {
  const auto given = table.find("clouds_file");
  const auto clouds = given ? place.resolve(*given) : usual_file("OS_CLIENT_CONFIG_FILE", "clouds");
  if (!clouds) {
    table.fail(
        "found no clouds.yaml in this folder, ~/.config/openstack or /etc/openstack; "
        "give its path as clouds_file");
  }
  // The secrets of some other clouds.yaml must not be sent to the cloud that this one names.
  const auto secure =
      given ? first_file({clouds->parent_path()}, "secure") : usual_file("OS_CLIENT_SECURE_FILE", "secure");
  if (secure) files_.emplace_back(*secure);
  files_.emplace_back(*clouds);

  const auto cloud = table.find("cloud");
  name_ = cloud ? cloud->name() : environment_variable("OS_CLOUD");
  std::vector<std::string> known = files_.back().sections({"clouds"});
  if (std::ranges::count(known, name_) > 0) return;
  if (known.empty()) throw InputError(clouds->string(), "has no cloud under the key clouds");
  std::ranges::transform(known, known.begin(), in_quotes);
  if (name_.empty())
    table.fail("needs cloud, or the variable OS_CLOUD; " + clouds->string() + " has " + list_text(known));
  throw InputError(clouds->string(), "has no cloud " + in_quotes(name_) + ", only " + list_text(known));
}

std::optional<std::string> CloudEntry::text(const YamlFile::Keys& keys) const {
  YamlFile::Keys from_root{"clouds", name_};
  from_root.insert(from_root.end(), keys.begin(), keys.end());
  for (const YamlFile& file : files_) {
    if (auto found = file.text(from_root)) return found;
  }
  return std::nullopt;
}

std::optional<bool> CloudEntry::flag(const std::string& key) const {
  const auto written = text({key});
  if (!written) return std::nullopt;
  const std::string word = lower_case(*written);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(key + " must be true or false");
}

std::optional<std::string> CloudEntry::url(const YamlFile::Keys& keys) const {
  const auto written = text(keys);
  if (!written) return std::nullopt;
  // A slip in the layout can join the next line, which may be a secret, to the address.
  if (written->find_first_of(" \t\n") != std::string::npos) fail(keys.back() + " has a space in it");
  const JsonDocument address = parse_json(json_quoted(*written), place_text() + ": " + keys.back(), "a URL");
  return read_url(JsonValue(address));
}

std::optional<Path> CloudEntry::path(const std::string& key) const {
  const auto written = text({key});
  if (!written) return std::nullopt;
  return path_from(files_.back().path().parent_path(), *written);
}

std::string CloudEntry::place_text() const {
  return files_.back().path().string() + ": cloud " + in_quotes(name_);
}

void CloudEntry::fail(const std::string& cause) const { throw InputError(place_text(), cause); }

}  // namespace berth::openstack
