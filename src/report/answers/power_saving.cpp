#include "report/answers/power_saving.h"

#include <cmath>

#include "report/text.h"

namespace berth {

std::optional<PowerSaving> power_saving(const Snapshot& snapshot, const ExplainedPlan& plan) {
  PowerSaving saving;
  double at_idle = 0;
  for (const HostId host : plan.before.ids()) {
    if (plan.before[host] == plan.after[host]) continue;
    const HostSpec& spec = snapshot.hosts[host].spec;
    if (spec.watts.empty()) return std::nullopt;
    saving.typical_curve |= spec.watts_estimated;
    const auto count = [&](const HostFigures& figures, double sign) {
      if (!is_up(figures.state)) return;
      saving.idle_only |= !figures.cpu_used && figures.vms > 0;
      saving.watts += sign * spec.watts_at(figures.cpu_used.value_or(0));
      at_idle += sign * spec.watts_at(0);
    };
    count(plan.before[host], 1);
    count(plan.after[host], -1);
  }
  if (saving.idle_only) saving.watts = at_idle;
  return saving;
}

std::string power_section(const std::optional<PowerSaving>& saving) {
  if (!saving) return '\n' + paragraph("the saving is unknown, as some hosts have no watts.", "Power: ");
  std::vector<std::string> doubts;
  if (saving->typical_curve) doubts.emplace_back("from typical power curves");
  if (saving->idle_only) doubts.emplace_back("at idle, as some VMs' load is unknown");
  return '\n' + paragraph((saving->watts < 0 ? "adds " : "saves ") + number_text(std::abs(saving->watts), 0) +
                              " W" + (doubts.empty() ? "." : " (estimated " + list_text(doubts) + ")."),
                          "Power: ");
}

}  // namespace berth
