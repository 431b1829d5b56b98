#include "platforms/openstack/parts.h"
#include "platforms/registry.h"

namespace berth {
namespace {

Cluster connect_cloud(const JsonValue& table, const ConfigPlace& place) {
  const auto session = std::make_shared<openstack::Session>(openstack::read_settings(table, place));
  return {.inventory = openstack::make_inventory(session),
          .migrations = openstack::make_migrations(session),
          .maintenance = openstack::make_maintenance(session),
          .lifetimes = openstack::make_lifetimes(session),
          .guests = openstack::make_guests(session)};
}

std::string starter_table(std::span<const std::string> addresses) {
  if (addresses.size() > 1) throw InputError("openstack", "takes the name of one cloud in clouds.yaml");
  return "[openstack]\n"
         "# The cloud's name in clouds.yaml. Without it, the variable OS_CLOUD names it.\n" +
         (addresses.empty() ? R"(# cloud = "mycloud")" : "cloud = " + json_quoted(addresses.front())) + R"(
# Where clouds.yaml is, if not in this folder, ~/.config/openstack or /etc/openstack.
# clouds_file = "clouds.yaml"
# The password, if neither clouds.yaml nor secure.yaml has it: from a file, or from a variable.
# password_file = "openstack-password"
# password_env = "OS_PASSWORD"
# In place of the cloud's cacert: its authority, or the SHA-256 of the certificate of all its endpoints.
# ca_file = "ca.pem"
# fingerprint = "AB:CD:..."
# The time limit of each call.
# timeout = "30s"
# How many servers to ask for at a time.
# page_size = 1000
)";
}

}  // namespace

PlatformInfo openstack_platform() {
  return {.name = "openstack", .connect = connect_cloud, .starter_table = starter_table};
}

}  // namespace berth
