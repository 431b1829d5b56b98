// Reads usage that has a line per sample.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace/usage/cell_reader.h"
#include "formats/trace/usage/forms.h"
#include "formats/trace/usage/vm_finder.h"

namespace berth {
namespace {

constexpr auto kKnownColumns = std::to_array<std::string_view>({"time", "vm", "cpu", "memory_used_gib"});
constexpr Millis kLongestWaitMs = 5 * kMinute;  // Of a sample for its row.

struct Sample {
  Millis time;
  std::uint32_t vm;
  std::uint32_t line;
  float percent;
  float memory_gib;
};

std::vector<Sample> read_samples(TableReader& table, TraceDraft& draft) {
  const std::size_t time = table.column("time");
  const std::size_t id = table.column("vm");
  const std::size_t cpu = table.column("cpu");
  const std::optional<std::size_t> memory = table.find("memory_used_gib");
  VmFinder finder(draft.vm_ids.rows());
  UsageCellReader reader(table, draft.warnings);
  std::vector<Sample> samples;
  std::size_t unknown_rows = 0;
  std::string first_unknown;
  while (table.next()) {
    const std::optional<std::uint32_t> vm = finder.find(table.name(id));
    if (!vm) {
      if (unknown_rows++ == 0)
        first_unknown = fmt::format("{} on line {}", in_quotes(table.text(id)), table.line());
      continue;
    }
    const Mebibytes size = draft.trace.vms[*vm].spec.size.memory;
    samples.push_back({.time = draft.span.read(table, time),
                       .vm = *vm,
                       .line = static_cast<std::uint32_t>(table.line()),
                       .percent = reader.percent(cpu),
                       .memory_gib = memory ? reader.memory_gib(*memory, size) : kNoSample});
  }
  if (unknown_rows == 0) return samples;
  if (samples.empty())
    throw InputError(table.file(), "no row names a VM in vms.csv; the first names " + first_unknown);
  draft.warnings.push_back(fmt::format("{}: ignored {} naming no VM in vms.csv, starting with {}",
                                       table.file(), count_text(unknown_rows, "row"), first_unknown));
  return samples;
}

void sort_and_refuse_repeats(std::vector<Sample>& samples, const std::string& file, const Trace& trace) {
  std::ranges::sort(samples, {},
                    [](const Sample& sample) { return std::tuple(sample.time, sample.vm, sample.line); });
  const auto first = std::ranges::adjacent_find(
      samples, {}, [](const Sample& sample) { return std::tuple(sample.time, sample.vm); });
  if (first == samples.end()) return;
  throw InputError(fmt::format("{}:{}", file, std::next(first)->line),
                   fmt::format("{} already has a sample at this time, on line {}",
                               in_quotes(trace.vms[first->vm].spec.name), first->line));
}

// A row for every stamp would square the table when each VM has its own clock, and a step measured
// from the whole file would let later samples move earlier rows. So a row starts when a VM reports for
// the second time since the last row, which happens about once per round of samples.
std::vector<Millis> row_times(const std::vector<Sample>& samples, std::size_t vm_count) {
  std::vector<Millis> times;
  std::vector<Millis> last_sampled(vm_count, -kNever);
  Millis due = kNever;  // The latest that the waiting samples may get their row.
  const auto start_row = [&](Millis time) {
    times.push_back(time);
    due = kNever;
  };
  for (const Sample& sample : samples) {
    if (due <= sample.time) start_row(due);
    if (times.empty() || sample.time >= times.back() + kLongestWaitMs ||
        last_sampled[sample.vm] >= times.back()) {
      start_row(sample.time);
    } else if (sample.time > times.back()) {
      due = times.back() + kLongestWaitMs;
    }
    last_sampled[sample.vm] = sample.time;
  }
  if (due != kNever) start_row(due);
  return times;
}

std::vector<std::uint32_t> sampled_vms(const std::vector<Sample>& samples, std::size_t vm_count) {
  std::vector<bool> is_sampled(vm_count);
  for (const Sample& sample : samples) is_sampled[sample.vm] = true;
  std::vector<std::uint32_t> vms;
  for (std::uint32_t vm = 0; vm < vm_count; ++vm) {
    if (is_sampled[vm]) vms.push_back(vm);
  }
  return vms;
}

// Each sample goes on the first row at or after it.
std::vector<float> cells_of(const std::vector<Sample>& samples, float Sample::* value,
                            const UsageTable& usage) {
  std::vector<float> cells(usage.times.size() * usage.vms.size(), kNoSample);
  std::size_t row = 0;
  for (const Sample& sample : samples) {
    if (std::isnan(sample.*value)) continue;
    while (usage.times[row] < sample.time) ++row;
    const std::size_t column = std::ranges::lower_bound(usage.vms, sample.vm) - usage.vms.begin();
    cells[row * usage.vms.size() + column] = sample.*value;
  }
  return cells;
}

}  // namespace

UsageTable read_long_usage(TableReader& table, TraceDraft& draft) {
  warn_of_unknown_columns(table, kKnownColumns, draft.warnings);
  std::vector<Sample> samples = read_samples(table, draft);
  sort_and_refuse_repeats(samples, table.file(), draft.trace);

  const std::size_t vm_count = draft.trace.vms.size();
  UsageTable usage{.times = row_times(samples, vm_count), .vms = sampled_vms(samples, vm_count)};
  if (usage.times.size() * usage.vms.size() > limits::kCells) {
    throw InputError(table.file(),
                     fmt::format("{} rows of {} VMs exceed the limit of {} cells; export a shorter period or "
                                 "a longer step",
                                 usage.times.size(), usage.vms.size(), limits::kCells));
  }
  usage.percents = cells_of(samples, &Sample::percent, usage);
  if (std::ranges::any_of(samples, [](const Sample& sample) { return !std::isnan(sample.memory_gib); }))
    usage.memory_gib = cells_of(samples, &Sample::memory_gib, usage);
  return usage;
}

}  // namespace berth
