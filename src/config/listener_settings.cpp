#include "config/listener_settings.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "config/durations.h"
#include "formats/files/input_file.h"
#include "formats/text.h"
#include "platforms/connection.h"

namespace berth::serve {
namespace {

constexpr std::size_t kMostPemBytes = std::size_t{1} << 20U;
constexpr std::size_t kMostNames = 100;
constexpr std::int64_t kMostRate = 1'000'000;

std::string read_pem(const JsonValue& key, const ConfigPlace& place) {
  // The message would show it as a path.
  if (key.text().find("-----BEGIN") != std::string_view::npos)
    key.fail("must name a file, not hold its text");
  const std::filesystem::path path = place.resolve(key);
  return key.in_place([&path] {
    std::string text = read_bytes(path, kMostPemBytes);
    if (text.find("-----BEGIN") == std::string::npos)
      throw InputError(path.string(), "is not in the PEM format; convert it from DER, PFX or UTF-16");
    return text;
  });
}

std::string read_name(const JsonValue& value) {
  std::string name = lower_case(value.name());
  const auto allowed = [](char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '.' || letter == '-' || letter == '_';
  };
  if (!std::ranges::all_of(name, allowed))
    value.fail("must be a DNS name without a port, such as berth.example");
  return name;
}

ListenerLimits read_limits(const JsonObject& table) {
  ListenerLimits limits;
  const auto read = [&table](std::string_view key, std::int64_t& limit, std::int64_t least,
                             std::int64_t most) {
    if (const auto value = table.find(key)) limit = value->whole_number(least, most);
  };
  read("max_body_bytes", limits.body_bytes, 1 << 10, 16 << 20);
  read("max_connections", limits.connections, 1, ListenerLimits::kMostConnections);
  read("max_connections_per_address", limits.connections_per_address, 1, ListenerLimits::kMostConnections);
  read("token_rate", limits.token_rate, 1, kMostRate);
  read("address_rate", limits.address_rate, 1, kMostRate);
  if (const auto timeout = table.find("request_timeout"))
    limits.request_ms = duration_within(*timeout, kSecond, 10 * kMinute);
  return limits;
}

}  // namespace

bool ListenerSettings::is_loopback() const {
  in_addr four{};
  if (inet_pton(AF_INET, address.host.c_str(), &four) == 1)
    return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  in6_addr six{};
  return inet_pton(AF_INET6, address.host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}

void ListenerSettings::refuse_exposure() const {
  if (is_loopback() || has_tls() || behind_tls_proxy) return;
  throw InputError(
      address.text() +
      " is not loopback, so tokens would travel in the clear; give tls_certificate and tls_key, or "
      "behind_tls_proxy = true if a proxy gives TLS");
}

std::span<const std::string_view> listener_keys() {
  static constexpr auto kKeys = std::to_array<std::string_view>(
      {"listen", "tls_certificate", "tls_key", "names", "behind_tls_proxy", "max_body_bytes",
       "max_connections", "max_connections_per_address", "request_timeout", "token_rate", "address_rate"});
  return kKeys;
}

ListenerSettings read_listener_settings(const JsonObject& serve_table, const ConfigPlace& place) {
  ListenerSettings settings{.limits = read_limits(serve_table)};
  const auto certificate = serve_table.find("tls_certificate");
  const auto key = serve_table.find("tls_key");
  if (certificate && key) {
    settings.certificate_pem = read_pem(*certificate, place);
    settings.key_pem = read_pem(*key, place);
  } else if (certificate || key) {
    serve_table.fail("give both tls_certificate and tls_key, or neither");
  }
  if (const auto names = serve_table.find("names")) {
    for (const JsonValue& name : names->items(kMostNames)) settings.names.push_back(read_name(name));
  }
  if (const auto proxy = serve_table.find("behind_tls_proxy")) settings.behind_tls_proxy = proxy->boolean();
  if (const auto listen = serve_table.find("listen")) {
    listen->in_place([&settings, text = listen->text()] {
      settings.address = parse_listen_address(text);
      settings.refuse_exposure();
    });
  }
  return settings;
}

}  // namespace berth::serve
