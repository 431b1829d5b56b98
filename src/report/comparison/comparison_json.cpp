#include "report/comparison/comparison_json.h"

#include "report/comparison/comparison.h"
#include "report/comparison/heat_map.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"
#include "report/json.h"
#include "report/trace_summary.h"

namespace berth {
namespace {

Json trace_json(const TraceSummary& trace) {
  Json json;
  json["name"] = trace.name;
  json["synthetic"] = trace.synthetic;
  json["survivors_only"] = trace.survivors_only;
  json["watts_estimated"] = trace.watts_estimated;
  json["caveats"] = trace.caveats;
  json["starts_in_breach"] = trace.starts_in_breach;
  json["all_kept_on"] = trace.all_kept_on;
  json["dated"] = trace.dated;
  json["hosts"] = trace.hosts;
  json["vms"] = trace.vms;
  json["standing_vms"] = trace.standing_vms;
  json["begin_s"] = to_seconds(trace.begin);
  json["finish_s"] = to_seconds(trace.finish);
  json["long_lived_s"] = to_seconds(trace.long_lived_ms);
  json["lifetimes"] = Json::array();
  for (const LifetimeBand& band : trace.lifetimes) {
    json["lifetimes"].push_back({{"label", band.label},
                                 {"request_share", band.request_share},
                                 {"core_hour_share", band.core_hour_share}});
  }
  return json;
}

void add_score(Json& json, const std::string& layer, const PredictionScore& score) {
  json[layer + "_scored"] = score.scored;
  json[layer + "_accuracy"] = or_null(score.accuracy);
  json[layer + "_long_lived_recall"] = or_null(score.long_lived_recall);
  json[layer + "_long_lived_precision"] = or_null(score.long_lived_precision);
}

Json predictions_json(const PredictionResult& result) {
  Json json;
  json["predictions"] = result.oracle ? "oracle" : "learned";
  add_score(json, "initial", result.initial);
  add_score(json, "remaining", result.remaining);
  json["cache_hit_share"] = or_null(result.cache_hit_share);
  json["fallback_share"] = or_null(result.fallback_share);
  json["models_trained"] = result.models_trained;
  return json;
}

Json money_json(const Money& money) {
  return {{"money", money.total()},
          {"money_energy", money.energy},
          {"money_hosts", money.hosts},
          {"money_penalties", money.penalties}};
}

Json alerts_json(const Alerts& alerts) {
  Json json;
  const auto add = [&json](const std::string& key, const AlertTally& tally) {
    json[key] = tally.count;
    json[key + "_host_hours"] = tally.host_hours;
  };
  add("alerts_failing", alerts.failing);
  add("alerts_hot", alerts.hot);
  add("alerts_idle", alerts.idle);
  return json;
}

Json batch_json(const BatchResult& batch) {
  return {{"batch_finished", batch.finished},
          {"batch_missed_deadlines", batch.missed_deadlines},
          {"batch_delay_hours", batch.delay_hours}};
}

Json web_json(const WebResult& web) {
  return {{"web_vm_hours", web.vm_hours},
          {"web_slow_hours", web.slow_hours},
          {"web_very_slow_hours", web.very_slow_hours},
          {"web_down_hours", web.down_hours}};
}

Json failures_json(const FailureResult& failures) {
  return {{"host_failures", failures.host_failures},
          {"crashed_vms", failures.crashed_vms},
          {"checkpoints", failures.checkpoints},
          {"outage_s", failures.outage_s},
          {"lost_work_hours", failures.lost_work_hours}};
}

Json upgrades_json(const UpgradeResult& upgrades) {
  return {{"upgrade_method", upgrades.method},
          {"upgrades_completed", upgrades.completed},
          {"upgrades_cancelled", upgrades.cancelled},
          {"upgrades_pending", upgrades.pending},
          {"upgrade_overruns", upgrades.overruns},
          {"upgrade_visits", upgrades.visits},
          {"upgrade_visits_without_moves", upgrades.visits_without_moves},
          {"drain_migrations", upgrades.drain_migrations}};
}

Json record_json(const RecordCoverage& record) {
  return {{"record_placed_share", record.placed_share},
          {"record_host_state_share", record.host_state_share},
          {"record_vms_left_out", record.vms_left_out}};
}

// An absent part keeps its keys, so that the runs load as one table.
template <typename Part>
void add_part(Json& json, const std::optional<Part>& part, Json (*convert)(const Part&)) {
  Json keys = convert(part.value_or(Part{}));
  if (!part) {
    for (Json& value : keys) value = nullptr;
  }
  json.update(keys);
}

Json run_json(const RunResult& run) {
  Json json;
  json["policy"] = run.policy;
  json["move_budget"] = or_null(run.move_budget);
  json["packing_density"] = or_null(run.packing_density);
  json["host_hours"] = run.host_hours;
  json["mean_hosts"] = run.mean_hosts;
  json["peak_hosts"] = run.peak_hosts;
  json["rejected"] = run.rejected;
  json["oversized"] = run.oversized;
  json["migrations"] = run.migrations;
  json["wait_s"] = run.wait_s;
  json["moves_per_vm_day"] = or_null(run.moves_per_vm_day);
  json["energy_kwh"] = or_null(run.energy_kwh);
  json["overload_share"] = or_null(run.overload_share);
  json["out_of_memory_share"] = or_null(run.out_of_memory_share);
  json["breach_vm_hours"] = or_null(run.breach_vm_hours);
  json["breaches_more_than_actual"] = run.breaches_more;
  add_part(json, run.money, money_json);
  json["mean_hosts_on"] = run.mean_hosts_on;
  json["least_hosts_on"] = run.least_hosts_on;
  json["power_ons"] = run.power_ons;
  json["mean_load"] = or_null(run.mean_load);
  add_part(json, run.alerts, alerts_json);
  json["waited"] = run.waited;
  json["aborted_migrations"] = run.aborted_migrations;
  json["migration_s"] = run.migration_s;
  json["migration_downtime_s"] = run.migration_downtime_s;
  add_part(json, run.batch, batch_json);
  add_part(json, run.web, web_json);
  add_part(json, run.failures, failures_json);
  add_part(json, run.upgrades, upgrades_json);
  json["long_lived_density"] = or_null(run.long_lived_density);
  json["debt_hosts"] = or_null(run.debt_hosts);
  json["stranded_share"] = or_null(run.stranded_share);
  json["sensitivity"] = or_null(run.sensitivity);
  json["risk_aggregation"] = or_null(run.risk_aggregation);
  add_part(json, run.predictions, predictions_json);
  add_part(json, run.record, record_json);
  if (run.record) {
    for (const char* unrecorded : {"move_budget", "rejected", "oversized", "wait_s", "waited",
                                   "aborted_migrations", "migration_s", "migration_downtime_s"})
      json[unrecorded] = nullptr;
  }
  json["notes"] = Json::array();
  for (const PolicyNote& note : run.notes) {
    json["notes"].push_back({{"time_s", to_seconds(note.time)}, {"text", note.text}});
  }
  return json;
}

Json document(const Comparison& comparison) {
  const LowerBound& bound = comparison.lower_bound;
  Json json;
  json["version"] = 1;
  json["seed"] = comparison.seed;
  json["price_per_kwh"] = comparison.price_per_kwh;
  json["trace"] = trace_json(comparison.trace);
  json["lower_bound"] = {
      {"host_hours", bound.host_hours}, {"mean_hosts", bound.mean_hosts}, {"peak_hosts", bound.peak_hosts}};
  json["runs"] = Json::array();
  for (const RunResult& run : comparison.runs) json["runs"].push_back(run_json(run));
  return json;
}

// No chart shows more than four decimals, and the rest would treble the data.
template <typename Points, typename Read>
Json series(const Points& points, Read read) {
  Json values = Json::array();
  for (const auto& point : points) {
    const std::optional<double> value = std::invoke(read, point);
    values.push_back(value ? Json(std::round(*value * 1e4) / 1e4) : Json());
  }
  return values;
}

Json timeline_json(const std::vector<TimelinePoint>& timeline) {
  Json json;
  json["time_s"] = series(timeline, [](const TimelinePoint& point) { return to_seconds(point.time); });
  json["hosts_in_use"] = series(timeline, &TimelinePoint::hosts_in_use);
  json["packing_density"] = series(timeline, &TimelinePoint::packing_density);
  json["debt_hosts"] = series(timeline, &TimelinePoint::debt_hosts);
  return json;
}

Json load_timeline_json(const std::vector<TimelinePoint>& timeline) {
  return {{"hosts_on", series(timeline, &TimelinePoint::hosts_on)},
          {"watts", series(timeline, &TimelinePoint::watts)},
          {"load_share", series(timeline, &TimelinePoint::load_share)},
          {"overloaded_hosts", series(timeline, &TimelinePoint::overloaded_hosts)}};
}

Json heat_map_json(const HeatMap& heat_map) {
  return {{"labels", array_json(heat_map.rows, [](const HeatMap::Row& row) { return row.label; })},
          {"on", packed_shares(heat_map, &HeatMap::Cell::on)},
          {"load", packed_shares(heat_map, &HeatMap::Cell::load)},
          {"overloaded", packed_shares(heat_map, &HeatMap::Cell::overloaded)},
          {"failed", packed_shares(heat_map, &HeatMap::Cell::failed)}};
}

}  // namespace

std::string comparison_json(const Comparison& comparison) { return dump(document(comparison), 2) + '\n'; }

std::string trace_summary_json(const TraceSummary& trace) {
  return dump({{"version", 1}, {"trace", trace_json(trace)}}, 2) + '\n';
}

std::string comparison_chart_json(const Comparison& comparison) {
  Json json = document(comparison);
  json["lower_bound"]["timeline"] = series(comparison.lower_bound.timeline, std::identity());
  for (std::size_t index = 0; index < comparison.runs.size(); ++index) {
    const RunResult& run = comparison.runs[index];
    Json& drawn = json["runs"][index];
    drawn["label"] = marked_label(run);
    drawn["timeline"] = timeline_json(run.timeline);
    if (has_load(comparison)) drawn["timeline"].update(load_timeline_json(run.timeline));
    if (run.upgrades) drawn["timeline"]["upgrades_completed"] = run.upgrades->timeline;
    if (!run.heat_map.rows.empty()) drawn["heat_map"] = heat_map_json(run.heat_map);
  }
  return dump(json, -1);
}

}  // namespace berth
