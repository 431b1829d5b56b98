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

// Slow CPU is a nuisance, and memory that runs out is an outage.
ScoreTerm overcommit_term(const Fleet& fleet) {
  const auto beyond = [&fleet](const Candidate& candidate, HostId host) {
    const HostSpec& spec = fleet.spec(host);
    const Resources taken = fleet.allocated(host) + candidate.size;
    const auto excess = [](std::int64_t given, std::int64_t real) {
      return std::clamp(ratio(given, std::max<std::int64_t>(real, 1)) - 1, 0.0, 10.0);
    };
    const double share = excess(taken.cpus, spec.size.cpus) +
                         4 * excess(taken.memory, spec.size.memory - spec.reserved_memory);
    return static_cast<Score>(share * kFullCost);
  };
  return {.name = "overcommitment", .weight = 2 * kFitWeight, .cost = beyond};
}

ScoreTable berth_terms(const Draft& draft) {
  const PlanSettings& settings = draft.settings();
  const PackOutlook& outlook = *settings.outlook;
  ScoreTable terms = pack_terms(draft.fleet(), outlook, settings.weights, kFitWeight);
  const auto degraded = [&outlook](const Candidate&, HostId host) {
    return outlook.degraded[host] ? kFullCost : 0;
  };
  if (std::ranges::count(outlook.degraded, true) > 0)
    terms.push_back({.name = "degraded host", .weight = 20 * kFitWeight, .cost = degraded});
  if (settings.goal == Goal::kPack) {
    terms.push_back(open_last());
    terms.back().weight = kFitWeight / 2;
  } else {
    // No host is about to be switched off, so an empty one is better than a warm or overcommitted one.
    terms.insert(terms.end(), {heat_term(draft, 2 * kFitWeight), overcommit_term(draft.fleet())});
  }
  return terms;
}

}  // namespace

ScoreTable target_terms(const Draft& draft, TargetStyle style) {
  ScoreTable terms{rules_term(draft.fleet(), false), rules_term(draft.fleet(), true)};
  if (style == TargetStyle::kTight) {
    terms.push_back(tight_fit());
  } else if (style == TargetStyle::kRoomy) {
    terms.insert(terms.end(), {heat_term(draft, kFitWeight / 2), headroom_term()});
  } else {
    std::ranges::move(berth_terms(draft), std::back_inserter(terms));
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
  const std::shared_ptr<const PackOutlook> given = std::move(settings.outlook);
  if (settings.spread) return settings;
  auto outlook = std::make_shared<PackOutlook>(snapshot, fleet, settings.now);
  // A given one has predictions for the first VMs. More may have been added since.
  if (given)
    std::copy_n(given->lasting.begin(), std::min(given->lasting.size(), fleet.vm_count()),
                outlook->lasting.begin());
  settings.outlook = std::move(outlook);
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
