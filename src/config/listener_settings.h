// Where `berth serve` listens, and how much it takes from its clients.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "io/page_server.h"

namespace berth {
class JsonObject;
struct ConfigPlace;
}  // namespace berth

namespace berth::serve {

struct ListenerLimits {
  static constexpr std::int64_t kMostConnections = 10'000;

  std::int64_t body_bytes = 256 << 10;
  std::int64_t connections = 512;
  std::int64_t connections_per_address = 128;
  Millis request_ms = 10 * kSecond;  // For a client to send one request.
  // Requests a second.
  std::int64_t token_rate = 50'000;
  std::int64_t address_rate = 200;  // Of those without a token.
};

struct ListenerSettings {
  ListenAddress address{"127.0.0.1", 8470};
  // Both empty for plain HTTP.
  std::string certificate_pem;
  std::string key_pem;
  std::vector<std::string> names;  // By which clients may call it, beside localhost and IP addresses.
  bool behind_tls_proxy = false;
  ListenerLimits limits;

  bool has_tls() const { return !certificate_pem.empty(); }
  bool is_loopback() const;
  // Whether only this machine can reach it, so that reading needs no token.
  bool is_private() const { return is_loopback() && !behind_tls_proxy; }
  // Throws an InputError if tokens would cross a network in the clear.
  void refuse_exposure() const;
};

// Its keys in [serve].
std::span<const std::string_view> listener_keys();
// Throws InputError.
ListenerSettings read_listener_settings(const JsonObject& serve_table, const ConfigPlace& place);

}  // namespace berth::serve
