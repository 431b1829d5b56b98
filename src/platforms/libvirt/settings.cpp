#include "platforms/libvirt/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/json/object.h"
#include "formats/text.h"

namespace berth::libvirt {
namespace {

// "user@machine:port".
std::string_view authority_of(std::string_view uri) {
  const std::size_t scheme = uri.find("://");
  if (scheme == std::string_view::npos) return {};
  uri.remove_prefix(scheme + 3);
  return uri.substr(0, uri.find_first_of("/?"));
}

bool has_password(std::string_view uri) {
  const std::string_view authority = authority_of(uri);
  const std::size_t at = authority.rfind('@');
  return at != std::string_view::npos && authority.find(':') < at;
}

std::string read_uri(const JsonValue& value, std::string_view example) {
  const std::string_view uri = value.text();
  if (has_password(uri)) value.fail("must not hold a password; use an SSH key or a TLS certificate");
  if (uri.find("://") == std::string_view::npos)
    value.fail(fmt::format("expected a URI such as {}", example));
  return std::string(uri);
}

std::vector<std::string> read_names(const JsonObject& table, std::string_view key) {
  std::vector<std::string> names;
  if (const auto list = table.find(key)) {
    for (const JsonValue& item : list->items()) names.push_back(item.name());
  }
  return names;
}

HostSettings read_host(const JsonValue& value) {
  static constexpr std::array<std::string_view, 5> kKeys{"id", "uri", "peer_uri", "migration_uri", "bridges"};
  constexpr std::string_view kExample = "qemu+ssh://root@kvm1/system";
  const JsonObject table(value, kKeys);
  HostSettings host{.id = table.at("id").name(),
                    .uri = read_uri(table.at("uri"), kExample),
                    .bridges = read_names(table, "bridges")};
  const auto peer = table.find("peer_uri");
  host.peer_uri = peer ? read_uri(*peer, kExample) : host.uri;
  if (const auto uri = table.find("migration_uri")) host.migration_uri = read_uri(*uri, "tcp://10.0.0.1");
  return host;
}

std::vector<HostSettings> read_hosts(const JsonValue& list) {
  std::vector<HostSettings> hosts;
  for (const JsonValue& item : list.items(limits::kHosts)) {
    HostSettings host = read_host(item);
    for (const HostSettings& other : hosts) {
      if (other.id == host.id) item.fail(fmt::format("the id {} is used twice", in_quotes(host.id)));
      if (other.uri == host.uri) item.fail(fmt::format("has the same uri as {}", in_quotes(other.id)));
    }
    hosts.push_back(std::move(host));
  }
  if (hosts.empty()) list.fail("needs at least one host");
  std::ranges::sort(hosts, {}, &HostSettings::id);
  return hosts;
}

std::vector<std::string> read_shared_paths(const JsonValue& list) {
  std::vector<std::string> paths;
  for (const JsonValue& item : list.items()) {
    std::string path(item.text());
    while (path.ends_with('/')) path.pop_back();
    if (!path.starts_with('/')) item.fail("expected an absolute path below /, such as /srv/vms");
    paths.push_back(std::move(path));
  }
  return paths;
}

Millis read_time_limit(const JsonValue& value) {
  const Millis limit = value.duration();
  if (limit <= 0 || limit > kDay) value.fail("must be above zero, and at most a day");
  return limit;
}

GuardSettings read_guard(const JsonValue& value) {
  static constexpr std::array<std::string_view, 4> kKeys{"checkpoint", "restart", "roll_back", "keep"};
  const JsonObject table(value, kKeys);
  const auto read_set = [&table](std::string_view key) {
    const std::vector<std::string> names = read_names(table, key);
    return std::set(names.begin(), names.end());
  };
  GuardSettings guard{.checkpoint = read_set("checkpoint"),
                      .restart = read_set("restart"),
                      .roll_back = read_set("roll_back")};
  if (const auto keep = table.find("keep")) guard.keep = keep->whole_number(1, 100);
  for (const std::string& vm : guard.roll_back) {
    if (!guard.checkpoint.contains(vm) || !guard.restart.contains(vm))
      table.at("roll_back").fail(in_quotes(vm) + " must also be listed in checkpoint and in restart");
  }
  return guard;
}

constexpr std::string_view kStarterHead = R"([libvirt]
# timeout = "15s"              # A host that takes longer to answer counts as failed.
# shared_paths = ["/srv/vms"]  # The same on every host. Network storage pools need no entry.
# measure_dirty_rate = true    # Needs write access, and is skipped without it.
# auto_converge = true         # Slow a guest down when pre-copy cannot keep up with it.
# bandwidth_mib_per_s = 500    # A cap for each migration. There is none by default.
# unsafe_migration = false     # Migrate even where libvirt fears for the disks.
# checkpoint_timeout = "10m"   # For taking, deleting or restoring a checkpoint.

# What `berth guard` may do, and to which VMs.
# [libvirt.guard]
# checkpoint = ["solver"]      # Pauses them now and then. Their hosts need mtbf_s.
# restart = ["solver", "web"]  # Start them elsewhere once a BMC confirms that their host is off.
# roll_back = ["solver"]       # Restart these from the last checkpoint, losing later writes.
# keep = 2                     # Checkpoints for each VM.
)";

constexpr std::string_view kStarterHostKeys =
    R"(# peer_uri = "qemu+tls://kvm1/system"  # How other hosts reach it, if not by its uri.
# migration_uri = "tcp://10.0.0.1"     # Where memory is sent, if not to its host name.
# bridges = ["ovsbr0"]                 # Bridges that libvirt cannot list.
)";

}  // namespace

