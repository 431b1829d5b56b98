#include "decide/upgrade/drain_targets.h"

#include <algorithm>
#include <limits>
#include <map>

#include "decide/place/admission.h"
#include "decide/place/terms.h"

namespace berth {
namespace {

constexpr int kTurns = 3;
constexpr std::size_t kMostKinds = 32;
// With more hosts, a search for each VM would be most of a schedule's work.
constexpr std::size_t kMostHostsForExactSearch = 2000;
// Less than a wrong turn or lifetime class costs.
constexpr Score kNearEnough = kFitWeight * kFullCost / 4;

// A host's label packs its set of tags, its turn, and whether it holds a long-lived VM.
int label_of(int kind, Turn turn, bool lasts) {
  return 2 * (kTurns * kind + static_cast<int>(turn)) + (lasts ? 1 : 0);
}
int kind_of(int label) { return label / 2 / kTurns; }
int turn_of(int label) { return label / 2 % kTurns; }
int lasts(int label) { return label % 2; }

// It changes no choice, and lets the index pass over all the hosts that lack a tag at once.
ScoreTerm tags_term(const std::vector<bool>& suits_kind) {
  const auto cost = [&suits_kind](const Candidate&, const HostGroup& hosts) {
    return suits_kind[kind_of(hosts.label)] ? 0 : kFullCost;
  };
  return {.name = "tags", .weight = 100'000 * kFitWeight, .least_cost = cost};
}

ScoreTerm turn_term() {
  const auto cost = [](const Candidate&, const HostGroup& hosts) { return turn_of(hosts.label) * kFullCost; };
  // Above fit and lifetimes together, since a second move costs more than either; below soft rules.
  return {.name = "its own upgrade", .weight = 3 * kFitWeight, .least_cost = cost};
}

ScoreTerm lifetime_term() {
  const auto cost = [](const Candidate& candidate, const HostGroup& hosts) {
    return candidate.lifetime_class == lasts(hosts.label) ? 0 : kFullCost;
  };
  return {.name = "lifetimes", .weight = kFitWeight, .least_cost = cost};
}

ScoreTable roomy_terms(const Draft& draft, const VmOutlook& outlook, const UpgradeSettings& settings) {
  ScoreTable terms = target_terms(draft, TargetStyle::kRoomy);
  if (settings.drain_to_upgraded) terms.push_back(turn_term());
  if (outlook.tells_lifetimes_apart()) terms.push_back(lifetime_term());
  return terms;
}

}  // namespace

DrainTargets::DrainTargets(const Draft& draft, const VmOutlook& outlook, const UpgradeSettings& settings)
    : fleet_(draft.fleet()),
      outlook_(outlook),
      minds_turns_(settings.drain_to_upgraded),
      turns_(fleet_.host_count()),
      roomy_(fleet_, roomy_terms(draft, outlook, settings), HostSearch::kIndex),
      tight_(fleet_, target_terms(draft, TargetStyle::kTight), HostSearch::kIndex) {
  // Kind 0 is for the hosts beyond the limit, and suits every VM.
  std::map<std::vector<std::string>, int> kinds;
  for (const HostId host : fleet_.hosts()) {
    const std::vector<std::string>& tags = fleet_.spec(host).tags;
    if (kinds.size() < kMostKinds && kinds.try_emplace(tags, kinds.size() + 1).second)
      examples_.push_back(host);
    kinds_.add(kinds.contains(tags) ? kinds.at(tags) : 0);
  }
  suits_kind_.assign(kinds.size() + 1, true);
  if (kinds.size() > 1) roomy_.add_term(tags_term(suits_kind_));
}

void DrainTargets::set_turn(HostId host, Turn turn) {
  turns_[host] = turn;
  latest_.clear();
  refresh(host);
}

void DrainTargets::refresh(HostId host) {
  const auto lasting = [this](VmId vm) { return fleet_.spec(vm).active() && outlook_.long_lived(vm); };
  const bool holds_lasting =
      outlook_.tells_lifetimes_apart() && std::ranges::any_of(fleet_.vms_on(host), lasting);
  roomy_.set_label(host, label_of(kinds_[host], turns_[host], holds_lasting));
}

HostId DrainTargets::choose(VmId vm, DrainStyle style, const HostFilter& allowed) {
  if (style == DrainStyle::kSnug && minds_turns_) {
    for (const Turn turn : {Turn::kNone, Turn::kLate}) {
      const HostFilter of_turn = [&](HostId host) { return turns_[host] == turn && allowed(host); };
      if (const HostId host = best_of(tight_, vm, of_turn)) return host;
    }
  }
  return best_of(style == DrainStyle::kRoomy ? roomy_ : tight_, vm, allowed);
}

HostId DrainTargets::best_of(Placer& placer, VmId vm, const HostFilter& allowed) {
  const Candidate candidate{
      .vm = vm, .size = fleet_.spec(vm).held(), .lifetime_class = outlook_.long_lived(vm) ? 1 : 0};
  for (std::size_t kind = 0; kind < examples_.size(); ++kind)
    suits_kind_[kind + 1] = missing_tag(fleet_.spec(vm), fleet_.spec(examples_[kind])) == nullptr;
  if (&placer == &roomy_ && fleet_.host_count() > kMostHostsForExactSearch && fleet_.rules().of(vm).empty())
    return nearly_best(candidate, allowed);
  const RuleId confining = fleet_.rules().first_hard(vm, RuleType::kOnHosts);
  if (confining && !fleet_.rules()[confining].hosts.empty())
    return placer.best_among(candidate, fleet_.rules()[confining].hosts, allowed);
  return placer.best_host(candidate, allowed);
}

// A VM follows the last one like it, until that host is clearly worse than when it was the best.
HostId DrainTargets::nearly_best(const Candidate& candidate, const HostFilter& allowed) {
  auto& [host, score] = latest_[{suits_kind_, candidate.lifetime_class}];
  if (host && takes(host, candidate.vm, allowed) && roomy_.score(candidate, host) <= score + kNearEnough)
    return host;
  host = roomy_.best_host(candidate, allowed);
  if (host) score = roomy_.score(candidate, host);
  return host;
}

bool DrainTargets::takes(HostId host, VmId vm, const HostFilter& allowed) const {
  return host != fleet_.host_of(vm) && allowed(host) && may_place(fleet_, vm, host);
}

}  // namespace berth
