#include "platforms/proxmox/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include "formats/text.h"

namespace berth::proxmox {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"url", "token_id", "token_file", "token_env", "ca_file", "fingerprint",
                                     "fingerprints", "timeout", "restart_containers", "copy_local_disks"});
constexpr std::size_t kMostAddresses = 64;

std::string read_node_url(const JsonValue& value) {
  constexpr std::string_view kApiRoot = "/api2/json";
  std::string url = read_url(value);
  if (!url.starts_with("https://"))
    value.fail("must begin with https://, since every request holds the token");
  if (url.ends_with(kApiRoot)) url.resize(url.size() - kApiRoot.size());
  return url;
}

std::vector<Address> read_addresses(const JsonObject& table, const ConfigPlace& place) {
  const JsonValue urls = table.at("url");
  const HttpSettings http = read_http_settings(table, place);
  std::vector<Address> addresses;
  for (const JsonValue& url :
       urls.kind() == JsonKind::kArray ? urls.items(kMostAddresses) : std::vector{urls})
    addresses.push_back({read_node_url(url), http});
  if (addresses.empty()) urls.fail("lists no node");

  if (const auto list = table.find("fingerprints")) {
    if (table.find("fingerprint") || table.find("ca_file"))
      list->fail("cannot be combined with fingerprint or ca_file");
    const std::vector<JsonValue> prints = list->items();
    if (prints.size() != addresses.size())
      list->fail(fmt::format("must have one entry for each url, in the same order: {}, not {}",
                             addresses.size(), prints.size()));
    for (std::size_t at = 0; at < prints.size(); ++at)
      addresses[at].http.fingerprint =
          prints[at].in_place([text = trimmed(prints[at].text())] { return canonical_fingerprint(text); });
  }
  return addresses;
}

bool fits_header(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char letter) { return letter > ' ' && letter <= '~' && letter != '='; });
}

std::string read_token_id(const JsonValue& value) {
  std::string id = value.name();
  // It is not quoted, since people paste the secret along with it.
  if (id.find('!', id.find('@')) == std::string::npos || !fits_header(id))
    value.fail("must look like berth@pve!plan, without the secret");
  return id;
}

}  // namespace

Settings read_settings(const JsonValue& value, const ConfigPlace& place) {
  const JsonObject table(value, kKeys);
  Settings settings{.addresses = read_addresses(table, place),
                    .token_id = read_token_id(table.at("token_id"))};
  const std::optional<std::string> secret = read_secret(table, "token", place);
  if (!secret) table.fail("needs token_file or token_env, for the token's secret");
  if (!fits_header(*secret)) table.fail("the token's secret must be only the value that pveum printed");
  settings.token_secret = *secret;
  if (const auto flag = table.find("restart_containers"))
    settings.consent.restart_containers = flag->boolean();
  if (const auto flag = table.find("copy_local_disks")) settings.consent.copy_local_disks = flag->boolean();
  return settings;
}

std::string starter_table(std::span<const std::string> addresses) {
  std::vector<std::string> urls;
  for (const std::string& address : addresses) urls.push_back(json_quoted(address));
  if (urls.empty()) urls.push_back(json_quoted("https://pve1.example.com:8006"));
  return fmt::format(R"([proxmox]
# One or more nodes. Reads fall back on the next when one is down or has no quorum.
url = [{}]
# A read-only token. On any node:
#   pveum user add berth@pve
#   pveum acl modify / --users berth@pve --roles PVEAuditor
#   pveum user token add berth@pve plan --privsep 0
token_id = "berth@pve!plan"
# Where its secret is: a variable, or a file.
token_env = "BERTH_PROXMOX_TOKEN"
# token_file = "proxmox.token"
# For the cluster's own certificates: a copy of /etc/pve/pve-root-ca.pem,
# ca_file = "pve-root-ca.pem"
# or the SHA-256 that `pvenode cert info` prints, for each url.
# fingerprints = ["AB:CD:..."]
# The limit on each request.
# timeout = "30s"
# A running container stops, moves and starts again.
# restart_containers = false
# Disks on local storage are copied, which can take hours.
# copy_local_disks = false
)",
                     fmt::join(urls, ", "));
}

}  // namespace berth::proxmox
