#include "decide/explain/move_warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "decide/explain/wording.h"

namespace berth {
namespace {

// The worst that any of a VM's moves does to it.
using Exposures = std::map<VmId, Millis>;

void expose(Exposures& exposures, VmId vm, Millis duration) {
  exposures[vm] = std::max(exposures[vm], duration);
}

// "db for 4.2s and web for 900ms", longest first, since a long list is cut short.
std::string exposures_text(const Fleet& fleet, const Exposures& exposures) {
  std::multimap<Millis, VmId, std::greater<>> longest_first;
  for (const auto& [vm, duration] : exposures) longest_first.emplace(duration, vm);
  std::vector<std::string> entries;
  entries.reserve(exposures.size());
  for (const auto& [duration, vm] : longest_first)
    entries.push_back(fmt::format("{} for {}", name_of(fleet, vm), pause_text(duration)));
  return names_text(entries);
}

}  // namespace

std::vector<std::string> move_warnings(const Fleet& fleet, const Plan& plan,
                                       const MigrationSettings& settings) {
  Exposures paused;
  Exposures at_risk;
  for (const Action& action : plan.actions) {
    if (action.type != ActionType::kMigrate) continue;
    const MigrationEstimate estimate =
        estimate_migration(fleet.spec(action.vm), fleet.spec(action.from), fleet.spec(action.host), settings);
    if (!estimate.converges) expose(paused, action.vm, estimate.downtime_ms);
    if (estimate.post_copy_ms > 0) expose(at_risk, action.vm, estimate.post_copy_ms);
  }
  std::vector<std::string> warnings;
  if (!paused.empty()) {
    warnings.push_back(fmt::format(
        "pre-copy will not converge within the downtime limit of {}, and would have to pause {}; raise "
        "--downtime-limit, or use --copy-mode hybrid",
        pause_text(settings.downtime_limit_ms), exposures_text(fleet, paused)));
  }
  if (!at_risk.empty()) {
    warnings.push_back(
        "during post-copy a VM is lost if either host or the link between them fails; at risk: " +
        exposures_text(fleet, at_risk));
  }
  return warnings;
}

}  // namespace berth
