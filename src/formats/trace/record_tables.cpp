// Reads placements.csv and host_states.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "formats/near_names.h"
#include "formats/text.h"
#include "formats/trace/trace_tables.h"
#include "formats/trace/trace_words.h"

namespace berth {
namespace {

constexpr auto kPlacementColumns = std::to_array<std::string_view>({"vm", "start", "end", "host"});
constexpr auto kStateColumns = std::to_array<std::string_view>({"host", "start", "end", "state"});

// Reads every row, and sorts them by subject and time. `read` fills in all but a row's times.
template <typename Period, typename Subject, typename Read>
std::vector<Period> read_periods(TableReader& table, TraceDraft& draft, Subject Period::* subject,
                                 const Read& read) {
  const std::size_t start = table.column("start");
  const std::size_t end = table.column("end");
  std::vector<std::pair<Period, std::size_t>> rows;
  while (table.next()) {
    Period period{.start = draft.span.read(table, start), .end = draft.span.read(table, end)};
    if (period.end < period.start) fail_before_start(table, start, end);
    read(period);
    rows.emplace_back(period, table.line());
  }
  draft.trace.dated = draft.trace.dated || table.has_dates();
  std::ranges::sort(rows, {}, [subject](const auto& row) {
    return std::tuple(row.first.*subject, row.first.start, row.first.end, row.second);
  });

  std::vector<Period> periods;
  for (const auto& [period, line] : rows) {
    if (!periods.empty() && periods.back().*subject == period.*subject && periods.back().end > period.start) {
      throw InputError(fmt::format("{}:{}", table.file(), line),
                       fmt::format("overlaps the row on line {}", rows[periods.size() - 1].second));
    }
    periods.push_back(period);
  }
  return periods;
}

}  // namespace

void read_placements_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"vm", "start", "end", "host"}});
  table.expect_times(draft.span.first(), draft.span.last());
  warn_of_unknown_columns(table, kPlacementColumns, draft.warnings);
  const std::size_t vm = table.column("vm");
  const std::size_t host = table.column("host");
  draft.trace.placements = read_periods(table, draft, &Placement::vm, [&](Placement& placement) {
    const std::optional<std::uint32_t> row = draft.vm_ids.rows().find(table.name(vm));
    if (!row)
      table.fail(vm, in_quotes(table.text(vm)) + " is an unknown VM; vms.csv does not list it" +
                         id_hint(table.text(vm), draft.vm_ids.rows()));
    const TraceVm& life = draft.trace.vms[*row];
    if (placement.start < life.start.value_or(-kNever) || placement.end > life.end.value_or(kNever))
      table.fail(vm,
                 "the row reaches outside the start and end that vms.csv gives " + in_quotes(life.spec.name));
    placement.vm = *row;
    placement.host = read_required_host(table, host, draft.host_ids.rows());
  });
  if (draft.trace.placements.empty()) draft.warnings.push_back(table.file() + ": is ignored, having no rows");
}

void read_host_states_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"host", "start", "end", "state"}});
  table.expect_times(draft.span.first(), draft.span.last());
  warn_of_unknown_columns(table, kStateColumns, draft.warnings);
  const std::size_t host = table.column("host");
  const std::size_t state = table.column("state");
  draft.trace.host_periods = read_periods(table, draft, &HostPeriod::host, [&](HostPeriod& period) {
    period.host = read_required_host(table, host, draft.host_ids.rows());
    period.state = static_cast<RecordedState>(read_word(table, state, kRecordedStateCells));
  });
  if (draft.trace.placements.empty())
    draft.warnings.push_back(table.file() + ": gives no baseline without placements.csv");
}

}  // namespace berth
