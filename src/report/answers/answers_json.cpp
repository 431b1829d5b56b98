#include "fleet/named_action.h"
#include "formats/values.h"
#include "report/answers/answers.h"
#include "report/answers/figures_json.h"
#include "report/answers/power_saving.h"
#include "report/answers/wording.h"

namespace berth {
namespace {

// Enough for any object here.
constexpr std::size_t kKeys = 20;

const std::string& id_of(const Snapshot& snapshot, HostId host) { return snapshot.hosts[host].spec.name; }
const std::string& id_of(const Snapshot& snapshot, VmId vm) { return snapshot.vms[vm].spec.name; }

template <typename IdType>
Json ids_json(const Snapshot& snapshot, const std::vector<IdType>& ids) {
  return array_json(ids, [&snapshot](IdType id) { return id_of(snapshot, id); });
}

Json settings_json(const Inquiry& inquiry) {
  const PlanSettings& settings = inquiry.settings;
  return {{"tolerance", settings.tolerance},
          {"drain", ids_json(inquiry.snapshot, settings.drain)},
          {"spare_hosts", settings.spare_hosts},
          {"hot_cpu", settings.hot_cpu},
          {"max_moves", settings.max_moves == kNoCap ? Json() : Json(settings.max_moves)},
          {"cooldown_s", to_seconds(settings.cooldown_ms)},
          {"move_stopped", settings.move_stopped},
          {"copy_mode", copy_mode_name(settings.migration.mode)},
          {"downtime_limit_s", to_seconds(settings.migration.downtime_limit_ms)}};
}

// The keys that every answer starts with.
Json document(const Inquiry& inquiry, const std::string& summary) {
  Json json = object_with_room(kKeys);
  json["version"] = 1;
  json["cluster"] = inquiry.snapshot.cluster;
  json["created"] = iso_time_text(inquiry.settings.now);
  json["summary"] = summary;
  json["warnings"] = inquiry.warnings;
  return json;
}

void add_goal(Json& json, const Inquiry& inquiry) {
  json["goal"] = goal_name(inquiry.settings.goal);
  json["settings"] = settings_json(inquiry);
}

// `id` is absent outside a whole plan, where the order would refer to nothing.
Json action_json(const Snapshot& snapshot, const Action& action, std::optional<std::size_t> id) {
  constexpr std::size_t kActionKeys = 11;
  Json json = object_with_room(kActionKeys);
  if (id) json["id"] = *id;
  json["type"] = action_name(action.type);
  if (action.type == ActionType::kMigrate) {
    json["vm"] = id_of(snapshot, action.vm);
    json["from"] = id_of(snapshot, action.from);
    json["to"] = id_of(snapshot, action.host);
  } else {
    json["host"] = id_of(snapshot, action.host);
  }
  json["reason"] = action.reason;
  if (id) json["after"] = array_json(action.after, [](std::size_t index) { return index + 1; });
  json["estimate_s"] = to_seconds(action.estimate_ms);
  if (action.type == ActionType::kMigrate) json["downtime_s"] = to_seconds(action.downtime_ms);
  json["needs_approval"] = action.needs_approval;
  json["platform_chooses"] = action.platform_chooses;
  return json;
}

Json refusal_json(const RuledOut& refusal) {
  return {{"constraint", misfit_key(refusal.constraint)},
          {"detail", refusal.detail},
          {"hosts", refusal.hosts},
          {"text", refusal.text}};
}

Json blocker_json(const Blocker& blocker) {
  return {{"subject", blocker.subject},
          {"reason", blocker.reason},
          {"remedy", blocker.remedy},
          {"ruled_out", array_json(blocker.ruled_out, refusal_json)}};
}

Json failover_json(const FailoverSummary& failover) {
  return {{"wanted", failover.wanted},
          {"survivable", failover.survivable},
          {"verified", failover.verified},
          {"exhaustive", failover.exhaustive}};
}

Json ranked_json(const Snapshot& snapshot, const RankedHost& ranked) {
  const auto term_json = [](const TermScore& term) {
    return Json{{"term", term.term}, {"score", term.score}};
  };
  return {{"host", id_of(snapshot, ranked.host)},
          {"score", ranked.score},
          {"terms", array_json(ranked.terms, term_json)},
          {"keeps_spare", ranked.keeps_spare},
          {"with_vm", figures_json(ranked.figures)}};
}

void add_ranking(Json& json, const Snapshot& snapshot, const HostRanking& ranking) {
  json["best"] =
      array_json(ranking.best, [&](const RankedHost& host) { return ranked_json(snapshot, host); });
  json["fitting"] = ranking.fitting;
  json["ruled_out"] = array_json(ranking.ruled_out, refusal_json);
  json["remedy"] = ranking.remedy;
}

Json failure_json(const Snapshot& snapshot, const FailureOutcome& outcome) {
  return {{"hosts", ids_json(snapshot, outcome.hosts)},
          {"survivable", outcome.without_room.empty()},
          {"without_room", ids_json(snapshot, outcome.without_room)},
          {"tied", ids_json(snapshot, outcome.tied)}};
}

Json plan_document(const Inquiry& inquiry, const ExplainedPlan& plan, const std::vector<HostId>& hosts) {
  const Snapshot& snapshot = inquiry.snapshot;
  Json json = document(inquiry, plan.summary);
  for (const std::string& warning : plan.warnings) json["warnings"].push_back(warning);
  add_goal(json, inquiry);
  json["estimate_s"] = to_seconds(plan.estimate_ms);
  if (inquiry.settings.goal == Goal::kPack) {
    const std::optional<PowerSaving> saving = power_saving(snapshot, plan);
    json["power"] =
        saving ? Json{{"watts_saved", saving->watts}, {"estimated", saving->estimated()}} : Json();
  }
  std::size_t id = 0;
  json["actions"] = array_json(plan.plan.actions,
                               [&](const Action& action) { return action_json(snapshot, action, ++id); });
  json["blockers"] = array_json(plan.blockers, blocker_json);
  json["notes"] = plan.plan.notes;
  json["stopped_left"] = ids_json(snapshot, plan.stopped_left);
  json["failover"] = failover_json(plan.failover);
  json["costs"] = array_json(plan.costs, [](const CostChange& cost) {
    return Json{{"term", cost.term}, {"before", cost.before}, {"after", cost.after}};
  });
  json["hosts"] = array_json(hosts, [&](HostId host) {
    return Json{{"id", id_of(snapshot, host)},
                {"before", figures_json(plan.before[host])},
                {"after", figures_json(plan.after[host])}};
  });
  return json;
}

}  // namespace

Json figures_json(const HostFigures& figures) {
  constexpr std::size_t kFigureKeys = 6;
  Json json = object_with_room(kFigureKeys);
  json["state"] = state_name(figures.state);
  json["vms"] = figures.vms;
  json["cpus_allocated_share"] = figures.cpus_allocated;
  json["memory_allocated_share"] = figures.memory_allocated;
  json["cpu_used_share"] = or_null(figures.cpu_used);
  json["memory_used_share"] = or_null(figures.memory_used);
  return json;
}

std::string plan_json(const Inquiry& inquiry, const ExplainedPlan& plan) {
  std::vector<HostId> hosts;
  for (const HostId host : plan.before.ids()) hosts.push_back(host);
  return dump(plan_document(inquiry, plan, hosts), 2) + '\n';
}

std::string brief_plan_json(const Inquiry& inquiry, const ExplainedPlan& plan) {
  std::set<HostId> touched(inquiry.settings.drain.begin(), inquiry.settings.drain.end());
  for (const Action& action : plan.plan.actions)
    touched.insert({action.host, action.from ? action.from : action.host});
  Json json = plan_document(inquiry, plan, {touched.begin(), touched.end()});
  auto written = json["actions"].begin();
  for (const Action& action : plan.plan.actions) {
    if (action.vm && !inquiry.snapshot.vms[action.vm].spec.display_name.empty())
      (*written)["vm_name"] = inquiry.snapshot.vms[action.vm].spec.display_name;
    ++written;
  }
  return dump(json, -1) + '\n';
}

std::string placement_json(const Inquiry& inquiry, const HostRanking& ranking) {
  Json json = document(inquiry, ranking.summary);
  json["host"] = ranking.best.empty() ? Json() : Json(id_of(inquiry.snapshot, ranking.best.front().host));
  add_ranking(json, inquiry.snapshot, ranking);
  return dump(json, 2) + '\n';
}

std::string explanation_json(const Inquiry& inquiry, const VmExplanation& explanation) {
  const Snapshot& snapshot = inquiry.snapshot;
  Json json = document(inquiry, explanation.summary);
  add_goal(json, inquiry);
  json["vm"] = id_of(snapshot, explanation.vm);
  json["facts"] = explanation.facts;
  json["current"] = ranked_json(snapshot, explanation.current);
  json["alternatives"] = {{"summary", explanation.alternatives.summary}};
  add_ranking(json["alternatives"], snapshot, explanation.alternatives);
  json["planned"] = array_json(
      explanation.planned, [&](const Action& action) { return action_json(snapshot, action, std::nullopt); });
  return dump(json, 2) + '\n';
}

std::string capacity_json(const Inquiry& inquiry, const CapacityReport& report, bool size_assumed) {
  const Snapshot& snapshot = inquiry.snapshot;
  Json json = document(inquiry, report.summary);
  json["size"] = {{"cpus", to_cpus(report.size.cpus)},
                  {"memory_gib", to_gib(report.size.memory)},
                  {"assumed", size_assumed}};
  json["more_vms"] = report.more_vms;
  json["more_vms_keeping_spare"] = report.more_vms_keeping_spare;
  json["more_vms_on_sleeping_hosts"] = report.more_vms_on_sleeping_hosts;
  json["hosts"] = array_json(report.hosts, [&](const HostRoom& room) {
    return Json{
        {"id", id_of(snapshot, room.host)}, {"more_vms", room.more_vms}, {"limit", misfit_key(room.limit)}};
  });
  json["failover"] = failover_json(report.failover);
  json["failures"] = array_json(
      report.failures, [&](const FailureOutcome& outcome) { return failure_json(snapshot, outcome); });
  json["fatal_combination"] =
      report.fatal_combination ? failure_json(snapshot, *report.fatal_combination) : Json();
  return dump(json, 2) + '\n';
}

}  // namespace berth
