// Reads failures.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "formats/text.h"
#include "formats/trace/trace_tables.h"

namespace berth {
namespace {

constexpr std::size_t kMostFailures = 10'000'000;
constexpr auto kKnownColumns = std::to_array<std::string_view>({"host", "start", "end", "warning_s"});

struct FailureRow {
  HostFailure failure;
  std::size_t line = 0;

  Millis end() const { return failure.end.value_or(kNever); }
};

std::vector<FailureRow> read_rows(TableReader& table, const NameIndex& hosts) {
  const std::size_t host = table.column("host");
  const std::size_t start = table.column("start");
  const std::size_t end = table.column("end");
  const std::optional<std::size_t> warning = table.find("warning_s");
  std::vector<FailureRow> rows;
  while (table.next()) {
    if (rows.size() == kMostFailures)
      throw InputError(table.place(), fmt::format("has more than the limit of {} failures", kMostFailures));
    HostFailure failure{.host = read_required_host(table, host, hosts), .start = table.time(start)};
    if (table.has_value(end)) failure.end = table.time(end);
    if (failure.end && *failure.end < failure.start) fail_before_start(table, start, end);
    if (const auto column = table.filled(warning)) failure.warning_ms = table.duration(*column);
    rows.push_back({failure, table.line()});
  }
  return rows;
}

// `rows` are in order of start.
void refuse_overlaps(const std::vector<FailureRow>& rows, const std::string& file, const Trace& trace) {
  IdVector<HostId, const FailureRow*> latest(trace.hosts.size());
  for (const FailureRow& row : rows) {
    const HostFailure& failure = row.failure;
    const FailureRow* const earlier = std::exchange(latest[failure.host], &row);
    if (earlier == nullptr || failure.start - failure.warning_ms >= earlier->end()) continue;
    throw InputError(fmt::format("{}:{}", file, row.line),
                     fmt::format("this {} of host {} overlaps its failure on line {}{}",
                                 failure.start < earlier->end() ? "failure" : "warning",
                                 in_quotes(trace.hosts[failure.host].name), earlier->line,
                                 earlier->failure.end ? "" : ", which is never repaired"));
  }
}

}  // namespace

void read_failures_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"host", "start", "end"}});
  table.expect_times(draft.span.first(), draft.span.last());
  warn_of_unknown_columns(table, kKnownColumns, draft.warnings);
  std::vector<FailureRow> rows = read_rows(table, draft.host_ids.rows());
  std::ranges::sort(rows, {}, [](const FailureRow& row) {
    return std::tuple(row.failure.start, row.failure.host, row.end(), row.line);
  });
  refuse_overlaps(rows, table.file(), draft.trace);

  std::vector<std::size_t> lines_outside;
  for (const FailureRow& row : rows) {
    if (row.failure.start > draft.span.last() || row.end() < draft.span.first()) {
      lines_outside.push_back(row.line);
    } else {
      draft.trace.failures.push_back(row.failure);
    }
  }
  if (lines_outside.empty()) return;
  draft.warnings.push_back(fmt::format("{}:{}: ignored {} outside the trace's span, starting with this one",
                                       table.file(), std::ranges::min(lines_outside),
                                       count_text(lines_outside.size(), "failure")));
}

}  // namespace berth
