// Where the API server is and who Berth is there: from a kubeconfig, or from a pod's service account.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platforms/connection.h"

namespace berth::kubernetes {

// [kubernetes]. What is empty is looked for as kubectl would.
struct Settings {
  std::filesystem::path kubeconfig;
  std::string context;
  std::filesystem::path service_account;  // A folder with token, ca.crt and namespace.
  HttpSettings http;                      // Its authority or fingerprint replaces the kubeconfig's.
};

Settings read_settings(const JsonValue& table, const ConfigPlace& place);

// Given in the kubeconfig itself, or in a file that may be replaced while Berth runs.
struct Material {
  std::string data;
  std::filesystem::path file;

  // Throws an InputError that shows none of it.
  std::string read() const;
};

// A program that prints an ExecCredential.
struct Plugin {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;
  std::string api_version;
  std::string install_hint;
};

struct Access {
  std::string context;  // Empty for a service account.
  std::string url;
  std::string space = "default";
  HttpSettings http;
  HttpFields headers;  // For impersonation.
  std::string basic_authorization;
  Material token;
  Material certificate;
  Material key;
  std::optional<Plugin> plugin;
};

// Reads local files only. Throws an InputError that shows no secret.
Access find_access(const Settings& settings);

}  // namespace berth::kubernetes
