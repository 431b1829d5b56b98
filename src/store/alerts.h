// What needs an operator's attention now.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "store/database.h"

namespace berth {

struct Alert {
  enum class Severity : std::uint8_t { kInfo, kWarning, kCritical };
  static constexpr std::array<std::string_view, 3> kSeverityNames{"info", "warning", "critical"};

  std::string kind;     // "host_failed". With the cluster and the subject, it tells alerts apart.
  std::string subject;  // The id of a host, rule, service or plan. Empty for the whole cluster.
  Severity severity = Severity::kWarning;
  std::string text;  // A sentence without its full stop.
  // The service fills these in.
  std::string cluster;
  Millis since = 0;

  std::string_view severity_name() const { return kSeverityNames.at(static_cast<std::size_t>(severity)); }
  bool operator==(const Alert&) const = default;
};

// The worst first, then the oldest.
std::vector<Alert> stored_alerts(Database& records);
void store_alerts(Database& records, const std::string& cluster, const std::vector<Alert>& alerts);

}  // namespace berth
