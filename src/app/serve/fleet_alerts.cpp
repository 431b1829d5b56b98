#include "app/serve/fleet_alerts.h"

#include <fmt/core.h>

#include "app/serve/alert_book.h"
#include "decide/explain/wording.h"
#include "fleet/fleet.h"

namespace berth::serve {
namespace {

using Severity = Alert::Severity;

void add_host_alerts(const ClusterView& view, const Fleet& fleet, HostId id, std::vector<Alert>& alerts) {
  const SnapshotHost& host = view.snapshot.hosts[id];
  const auto add = [&](const char* kind, Severity severity, const std::string& fault) {
    alerts.push_back({kind, host.spec.name, severity, host.spec.name + ' ' + fault});
  };
  if (host.state == HostState::kFailed) add("host_failed", Severity::kCritical, "does not answer");
  if (!host.degraded.empty()) add("host_degraded", Severity::kWarning, "is degraded: " + host.degraded);
  if (!is_up(host.state)) return;
  if (view.figures[id].cpu_used > view.settings.hot_cpu)
    add(kHostHot, Severity::kWarning,
        fmt::format("uses more than {:g}% of its cpus", view.settings.hot_cpu * 100));
  if (!fleet.free(id).covers({}))
    add("host_overfull", Severity::kWarning, "has given its VMs more than its overcommit ratios allow");
}

}  // namespace

std::vector<Alert> fleet_alerts(const ClusterView& view, const Fleet& fleet) {
  std::vector<Alert> alerts;
  for (const HostId host : fleet.hosts()) add_host_alerts(view, fleet, host, alerts);
  const RuleBook& rules = fleet.rules();
  for (const RuleId rule : rules.ids()) {
    if (rules[rule].soft || rules.breach(rule) == 0) continue;
    alerts.push_back({"rule_broken", rules[rule].name, Severity::kWarning,
                      fmt::format("the rule {} is broken", rule_text(fleet, rule))});
  }
  return alerts;
}

Alert unreachable_alert(const std::string& cause) {
  return {.kind = "unreachable",
          .severity = Severity::kCritical,
          .text = "the cluster cannot be read, so nothing is planned: " + cause};
}

}  // namespace berth::serve