Settings read_settings(const JsonValue& table) {
  static constexpr std::array<std::string_view, 9> kKeys{
      "hosts",         "shared_paths",     "timeout", "checkpoint_timeout", "measure_dirty_rate",
      "auto_converge", "unsafe_migration", "guard",   "bandwidth_mib_per_s"};
  const JsonObject keys(table, kKeys);
  Settings settings{.hosts = read_hosts(keys.at("hosts"))};
  if (const auto value = keys.find("shared_paths")) settings.shared_paths = read_shared_paths(*value);
  if (const auto value = keys.find("timeout")) settings.timeout_ms = read_time_limit(*value);
  if (const auto value = keys.find("checkpoint_timeout"))
    settings.checkpoint_timeout_ms = read_time_limit(*value);
  if (const auto value = keys.find("measure_dirty_rate")) settings.measure_dirty_rate = value->boolean();
  if (const auto value = keys.find("auto_converge")) settings.auto_converge = value->boolean();
  if (const auto value = keys.find("unsafe_migration")) settings.unsafe_migration = value->boolean();
  if (const auto value = keys.find("bandwidth_mib_per_s"))
    settings.bandwidth_mib_per_s = value->whole_number(1, 1'000'000);
  if (const auto value = keys.find("guard")) settings.guard = read_guard(*value);
  return settings;
}

std::string starter_table(std::span<const std::string> uris) {
  static const std::array<std::string, 2> examples{"qemu+ssh://root@kvm1.example/system",
                                                   "qemu+ssh://root@kvm2.example/system"};
  std::string table(kStarterHead);
  std::set<std::string> ids;
  for (const std::string& uri : uris.empty() ? std::span<const std::string>(examples) : uris) {
    if (has_password(uri)) throw InputError("a libvirt URI must not hold a password");
    std::string id = uri_host(uri);
    for (std::size_t number = ids.size() + 1; id.empty() || ids.contains(id); ++number)
      id = fmt::format("host{}", number);
    table += fmt::format("\n[[libvirt.hosts]]\nid = {}  # Its name in plans.\nuri = {}  # As for virsh -c.\n",
                         json_quoted(id), json_quoted(uri));
    if (ids.empty()) table += kStarterHostKeys;
    ids.insert(id);
  }
  return table;
}

std::string uri_host(std::string_view uri) {
  std::string_view host = authority_of(uri);
  host.remove_prefix(host.rfind('@') + 1);
  return std::string(host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                           : host.substr(0, host.find(':')));
}

}  // namespace berth::libvirt
