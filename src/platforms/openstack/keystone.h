// Logging in, and finding the other services in the catalog.
#pragma once

#include <string>
#include <vector>

#include "platforms/openstack/settings.h"

namespace berth::openstack {

struct Endpoint {
  std::string type;
  std::string interface;
  std::string region;
  std::string url;
};

struct Login {
  std::string token;
  Millis renew_at = 0;  // By this machine's clock.
  std::string user_id;
  std::string project_id;
  std::vector<std::string> roles;
  std::vector<Endpoint> catalog;

  // Nova's default policy gives everything that Berth needs to this role, and to no other.
  bool is_admin() const;
};

Login log_in(HttpClient& client, const Settings& settings);

// Without its last slash. Throws a RemoteError unless exactly one fits the region and interface.
std::string endpoint_url(const Login& login, const Settings& settings, const std::string& type);

}  // namespace berth::openstack
