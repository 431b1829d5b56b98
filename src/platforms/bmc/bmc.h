// One host's management controller. Every call has a time limit, and throws a RemoteError.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "control/cluster.h"
#include "io/http.h"

namespace berth {

// For one thread at a time.
class Bmc {
 public:
  enum class Switch : std::uint8_t { kOn, kGracefulOff };

  virtual ~Bmc() = default;

  // False only once the power is fully off.
  virtual bool is_on() = 0;
  virtual Power::Reading read() = 0;
  virtual void press(Switch which) = 0;
  // Throws the refusal that `press` would, as far as can be known without switching.
  virtual void check(Switch which) = 0;
};

struct IpmiSettings {
  std::string address;
  std::int64_t port = 0;
  std::string user;
  std::string password;
  std::int64_t cipher = 0;
  std::string privilege;  // As ipmitool spells it.
  Millis timeout_ms = 0;
};

struct RedfishSettings {
  std::string url;
  std::string system;  // Its id. Empty where the service has only one.
  std::string user;
  std::string password;
  HttpSettings http;
};

std::unique_ptr<Bmc> ipmi_bmc(IpmiSettings settings);
std::unique_ptr<Bmc> redfish_bmc(RedfishSettings settings);

}  // namespace berth
