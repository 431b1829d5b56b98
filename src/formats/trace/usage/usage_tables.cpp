// Reads cpu.csv, in either form, and memory.csv.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "base/error.h"
#include "formats/text.h"
#include "formats/trace/usage/cell_reader.h"
#include "formats/trace/usage/forms.h"

namespace berth {
namespace {

// A wide table could have VMs that are called vm and cpu.
bool is_long_form(const TableReader& table, const NameIndex& vm_ids) {
  const std::optional<std::size_t> vm = table.find("vm");
  const std::optional<std::size_t> cpu = table.find("cpu");
  return vm && cpu && !(vm_ids.find(table.headings()[*vm]) && vm_ids.find(table.headings()[*cpu]));
}

void repeat_last_values(std::vector<float>& cells, std::size_t width) {
  for (std::size_t cell = width; cell < cells.size(); ++cell) {
    if (std::isnan(cells[cell])) cells[cell] = cells[cell - width];
  }
}

// For each VM of the trace, its column in `usage`.
std::vector<std::optional<std::size_t>> columns_by_vm(const UsageTable& usage, const Trace& trace) {
  std::vector<std::optional<std::size_t>> columns(trace.vms.size());
  for (std::size_t column = 0; column < usage.vms.size(); ++column) columns[usage.vms[column]] = column;
  return columns;
}

void warn_of_vms_without_usage(const std::string& file, TraceDraft& draft) {
  const Trace& trace = draft.trace;
  if (trace.usage.vms.size() == trace.vms.size()) return;
  const auto columns = columns_by_vm(trace.usage, trace);
  const auto first = std::ranges::find(columns, std::optional<std::size_t>()) - columns.begin();
  draft.warnings.push_back(fmt::format(
      "{}: there is no usage for {}, starting with {}; such a VM counts as idle", file,
      count_text(trace.vms.size() - trace.usage.vms.size(), "VM"), in_quotes(trace.vms[first].spec.name)));
}

// Monitoring often reaches less far back than the list of VMs.
void warn_of_time_before_samples(const std::string& file, TraceDraft& draft) {
  constexpr double kNegligible = 0.05;
  const UsageTable& usage = draft.trace.usage;
  const std::size_t width = usage.vms.size();
  double lived_ms = 0;
  double unsampled_ms = 0;
  for (std::size_t column = 0; column < width; ++column) {
    const TraceVm& vm = draft.trace.vms[usage.vms[column]];
    const Millis start = vm.start.value_or(draft.span.first());
    const Millis end = std::max(start, vm.end.value_or(draft.span.last()));
    // Values are repeated by now, so only the rows before the first have none.
    const auto rows = std::views::iota(std::size_t{0}, usage.times.size());
    const auto first = std::ranges::partition_point(
        rows, [&](std::size_t row) { return std::isnan(usage.percents[row * width + column]); });
    const Millis sampled = first == rows.end() ? end : usage.times[*first];
    lived_ms += static_cast<double>(end - start);
    unsampled_ms += static_cast<double>(std::clamp(sampled, start, end) - start);
  }
  if (unsampled_ms <= kNegligible * lived_ms) return;
  draft.warnings.push_back(
      fmt::format("{}: {:.0f}% of the VMs' time is before their first sample and counts as idle, which "
                  "understates load and energy",
                  file, 100 * unsampled_ms / lived_ms));
}

void warn_of_fractions(const std::string& file, TraceDraft& draft) {
  constexpr std::ptrdiff_t kEnoughToTell = 20;
  const std::vector<float>& percents = draft.trace.usage.percents;
  if (std::ranges::any_of(percents, [](float percent) { return percent > 1; })) return;
  if (std::ranges::count_if(percents, [](float percent) { return percent > 0 && percent < 1; }) >=
      kEnoughToTell)
    draft.warnings.push_back(file + ": no value is above 1; a cell is a percent, so 0.5 is not a half");
}

// Each row of the trace's usage takes the latest row of `memory` at or before it.
std::vector<float> on_cpu_rows(const UsageTable& memory, const Trace& trace) {
  const UsageTable& usage = trace.usage;
  const auto memory_columns = columns_by_vm(memory, trace);
  std::vector<float> cells;
  cells.reserve(usage.percents.size());
  for (const Millis time : usage.times) {
    const std::size_t rows_so_far = std::ranges::upper_bound(memory.times, time) - memory.times.begin();
    for (const std::uint32_t vm : usage.vms) {
      const std::optional<std::size_t> column = memory_columns[vm];
      cells.push_back(column && rows_so_far > 0
                          ? memory.memory_gib[(rows_so_far - 1) * memory.vms.size() + *column]
                          : kNoSample);
    }
  }
  return cells;
}

void warn_of_memory_without_cpu(const UsageTable& memory, const std::string& file, TraceDraft& draft) {
  const auto cpu_columns = columns_by_vm(draft.trace.usage, draft.trace);
  const auto lacks_cpu = [&cpu_columns](std::uint32_t vm) { return !cpu_columns[vm]; };
  const auto first = std::ranges::find_if(memory.vms, lacks_cpu);
  if (first == memory.vms.end()) return;
  draft.warnings.push_back(fmt::format("{}: ignored {} that cpu.csv lacks, starting with {}", file,
                                       count_text(std::ranges::count_if(memory.vms, lacks_cpu), "VM"),
                                       in_quotes(draft.trace.vms[*first].spec.name)));
}

}  // namespace

void read_usage_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"time"}});
  UsageTable& usage = draft.trace.usage;
  const bool is_long = is_long_form(table, draft.vm_ids.rows());
  usage = is_long ? read_long_usage(table, draft) : read_wide_usage(table, UsageKind::kPercents, draft);
  if (usage.times.size() < 2) {
    throw InputError(table.file(),
                     fmt::format("needs at least two {}, to show its step", is_long ? "times" : "rows"));
  }
  warn_of_vms_without_usage(table.file(), draft);
  warn_of_fractions(table.file(), draft);

  repeat_last_values(usage.percents, usage.vms.size());
  repeat_last_values(usage.memory_gib, usage.vms.size());
  usage.end = 2 * usage.times.back() - usage.times[usage.times.size() - 2];
  try {
    draft.span.include(usage.end);
  } catch (const InputError& error) {
    throw InputError(table.file(), fmt::format("the last row's step {}", error.what()));
  }
  warn_of_time_before_samples(table.file(), draft);
  draft.trace.dated = draft.trace.dated || table.has_dates();
}

void read_memory_table(const std::filesystem::path& path, TraceDraft& draft) {
  UsageTable& usage = draft.trace.usage;
  if (usage.times.empty()) throw InputError(path.string(), "needs cpu.csv beside it, whose rows it shares");
  if (!usage.memory_gib.empty())
    throw InputError(path.string(), "cpu.csv already has memory_used_gib; give used memory in one place");
  TableReader table(path, {.columns = {"time"}});
  UsageTable memory = read_wide_usage(table, UsageKind::kMemory, draft);
  warn_of_memory_without_cpu(memory, table.file(), draft);
  if (!memory.times.empty() && memory.times.back() < usage.times.front()) {
    draft.warnings.push_back(table.file() +
                             ": ends before cpu.csv begins, so its last values hold throughout");
  }

  repeat_last_values(memory.memory_gib, memory.vms.size());
  usage.memory_gib = on_cpu_rows(memory, draft.trace);
  if (std::ranges::all_of(usage.memory_gib, [](float gib) { return std::isnan(gib); })) {
    usage.memory_gib = std::vector<float>();
    draft.warnings.push_back(table.file() + ": is ignored, having no value at or before a row of cpu.csv");
  }
}

}  // namespace berth
