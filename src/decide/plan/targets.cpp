#include "decide/plan/targets.h"

#include <algorithm>

#include "decide/pack/outlook.h"
#include "decide/place/terms.h"

namespace berth {
namespace {

constexpr Score kSoftRuleWeight = 10 * kFitWeight;
// In a large fleet, the `berth` policy's target is the best of this many of the fullest hosts.
constexpr std::size_t kBerthCandidates = 24;

// What the VM would add to its rules' breaches by being on the host, against being nowhere.
ScoreTerm rules_term(const Fleet& fleet, bool soft) {
  const auto breaches = [&fleet, soft](const Candidate& candidate, HostId host) {
    const RuleBook& rules = fleet.rules();
    const HostId from = fleet.host_of(candidate.vm);
    std::int64_t added = 0;
    for (const RuleId rule : rules.of(candidate.vm)) {
      // A group that is whole follows its first member, wherever that goes.
      const bool follows =
          from && !soft && rules[rule].type == RuleType::kTogether && rules.breach(rule) == 0;
      if (rules[rule].soft != soft || follows) continue;
      added += rules.breach_change(rule, from, host) - rules.breach_change(rule, from, {});
    }
    return std::min<std::int64_t>(added, 50) * kFullCost;
  };
  return {.name = soft ? "soft rules" : "hard rules",
          .weight = soft ? kSoftRuleWeight : 100 * kSoftRuleWeight,
          .cost = breaches};
}

// Nothing up to half the hot limit, then rising to a full cost at the limit.
ScoreTerm heat_term(const Draft& draft, Score weight) {
  const auto heat = [&draft](const Candidate& candidate, HostId host) {
    const UseBook& use = draft.fleet().use();
    const MilliCpus own = draft.fleet().host_of(candidate.vm) == host ? 0 : use.cpu(candidate.vm).value_or(0);
    const double share = ratio(use.least_cpu(host) + own, std::max<MilliCpus>(draft.hot_limit(host), 1));
    return static_cast<Score>(std::clamp(2 * share - 1, 0.0, 2.0) * kFullCost);
  };
  return {.name = "CPU use", .weight = weight, .cost = heat};
}

bool is_partly_measured(const Fleet& fleet) {
  for (const HostId host : fleet.hosts()) {
    if (!fleet.use().knows_cpu(host)) return fleet.use().knows_any_cpu();
  }
  return false;
}

// It outweighs all but hard rules, so known use alone decides only where no host is sure to stay cool.
ScoreTerm worst_heat_term(const Draft& draft) {
  const auto might_run_hot = [&draft](const Candidate& candidate, HostId host) {
    return draft.heat_misfit(candidate.vm, host, Caution::kWorstUse) == Misfit::kNone ? 0 : kFullCost;
  };
  return {.name = "might run hot", .weight = 600 * kFitWeight, .cost = might_run_hot};
}

ScoreTerm unknown_use_term(const Fleet& fleet) {
  const auto unknown = [&fleet](const Candidate&, HostId host) {
    const double share = ratio(fleet.use().most_cpu(host) - fleet.use().least_cpu(host),
                               std::max<MilliCpus>(fleet.spec(host).size.cpus, 1));
    return static_cast<Score>(std::min(share, 10.0) * kFullCost);
  };
  return {.name = "unknown CPU use", .weight = kFitWeight, .cost = unknown};
}

ScoreTerm headroom_term() {
  const auto fullness = [](const Candidate& candidate, const HostGroup& hosts) {
    const Resources taken = hosts.capacity - hosts.most_free + candidate.size;
    const double share = std::max(ratio(taken.cpus, std::max<MilliCpus>(hosts.capacity.cpus, 1)),
                                  ratio(taken.memory, std::max<Mebibytes>(hosts.capacity.memory, 1)));
    return static_cast<Score>(std::min(share, 10.0) * kFullCost);
  };
  return {.name = "fullness", .weight = kFitWeight, .least_cost = fullness};
}

}  // namespace

ScoreTable target_terms(const Draft& draft, TargetStyle style) {
  ScoreTable terms{rules_term(draft.fleet(), false), rules_term(draft.fleet(), true)};
  if (style == TargetStyle::kTight) {
    terms.push_back(tight_fit());
  } else if (style == TargetStyle::kRoomy) {
    terms.insert(terms.end(), {heat_term(draft, kFitWeight / 2), headroom_term()});
  } else {
    const PlanSettings& settings = draft.settings();
    std::ranges::move(pack_terms(draft.fleet(), *settings.outlook, settings.weights, kFitWeight),
                      std::back_inserter(terms));
    // An empty host that is on is better than a warm one, unless the goal is to have fewer.
    terms.push_back(open_last());
    terms.back().weight = kFitWeight / 2;
    if (settings.goal != Goal::kPack) terms.push_back(heat_term(draft, 2 * kFitWeight));
  }
  if (is_partly_measured(draft.fleet()))
    terms.insert(terms.end(), {worst_heat_term(draft), unknown_use_term(draft.fleet())});
  return terms;
}

Placer target_placer(const Draft& draft, TargetStyle style) {
  Placer placer(draft.fleet(), target_terms(draft, style), HostSearch::kIndex);
  if (style == TargetStyle::kBerth) placer.settle_after(kBerthCandidates, kFitWeight * kFullCost);
  return placer;
}

PlanSettings with_outlook(PlanSettings settings, const Snapshot& snapshot, const Fleet& fleet) {
  if (!settings.spread) settings.outlook = std::make_shared<PackOutlook>(snapshot, fleet, settings.now);
  return settings;
}

TargetChooser chooser_for(const Draft& draft, Placer& placer) {
  return [&draft, &placer](VmId vm, const HostFilter& allowed) {
    const VmSpec& spec = draft.fleet().spec(vm);
    Candidate candidate{.vm = vm, .size = spec.held()};
    const HostId verified = placer.best_host(candidate, allowed);
    if (verified || !spec.needs || !draft.draining(draft.fleet().host_of(vm))) return verified;
    candidate.allow_unverified = true;
    return placer.best_host(candidate, allowed);
  };
}

}  // namespace berth
