// `berth place` and `berth explain`: where one VM could go, by the planner's own score terms.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "decide/explain/questions.h"
#include "decide/explain/refusals.h"
#include "decide/explain/wording.h"
#include "decide/plan/targets.h"
#include "decide/plan/tenant_term.h"

namespace berth {
namespace {

// How far down the ranking to look for a host that keeps the room for failures.
constexpr std::size_t kMaxSpareChecks = 16;

ScoreTerm tenant_term(const Snapshot& snapshot, const std::string& tenant, TargetStyle style) {
  IdVector<HostId, Score> counts(snapshot.hosts.size());
  for (const SnapshotVm& vm : snapshot.vms)
    counts[vm.host] += vm.tenant == tenant && vm.spec.active() ? 1 : 0;
  return tenant_term(style, [counts](HostId host) { return counts[host]; });
}

// Scores a VM as if it were on no host, so that its own host compares fairly with the others.
class Ranker {
 public:
  Ranker(Draft& draft, VmId vm, ScoreTable terms)
      : draft_(draft),
        fleet_(draft.fleet()),
        candidate_{.vm = vm, .size = fleet_.spec(vm).held()},
        placer_(fleet_, std::move(terms), HostSearch::kScan),
        survivable_(draft.failover().summary.survivable) {}

  RankedHost assess(HostId host) {
    Trial trial(fleet_);
    for (const VmId companion : companions_) trial.move(companion, {});
    RankedHost ranked{.host = host, .terms = placer_.breakdown(candidate_, host)};
    for (const TermScore& term : ranked.terms) ranked.score += term.score;
    for (const VmId companion : companions_) trial.move(companion, host);
    ranked.figures = figures_of(fleet_, host);
    ranked.keeps_spare = !Failover(fleet_).first_fatal(survivable_);
    return ranked;
  }

  HostRanking rank(std::size_t count) {
    const Survey survey = survey_hosts(draft_, candidate_.vm, caution());
    const char* kind = fleet_.host_of(candidate_.vm) ? "other host" : "host";
    HostRanking ranking{.fitting = survey.fitting.size(), .ruled_out = survey.ruled_out};
    if (survey.fitting.empty()) {
      ranking.summary = fmt::format("No {} can take it: {}.", kind, survey.text());
      ranking.remedy = survey.remedy;
      return ranking;
    }
    for (const auto& [score, host] : by_score(survey.fitting)) {
      const bool any_keeps = std::ranges::any_of(ranking.best, &RankedHost::keeps_spare);
      if (ranking.best.size() >= (any_keeps ? count : std::max(count, kMaxSpareChecks))) break;
      ranking.best.push_back(assess(host));
    }
    std::ranges::stable_partition(ranking.best, &RankedHost::keeps_spare);
    ranking.best.resize(std::min(ranking.best.size(), std::max<std::size_t>(count, 1)));
    ranking.summary =
        fmt::format("The best {} is {}, of {} that can take it{}.", kind,
                    fleet_.spec(ranking.best.front().host).name, ranking.fitting,
                    ranking.best.front().keeps_spare ? "" : ", though it costs the room for host failures");
    return ranking;
  }

 private:
  // As the planner would judge the move.
  Caution caution() const {
    const HostId host = fleet_.host_of(candidate_.vm);
    const auto broken = [this](RuleId rule) {
      return !fleet_.rules()[rule].soft && fleet_.rules().breach(rule) > 0;
    };
    const bool must = !host || draft_.draining(host) || draft_.memory_excess(host) > 0 ||
                      std::ranges::any_of(fleet_.rules().of(candidate_.vm), broken);
    return must ? Caution::kKnownUse : Caution::kWorstUse;
  }

  std::vector<std::pair<Score, HostId>> by_score(const std::vector<HostId>& hosts) {
    Trial trial(fleet_);
    for (const VmId companion : companions_) trial.move(companion, {});
    std::vector<std::pair<Score, HostId>> scored;
    scored.reserve(hosts.size());
    for (const HostId host : hosts) scored.emplace_back(placer_.score(candidate_, host), host);
    std::ranges::sort(scored);
    return scored;
  }

