// Hosts' power, by IPMI, Redfish and Wake-on-LAN.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/cluster.h"
#include "platforms/bmc/settings.h"

namespace berth {

class BmcPower : public Power {
 public:
  struct Answer {
    std::optional<bool> on;
    std::optional<Reading> reading;
    std::string failure;  // Why either is missing.
  };

  // Reads [power], and throws an InputError for a bad one. Nothing is contacted until first use.
  BmcPower(const JsonValue& table, const ConfigPlace& place)
      : settings_(read_switch_settings(table, place)) {}

  bool manages(const std::string& host) const override;
  void switch_on(const std::string& host) override;
  void switch_off(const std::string& host) override;
  std::optional<bool> is_on(const std::string& host) override;
  Reading read(const std::string& host) override;

  // Empty for a host that the table does not list.
  std::string method(const std::string& host) const;

  // Asks those of `hosts` that have a controller, many at once and the first first. A quick look
  // takes no readings. Failures are reported, not thrown.
  std::map<std::string, Answer> survey(const std::vector<std::string>& hosts, Inventory::Look look);
  // With a snapshot, it also checks that the table and the controllers agree with it.
  std::vector<Diagnosis> diagnose(const Snapshot* snapshot);

 private:
  Bmc* bmc_of(const std::string& host) const;
  const HostSwitch& managed(const std::string& host) const;

  SwitchSettings settings_;
};

}  // namespace berth
