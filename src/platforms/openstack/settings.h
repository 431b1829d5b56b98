// How to reach one cloud: the table [openstack], and the entry of clouds.yaml that it names.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "platforms/connection.h"

namespace berth::openstack {

struct Settings {
  std::string auth_url;    // It ends in /v3.
  std::string login_body;  // What Keystone is sent for a token. It holds the secret.
  std::string region;      // Empty for the only one.
  std::string interface = "public";
  std::map<std::string, std::string> endpoint_overrides;  // By service type.
  HttpSettings http;
  std::size_t page_size = 1000;
};

// Throws an InputError that never shows a secret.
Settings read_settings(const JsonValue& table, const ConfigPlace& place);

}  // namespace berth::openstack
