#include "decide/upgrade/drain_targets.h"

#include <algorithm>

#include "decide/place/terms.h"

namespace berth {
namespace {

// A host's label is twice its turn, plus one if it holds a long-lived VM.
ScoreTerm turn_term() {
  const auto cost = [](const Candidate&, const HostGroup& hosts) { return hosts.label / 2 * kFullCost; };
  // Above fit and lifetimes together, since a second move costs more than either; below soft rules.
  return {.name = "its own upgrade", .weight = 3 * kFitWeight, .least_cost = cost};
}

ScoreTerm lifetime_term() {
  const auto cost = [](const Candidate& candidate, const HostGroup& hosts) {
    return candidate.lifetime_class == hosts.label % 2 ? 0 : kFullCost;
  };
  return {.name = "lifetimes", .weight = kFitWeight, .least_cost = cost};
}

ScoreTable terms_for(const Draft& draft, TargetStyle style, const VmOutlook& outlook,
                     const UpgradeSettings& settings) {
  ScoreTable terms = target_terms(draft, style);
  if (settings.drain_to_upgraded) terms.push_back(turn_term());
  if (outlook.tells_lifetimes_apart()) terms.push_back(lifetime_term());
  return terms;
}

}  // namespace

DrainTargets::DrainTargets(const Draft& draft, const VmOutlook& outlook, const UpgradeSettings& settings)
    : fleet_(draft.fleet()),
      outlook_(outlook),
      turns_(fleet_.host_count()),
      roomy_(fleet_, terms_for(draft, TargetStyle::kRoomy, outlook, settings), HostSearch::kIndex),
      tight_(fleet_, target_terms(draft, TargetStyle::kTight), HostSearch::kIndex) {}

void DrainTargets::set_turn(HostId host, Turn turn) {
  turns_[host] = turn;
  refresh(host);
}

void DrainTargets::refresh(HostId host) {
  const auto lasting = [this](VmId vm) { return fleet_.spec(vm).active() && outlook_.long_lived(vm); };
  const bool lasts = outlook_.tells_lifetimes_apart() && std::ranges::any_of(fleet_.vms_on(host), lasting);
  roomy_.set_label(host, 2 * static_cast<int>(turns_[host]) + (lasts ? 1 : 0));
}

HostId DrainTargets::choose(VmId vm, TargetStyle style, const HostFilter& allowed) {
  Placer& placer = style == TargetStyle::kRoomy ? roomy_ : tight_;
  const VmSpec& spec = fleet_.spec(vm);
  return placer.best_host({.vm = vm, .size = spec.held(), .lifetime_class = outlook_.long_lived(vm) ? 1 : 0},
                          allowed);
}

}  // namespace berth
