#include "store/upgrade_journal.h"

#include <algorithm>

#include "base/error.h"
#include "store/cells.h"
#include "store/host_marks.h"
#include "store/recollection.h"
#include "store/stored_word.h"

namespace berth {
namespace {

using Row = Database::Row;

void read_visits(Database& records, const std::string& cluster, std::vector<VisitRecord>& visits) {
  records.run(
      "SELECT visit, host, model, operator, reason, began, expected_end, window_end, asleep, was_closed, "
      "stage, "
      "changed, outcome, detail, boot_id, reboot_marker, in_repair, ended FROM upgrade_visits WHERE cluster "
      "= ? "
      "ORDER BY visit",
      {cluster}, [&](const Row& row) {
        if (row.integer(0) != std::ssize(visits) + 1)
          throw StorageError(records.path().string(),
                             "lacks the record of visit " + std::to_string(visits.size() + 1));
        visits.push_back(
            {.number = row.integer(0),
             .host = row.text(1),
             .model = row.text(2),
             .run_by = row.text(3),
             .reason = row.text(4),
             .began = row.integer(5),
             .expected_end = row.integer(6),
             .window_end = row.integer(7),
             .asleep = row.integer(8) != 0,
             .was_closed = row.integer(9) != 0,
             .stage = named<VisitRecord::Stage>(VisitRecord::kStageNames, row.text(10), records),
             .changed = row.integer(11),
             .outcome = named<VisitRecord::Outcome>(VisitRecord::kOutcomeNames, row.text(12), records),
             .detail = row.text(13),
             .boot_id = row.text(14),
             .reboot_marker = row.text(15),
             .in_repair = row.integer(16) != 0,
             .ended = time_in(row, 17)});
      });
}

}  // namespace

CampaignRecord read_campaign(Database& records, const std::string& cluster) {
  CampaignRecord campaign;
  records.run("SELECT halted, failures, handed_over FROM upgrade_campaigns WHERE cluster = ?", {cluster},
              [&](const Row& row) { campaign.state = {row.text(0), row.integer(1), row.text(2)}; });
  read_visits(records, cluster, campaign.visits);
  // A reader has no lease, so a visit may have begun since the last query.
  const auto each = [&](const std::string& select, const char* order,
                        const std::function<void(VisitRecord&, const Row&)>& take) {
    records.run(select + " WHERE cluster = ? AND visit <= ? ORDER BY visit, " + order,
                {cluster, std::ssize(campaign.visits)},
                [&](const Row& row) { take(campaign.visits.at(row.integer(0) - 1), row); });
  };
  each(
      "SELECT visit, type, version, reboot, canary, needs, state, marker, started, duration, detail FROM "
      "upgrade_steps",
      "step", [&](VisitRecord& visit, const Row& row) {
        visit.steps.push_back(
            {.type = row.text(1),
             .version = row.text(2),
             .reboot = row.integer(3) != 0,
             .canary = row.integer(4) != 0,
             .needs_ms = row.integer(5),
             .state = named<StepRecord::State>(StepRecord::kStateNames, row.text(6), records),
             .marker = row.text(7),
             .started = time_in(row, 8),
             .duration_ms = time_in(row, 9),
             .detail = row.text(10)});
      });
  each("SELECT visit, step, name, value FROM upgrade_features", "step, name",
       [](VisitRecord& visit, const Row& row) {
         visit.steps.at(row.integer(1)).features.emplace_back(row.text(2), row.text(3));
       });
  each("SELECT visit, step, type, version FROM upgrade_subsumed", "step",
       [](VisitRecord& visit, const Row& row) {
         visit.steps.at(row.integer(1)).subsumed.emplace(row.text(2), row.text(3));
       });
  each("SELECT visit, vm, target, state FROM upgrade_outages", "vm", [&](VisitRecord& visit, const Row& row) {
    visit.outages.push_back({row.text(1), row.text(2),
                             named<OutageRecord::State>(OutageRecord::kStateNames, row.text(3), records)});
  });
  each("SELECT visit, gate FROM upgrade_holds", "gate",
       [](VisitRecord& visit, const Row& row) { visit.holds.insert(row.text(1)); });
  return campaign;
}

CampaignProgress read_progress(Database& records, const std::string& cluster) {
  return progress_of(read_campaign(records, cluster).visits);
}

std::vector<VisitRecord> past_visits(Database& records, const std::string& cluster,
                                     const HistoryQuery& query) {
  std::vector<VisitRecord> visits = read_campaign(records, cluster).visits;
  std::erase_if(visits, [&query](const VisitRecord& visit) {
    const bool concerned = query.subject.empty() || visit.host == query.subject ||
                           std::ranges::count(visit.outages, query.subject, &OutageRecord::vm) > 0;
    return !concerned || visit.changed < query.since;
  });
  visits.erase(visits.begin(), visits.end() - std::min(std::ssize(visits), query.most));
  return visits;
}

std::vector<RecordedDuration> recorded_durations(Database& records, const std::string& cluster) {
  std::vector<RecordedDuration> durations;
  for (VisitRecord& visit : read_campaign(records, cluster).visits) {
    for (StepRecord& step : visit.steps) {
      if (step.started && step.duration_ms)
        durations.push_back(
            {*step.started, std::move(step.type), *step.duration_ms, std::move(step.features)});
    }
  }
  std::ranges::stable_sort(durations, {}, &RecordedDuration::start);
  return durations;
}

void UpgradeJournal::save(const CampaignState& state, const VisitRecord* visit) {
  Database& records = lease_.records();
  records.transaction([&] {
    lease_.renew();
    records.run("DELETE FROM upgrade_campaigns WHERE cluster = ?", {lease_.cluster()});
    records.run("INSERT INTO upgrade_campaigns VALUES (?, ?, ?, ?)",
                {lease_.cluster(), state.halted, state.failures, state.handed_over});
    if (visit != nullptr) write_visit(*visit);
  });
}

void UpgradeJournal::write_visit(const VisitRecord& visit) {
  Database& records = lease_.records();
  const std::string& cluster = lease_.cluster();
  for (const std::string table : {"visits", "steps", "features", "subsumed", "outages", "holds"})
    records.run("DELETE FROM upgrade_" + table + " WHERE cluster = ? AND visit = ?", {cluster, visit.number});
  records.run("INSERT INTO upgrade_visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              {cluster, visit.number, visit.host, visit.model, visit.run_by, visit.reason, visit.began,
               visit.expected_end, visit.window_end, flag(visit.asleep), flag(visit.was_closed),
               word_for(visit.stage, VisitRecord::kStageNames), visit.changed,
               word_for(visit.outcome, VisitRecord::kOutcomeNames), visit.detail, visit.boot_id,
               visit.reboot_marker, flag(visit.in_repair), or_null(visit.ended)});
  std::int64_t index = 0;
  for (const StepRecord& step : visit.steps) {
    records.run("INSERT INTO upgrade_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                {cluster, visit.number, index, step.type, step.version, flag(step.reboot), flag(step.canary),
                 step.needs_ms, step.marker, word_for(step.state, StepRecord::kStateNames),
                 or_null(step.started), or_null(step.duration_ms), step.detail});
    for (const auto& [name, value] : step.features) {
      records.run("INSERT INTO upgrade_features VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  {cluster, visit.number, index, name, value});
    }
    for (const auto& [type, version] : step.subsumed)
      records.run("INSERT INTO upgrade_subsumed VALUES (?, ?, ?, ?, ?)",
                  {cluster, visit.number, index, type, version});
    ++index;
  }
  for (const OutageRecord& outage : visit.outages) {
    records.run(
        "INSERT INTO upgrade_outages VALUES (?, ?, ?, ?, ?)",
        {cluster, visit.number, outage.vm, outage.target, word_for(outage.state, OutageRecord::kStateNames)});
  }
  for (const std::string& gate : visit.holds)
    records.run("INSERT INTO upgrade_holds VALUES (?, ?, ?)", {cluster, visit.number, gate});
}

void UpgradeJournal::mark_open(const std::string& host) {
  lease_.records().transaction([&] {
    lease_.renew();
    HostMarks(lease_.records(), lease_.cluster()).clear(host, HostMark::kClosed);
  });
}

void UpgradeJournal::add_plan(RunRecord& run) {
  run.applied_by = operator_name();
  log_.add(run);
}

RefusedMoves UpgradeJournal::refused(const Snapshot& snapshot) {
  return refused_moves(lease_.records(), snapshot);
}

}  // namespace berth
