#include "store/action_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/error.h"
#include "formats/plan_reader.h"
#include "io/clock.h"
#include "store/cells.h"
#include "store/host_marks.h"
#include "store/stored_word.h"

namespace berth {
namespace {

// Whether a row concerns the subject, which is ?3. A VM that has a name besides its id has it before the
// reason.
constexpr std::string_view kConcernsSubject =
    "(?3 = '' OR ?3 IN (vm, source, host) OR (vm <> '' AND substr(reason, 1, length(?3) + 2) = ?3 || ': '))";

std::vector<std::size_t> positions_in(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::size_t>(words), {}};
}

}  // namespace

RunRecord read_run(Database& records, const std::string& cluster, std::int64_t number) {
  RunRecord run{.number = number};
  records.run(
      "SELECT digest, summary, applied, operator, copy_mode, downtime_limit, spare_hosts FROM plans WHERE "
      "cluster = ? AND plan = ?",
      {cluster, number}, [&](const Database::Row& row) {
        run.digest = row.text(0);
        run.summary = row.text(1);
        run.applied = row.integer(2);
        run.applied_by = row.text(3);
        run.copying = {.mode = named<CopyMode>(kCopyModeNames, row.text(4), records),
                       .downtime_limit_ms = row.integer(5)};
        run.spare_hosts = row.integer(6);
      });
  records.run(
      "SELECT type, vm, source, host, reason, estimate, waits_for, platform_chooses, state, detail, "
      "attempts, "
      "handle, asked, changed, refused FROM actions WHERE cluster = ? AND plan = ? ORDER BY action",
      {cluster, number}, [&](const Database::Row& row) {
        run.actions.push_back({.action = {.type = named<ActionType>(kActionNames, row.text(0), records),
                                          .vm = row.text(1),
                                          .from = row.text(2),
                                          .host = row.text(3),
                                          .reason = row.text(4),
                                          .estimate_ms = row.integer(5),
                                          .after = positions_in(row.text(6)),
                                          .platform_chooses = row.integer(7) != 0},
                               .state = named<ActionState>(kStateNames, row.text(8), records),
                               .detail = row.text(9),
                               .attempts = static_cast<int>(row.integer(10)),
                               .handle = row.text(11),
                               .asked = time_in(row, 12),
                               .changed = row.integer(13),
                               .refused = row.integer(14) != 0});
      });
  return run;
}

std::vector<RunRecord> past_runs(Database& records, const std::string& cluster, const HistoryQuery& query) {
  std::vector<std::int64_t> numbers;
  records.run(fmt::format("SELECT DISTINCT plan FROM actions WHERE cluster = ?1 AND changed >= ?2 AND {} "
                          "ORDER BY plan DESC LIMIT ?4",
                          kConcernsSubject),
              {cluster, query.since, query.subject, query.most},
              [&](const Database::Row& row) { numbers.push_back(row.integer(0)); });
  std::vector<RunRecord> runs;
  runs.reserve(numbers.size());
  std::ranges::reverse(numbers);
  for (const std::int64_t number : numbers) runs.push_back(read_run(records, cluster, number));
  return runs;
}

std::vector<LoneAction> past_lone_actions(Database& records, const std::string& cluster,
                                          const HistoryQuery& query) {
  std::vector<LoneAction> actions;
  records.run(
      fmt::format(
          "SELECT type, vm, source, host, reason, done, operator FROM lone_actions WHERE cluster = ?1 AND "
          "done >= ?2 AND {} ORDER BY number DESC LIMIT ?4",
          kConcernsSubject),
      {cluster, query.since, query.subject, query.most}, [&](const Database::Row& row) {
        actions.push_back({.type = named<LoneAction::Type>(LoneAction::kTypeNames, row.text(0), records),
                           .vm = row.text(1),
                           .from = row.text(2),
                           .host = row.text(3),
                           .reason = row.text(4),
                           .done = row.integer(5),
                           .done_by = row.text(6)});
      });
  std::ranges::reverse(actions);
  return actions;
}

