#include "decide/reserve/newcomer_ranker.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/random.h"
#include "decide/pack/outlook.h"
#include "decide/place/terms.h"
#include "decide/plan/targets.h"
#include "decide/plan/tenant_term.h"

namespace berth::serve {
namespace {

// A search scores this many of the fullest hosts. If the best of them is poor, it tries a sample of the whole
// fleet, or for the sake of a soft rule goes on through all of it.
constexpr std::size_t kCandidates = 32;
constexpr std::size_t kSampled = 16;
constexpr Score kPoor = kFitWeight * kFullCost;

// Without weights, target_terms leaves out the `berth` policy's own terms. Hosts to drain are the caller's.
PlanSettings without_packing(PlanSettings settings, const Snapshot& snapshot, const Fleet& fleet) {
  settings.weights = {};
  settings.drain.clear();
  return with_outlook(std::move(settings), snapshot, fleet);
}

}  // namespace

NewcomerRanker::NewcomerRanker(Fleet& fleet, const Snapshot& snapshot, const PlanSettings& settings)
    : fleet_(fleet),
      draft_(fleet, without_packing(settings, snapshot, fleet)),
      scorer_(fleet, settings.weights, HostSearch::kIndex),
      placer_(fleet, terms(draft_.settings()), HostSearch::kIndex) {
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.active()) count_tenant(vm.tenant, vm.host, +1);
  }
}

ScoreTable NewcomerRanker::terms(const PlanSettings& settings) {
  const TargetStyle style = usual_style(settings);
  ScoreTable table = target_terms(draft_, style);
  table.push_back(tenant_term(style, [this](HostId host) {
    if (asking_tenant_ == nullptr) return 0;
    const auto found = std::ranges::lower_bound(*asking_tenant_, host, {}, &Presence::host);
    return found != asking_tenant_->end() && found->host == host ? found->vms : 0;
  }));
  if (style != TargetStyle::kBerth) return table;

  settings.outlook->inform(scorer_);
  const double scale = static_cast<double>(kFitWeight * kFullCost) / std::max(scorer_.total_weight(), 1.0);
  const auto packing = [this, scale](const Candidate& candidate, HostId host) {
    const PerTerm<float> costs = scorer_.costs(candidate.vm, host);
    return static_cast<Score>(scale * std::accumulate(costs.begin(), costs.end(), 0.0));
  };
  table.push_back({.name = "packing",
                   .least_cost = [](const Candidate&, const HostGroup&) { return -kFitWeight * kFullCost; },
                   .cost = packing});
  return table;
}

void NewcomerRanker::count_tenant(const std::string& tenant, HostId host, int change) {
  if (tenant.empty()) return;
  std::vector<Presence>& hosts = tenants_[tenant];
  auto found = std::ranges::lower_bound(hosts, host, {}, &Presence::host);
  if (found == hosts.end() || found->host != host) found = hosts.insert(found, {host});
  found->vms += change;
  if (found->vms == 0) hosts.erase(found);
  if (hosts.empty()) tenants_.erase(tenant);
}

HostId NewcomerRanker::best_host(VmId vm, const std::string& tenant, const std::vector<HostId>& listed,
                                 const HostFilter& allowed) {
  const auto known = tenants_.find(tenant);
  asking_tenant_ = known == tenants_.end() ? nullptr : &known->second;
  const Candidate candidate{.vm = vm, .size = fleet_.spec(vm).size};
  const auto admits = [&](HostId host) {
    return allowed(host) && draft_.heat_misfit(vm, host, Caution::kKnownUse) == Misfit::kNone;
  };
  if (!listed.empty()) return placer_.best_among(candidate, listed, admits);

  const RuleBook& rules = fleet_.rules();
  const bool has_soft_rule = std::ranges::any_of(rules.of(vm), [&](RuleId rule) { return rules[rule].soft; });
  placer_.settle_after(kCandidates, has_soft_rule ? kPoor : std::numeric_limits<Score>::max());
  const HostId fullest = placer_.best_host(candidate, admits);
  if (!fullest || placer_.score(candidate, fullest) < kPoor) return fullest;

  std::vector<HostId> sample{fullest};
  const std::uint64_t first = mix(fleet_.changes().revision(), 0);
  for (std::size_t step = 0; step < kSampled; ++step)
    sample.emplace_back((first + step * fleet_.host_count() / kSampled) % fleet_.host_count());
  return placer_.best_among(candidate, sample, admits);
}

}  // namespace berth::serve
