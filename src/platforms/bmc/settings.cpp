#include "platforms/bmc/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include "platforms/words.h"

namespace berth {
namespace {

constexpr Millis kUsualTimeout = 10 * kSecond;

// The keys that [power] may give for all hosts, and `own`.
std::vector<std::string_view> keys_with(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> keys{"enabled", "user",      "password_file", "password_env", "timeout",
                                     "cipher",  "privilege", "ca_file",       "broadcast",    "wake_port"};
  keys.insert(keys.end(), own);
  return keys;
}

// A host's table, with [power] behind it.
class HostTable {
 public:
  HostTable(const JsonValue& host, const JsonObject& common, const ConfigPlace& place)
      : own_(host,
             keys_with({"ipmi", "port", "redfish", "system", "fingerprint", "mac", "shutdown_command"})),
        common_(common),
        place_(place) {}

  std::optional<JsonValue> find(std::string_view key) const {
    const std::optional<JsonValue> value = own_.find(key);
    return value ? value : common_.find(key);
  }
  JsonValue at(std::string_view key) const {
    if (const auto value = find(key)) return *value;
    fail(fmt::format("needs {}, here or in [power]", key));
  }
  std::string password() const {
    std::optional<std::string> secret = read_secret(own_, "password", place_);
    if (!secret) secret = read_secret(common_, "password", place_);
    if (!secret) fail("needs password_file or password_env, here or in [power]");
    return *secret;
  }
  HttpSettings http() const {
    const HttpSettings usual = read_http_settings(common_, place_);
    HttpSettings http = read_http_settings(own_, place_);
    if (http.ca_file.empty() && http.fingerprint.empty()) http.ca_file = usual.ca_file;
    if (!own_.find("timeout")) http.timeout_ms = common_.find("timeout") ? usual.timeout_ms : kUsualTimeout;
    return http;
  }
  // A key that would be ignored is probably a mistake.
  void refuse_without(std::string_view needed, std::initializer_list<std::string_view> keys) const {
    if (own_.find(needed)) return;
    for (const std::string_view key : keys) {
      if (const auto value = own_.find(key)) value->fail(fmt::format("is only for a host with {}", needed));
    }
  }
  [[noreturn]] void fail(const std::string& cause) const { own_.fail(cause); }

 private:
  JsonObject own_;
  const JsonObject& common_;
  const ConfigPlace& place_;
};

// A zero byte would cut it short on a command line.
std::string read_word(const JsonValue& value) {
  if (value.text().find('\0') != std::string_view::npos) value.fail("holds a zero byte");
  return std::string(value.text());
}

std::string read_address(const JsonValue& value) {
  std::string address = value.name();
  if (!is_plain_word(address, ".-_:%") || std::ranges::count(address, ':') == 1)
    value.fail("expected a host name or an address alone; the port has a key of its own");
  return address;
}

IpmiSettings read_ipmi(const HostTable& table, const HostSwitch& host) {
  constexpr auto kPrivileges = std::to_array<std::string_view>({"user", "operator", "administrator"});
  constexpr std::array kSpelt{"USER", "OPERATOR", "ADMINISTRATOR"};
  constexpr std::int64_t kUsualPort = 623;
  constexpr std::int64_t kSha256Suite = 17;
  const std::optional<JsonValue> port = table.find("port");
  const std::optional<JsonValue> cipher = table.find("cipher");
  const std::optional<JsonValue> privilege = table.find("privilege");
  const std::size_t least_privilege = host.enabled ? 1 : 0;
  return {.address = read_address(table.at("ipmi")),
          .port = port ? port->whole_number(1, UINT16_MAX) : kUsualPort,
          .user = read_word(table.at("user")),
          .password = table.password(),
          // Suite 0 has no authentication.
          .cipher = cipher ? cipher->whole_number(1, kSha256Suite) : kSha256Suite,
          .privilege = kSpelt.at(privilege ? privilege->word(kPrivileges) : least_privilege),
          .timeout_ms = host.timeout_ms};
}

RedfishSettings read_redfish(const HostTable& table) {
  constexpr std::string_view kRoot = "/redfish/v1";
  std::string url = read_url(table.at("redfish"));
  if (url.ends_with(kRoot)) url.resize(url.size() - kRoot.size());
  const std::optional<JsonValue> system = table.find("system");
  return {.url = url,
          .system = system ? system->name() : "",
          .user = table.at("user").name(),
          .password = table.password(),
          .http = table.http()};
}

std::vector<std::string> read_command(const JsonValue& command) {
  std::vector<std::string> words;
  for (const JsonValue& word : command.items()) words.push_back(read_word(word));
  if (words.empty() || words.front().empty()) command.fail("needs a program, followed by its arguments");
  return words;
}

HostSwitch read_host(const HostTable& table) {
  if (table.find("ipmi") && table.find("redfish")) table.fail("has both ipmi and redfish; keep one");
  table.refuse_without("ipmi", {"port", "cipher", "privilege"});
  table.refuse_without("redfish", {"system", "ca_file", "fingerprint"});
  table.refuse_without("mac", {"broadcast", "wake_port"});

  HostSwitch host{.method = "wake-on-lan", .timeout_ms = table.http().timeout_ms};
  if (const auto enabled = table.find("enabled")) host.enabled = enabled->boolean();
  if (table.find("ipmi")) {
    host.bmc = ipmi_bmc(read_ipmi(table, host));
    host.method = "ipmi";
  } else if (table.find("redfish")) {
    host.bmc = redfish_bmc(read_redfish(table));
    host.method = "redfish";
  }
  if (const auto mac = table.find("mac")) {
    const JsonValue broadcast = table.at("broadcast");
    host.wake_target = read_wake_target(*mac, broadcast, table.at("wake_port"));
  }
  if (!host.bmc && !host.wake_target) table.fail("needs ipmi, redfish or mac");
  if (const auto command = table.find("shutdown_command")) host.shutdown_command = read_command(*command);
  return host;
}

}  // namespace

SwitchSettings read_switch_settings(const JsonValue& table, const ConfigPlace& place) {
  const JsonObject common(table, keys_with({"hosts", "survey_time"}));
  SwitchSettings settings;
  if (const auto time = common.find("survey_time")) {
    settings.survey_ms = time->duration();
    if (settings.survey_ms <= 0) time->fail("must be above zero");
  }
  const std::optional<JsonValue> hosts = common.find("hosts");
  if (!hosts) return settings;
  for (const JsonValue& host : hosts->members(limits::kSnapshotHosts))
    settings.hosts.emplace(host.key(), read_host(HostTable(host, common, place)));
  return settings;
}

}  // namespace berth