std::optional<std::string> moved_to(Database& records, const std::string& cluster, const std::string& vm,
                                    Millis since) {
  std::optional<std::string> host;
  records.run(
      "SELECT host FROM actions WHERE cluster = ? AND vm = ? AND state = 'succeeded' AND changed >= ? "
      "ORDER BY plan DESC, action DESC LIMIT 1",
      {cluster, vm, since}, [&host](const Database::Row& row) { host = row.text(0); });
  return host;
}

RunRecord ActionLog::run(std::int64_t number) const {
  return read_run(lease_.records(), lease_.cluster(), number);
}

std::optional<RunRecord> ActionLog::unfinished() const {
  const auto number = lease_.records().integer(
      "SELECT min(plan) FROM actions WHERE cluster = ? AND state IN ('waiting', 'running', 'unknown')",
      {lease_.cluster()});
  return number ? std::optional(run(*number)) : std::nullopt;
}

void ActionLog::write(const std::function<void(Database&)>& change) {
  lease_.records().transaction([&] {
    lease_.renew();
    change(lease_.records());
  });
}

void ActionLog::add(RunRecord& run) {
  const std::string& cluster = lease_.cluster();
  write([&](Database& records) {
    ensure(!unfinished() || std::ranges::all_of(run.actions, is_final, &ActionRecord::state),
           "one plan is finished before the next begins");
    run.number = records.integer("SELECT max(plan) FROM plans WHERE cluster = ?", {cluster}).value_or(0) + 1;
    records.run("INSERT INTO plans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                {cluster, run.number, run.digest, run.summary, run.applied, run.applied_by,
                 kCopyModeNames.at(static_cast<std::size_t>(run.copying.mode)), run.copying.downtime_limit_ms,
                 static_cast<std::int64_t>(run.spare_hosts)});
    std::int64_t index = 0;
    for (const ActionRecord& record : run.actions) {
      const NamedAction& action = record.action;
      records.run(
          "INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, '', NULL, ?, 0)",
          {cluster, run.number, index++, action_name(action.type), action.vm, action.from, action.host,
           action.reason, action.estimate_ms, fmt::format("{}", fmt::join(action.after, " ")),
           flag(action.platform_chooses), name_of(record.state), record.changed});
    }
  });
}

void ActionLog::add(const LoneAction& action) {
  write([&](Database& records) {
    records.run(
        "INSERT INTO lone_actions SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 "
        "FROM lone_actions WHERE cluster = ?1",
        {lease_.cluster(), action.type_name(), action.vm, action.from, action.host, action.reason,
         action.done, action.done_by});
  });
}

void ActionLog::save(const RunRecord& run, std::size_t action) {
  const ActionRecord& record = run.actions.at(action);
  write([&](Database& records) {
    records.run(
        "UPDATE actions SET host = ?, state = ?, detail = ?, attempts = ?, handle = ?, asked = ?, changed = "
        "?, refused = ? "
        "WHERE cluster = ? AND plan = ? AND action = ?",
        {record.action.host, name_of(record.state), record.detail, std::int64_t{record.attempts},
         record.handle, or_null(record.asked), record.changed, flag(record.refused), lease_.cluster(),
         run.number, static_cast<std::int64_t>(action)});
  });
}

void ActionLog::mark_closed(const std::string& host) {
  write([&](Database& records) {
    HostMarks(records, lease_.cluster()).set(host, HostMark::kClosed, wall_clock());
  });
}

void ActionLog::mark_switched_off(const std::string& host, bool off) {
  write([&](Database& records) {
    const HostMarks marks(records, lease_.cluster());
    if (off) {
      marks.set(host, HostMark::kSwitchedOff, wall_clock());
    } else {
      marks.clear(host, HostMark::kSwitchedOff);
    }
  });
}

}  // namespace berth