  Draft& draft_;
  Fleet& fleet_;
  Candidate candidate_;
  Placer placer_;
  std::size_t survivable_;
  std::vector<VmId> companions_ = with_companions(fleet_, candidate_.vm);  // Itself included.
};

std::vector<std::string> facts_about(const Draft& draft, VmId vm) {
  const Fleet& fleet = draft.fleet();
  const VmSpec& spec = fleet.spec(vm);
  const HostId host = fleet.host_of(vm);
  const std::string& here = fleet.spec(host).name;
  std::vector<std::string> facts;
  if (const auto refusal = why_immovable(draft, vm))
    facts.push_back(fmt::format("it {}; to move it, {}", refusal->reason, refusal->remedy));
  if (spec.automation == Automation::kAdvise) facts.emplace_back("moving it needs a person's approval");
  if (spec.needs && !spec.needs->tags.empty()) {
    const std::string* lacking = missing_tag(spec, fleet.spec(host));
    facts.push_back(fmt::format("it requires {}, {}", names_text(spec.needs->tags),
                                lacking != nullptr ? fmt::format("and {} lacks {}", here, *lacking)
                                                   : fmt::format("which {} has", here)));
  }
  for (const RuleId rule : fleet.rules().of(vm)) {
    const bool own_fault = fleet.rules().breach_change(rule, host, {}) < 0;
    facts.push_back(fmt::format("{} {}", rule_text(fleet, rule),
                                fleet.rules().breach(rule) == 0
                                    ? "holds"
                                    : (own_fault ? "is broken here" : "is broken by other VMs")));
    if (fleet.rules()[rule].is_hard(RuleType::kTogether)) facts.back() += ", so the group moves as one";
  }
  if (draft.draining(host)) facts.push_back(here + " is being drained");
  if (draft.cpu_excess(host) > 0) facts.push_back(here + " is hot");
  if (draft.memory_excess(host) > 0) facts.push_back(here + " is over its memory");
  if (is_up(fleet.state(host)) && draft.cpu_excess(host) + draft.memory_excess(host) == 0) {
    facts.push_back(here + (fleet.use().knows_cpu(host)
                                ? " is neither hot nor over its memory"
                                : " is not over its memory, and its CPU use is not fully known"));
  }
  return facts;
}

}  // namespace

HostRanking place_vm(Snapshot snapshot, const NewVm& vm, const PlanSettings& settings, std::size_t count) {
  const VmId id(snapshot.vms.size());
  for (const std::size_t rule : vm.rules) {
    if (std::ranges::count(snapshot.rules[rule].vms, id) == 0) snapshot.rules[rule].vms.push_back(id);
  }
  Fleet fleet(snapshot);
  fleet.add_vm(vm.spec);
  Draft draft(fleet, with_outlook(settings, snapshot, fleet));
  ScoreTable terms = target_terms(draft, usual_style(draft.settings()));
  if (!vm.tenant.empty()) terms.push_back(tenant_term(snapshot, vm.tenant, usual_style(draft.settings())));
  return Ranker(draft, id, std::move(terms)).rank(count);
}

VmExplanation explain_vm(const Snapshot& snapshot, VmId vm, const PlanSettings& settings, std::size_t count) {
  Fleet fleet(snapshot);
  Draft draft(fleet, with_outlook(settings, snapshot, fleet));
  Ranker ranker(draft, vm, target_terms(draft, usual_style(draft.settings())));
  VmExplanation explanation{.vm = vm,
                            .facts = facts_about(draft, vm),
                            .current = ranker.assess(fleet.host_of(vm)),
                            .alternatives = ranker.rank(count)};

  const ExplainedPlan explained = plan_cluster(snapshot, settings);
  std::ranges::copy_if(explained.plan.actions, std::back_inserter(explanation.planned),
                       [vm](const Action& action) { return action.vm == vm; });
  const std::string name = fleet.spec(vm).label();
  const std::string& here = fleet.spec(fleet.host_of(vm)).name;
  const auto blocker = std::ranges::find_if(explained.blockers, [&](const Blocker& found) {
    const auto is_its_rule = [&](RuleId rule) { return found.subject == fleet.rules()[rule].name; };
    if (draft.draining(fleet.host_of(vm)) && fleet.spec(vm).active())
      return found.subject == fleet.spec(vm).name;
    return found.subject == here || std::ranges::any_of(fleet.rules().of(vm), is_its_rule);
  });
  if (!explanation.planned.empty()) {
    const Action& last = explanation.planned.back();
    explanation.summary = fmt::format("{} is on {}, and the plan moves it to {}: that {}.", name, here,
                                      fleet.spec(last.host).name, last.reason);
  } else if (blocker != explained.blockers.end()) {
    const bool own = blocker->subject == fleet.spec(vm).name;
    explanation.summary =
        (own ? "" : fmt::format("{} stays on {}, though ", name, here)) + blocker->reason + ".";
  } else if (const auto refusal = why_immovable(draft, vm)) {
    explanation.summary = fmt::format("{} stays on {}, as it {}.", name, here, refusal->reason);
  } else {
    const char* why = explanation.alternatives.fitting == 0
                          ? "no other host can take it"
                          : "the plan has no need to move it, and a better score alone never moves a VM";
    explanation.summary = fmt::format("{} stays on {}: {}.", name, here, why);
  }
  return explanation;
}

}  // namespace berth
