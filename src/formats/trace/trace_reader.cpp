#include "formats/trace/trace_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "formats/files/line_reader.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace/trace_files.h"
#include "formats/trace/trace_tables.h"

namespace berth {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> optional_file(const fs::path& dir, std::string_view name) {
  const std::vector<fs::path> paths = find_trace_files(dir, name);
  if (paths.size() > 1) {
    throw InputError(dir.string(), fmt::format("holds both {} and {}; remove one",
                                               paths[0].filename().string(), paths[1].filename().string()));
  }
  return paths.empty() ? std::nullopt : std::optional(paths.front());
}

fs::path required_file(const fs::path& dir, std::string_view name) {
  const std::optional<fs::path> path = optional_file(dir, name);
  if (path) return *path;
  const std::vector<fs::path> misnamed = find_misnamed_files(dir, name);
  throw InputError((dir / name).string(), misnamed.empty()
                                              ? "is missing; a trace folder holds hosts.csv and vms.csv"
                                              : fmt::format("is missing; save {} under that name",
                                                            in_quotes(misnamed.front().filename().string())));
}

// Windows hides extensions, so people save cpu.csv.txt unawares.
void warn_of_misnamed_files(const fs::path& dir, std::vector<std::string>& warnings) {
  for (const std::string_view name : kTraceFiles) {
    if (!find_trace_files(dir, name).empty()) continue;
    for (const fs::path& path : find_misnamed_files(dir, name))
      warnings.push_back(fmt::format("{}: is ignored; to use it, save it as {}", path.string(), name));
  }
}

// Memory in MiB is the usual cause.
void warn_of_oversized_vms(const fs::path& file, TraceDraft& draft) {
  Resources largest;
  for (const HostSpec& host : draft.trace.hosts)
    largest = most_of(largest, {.cpus = host.size.cpus, .memory = host.allocatable().memory});
  const auto is_oversized = [&largest](const TraceVm& vm) { return !largest.covers(vm.spec.size); };
  const auto first = std::ranges::find_if(draft.trace.vms, is_oversized);
  if (first == draft.trace.vms.end()) return;
  draft.warnings.push_back(fmt::format(
      "{}: no host is large enough for {}, starting with {}, of {:g} cpus and {:g} GiB", file.string(),
      count_text(std::ranges::count_if(draft.trace.vms, is_oversized), "VM"), in_quotes(first->spec.name),
      to_cpus(first->spec.size.cpus), to_gib(first->spec.size.memory)));
}

std::vector<std::string> read_caveats(const fs::path& path) {
  std::vector<std::string> caveats;
  LineReader lines(path);
  while (lines.next()) {
    const std::string_view line = trimmed(lines.line());
    if (line.empty()) continue;
    if (caveats.size() == limits::kCaveats || line.size() > limits::kJsonTextBytes) {
      throw InputError(lines.place(lines.number()),
                       fmt::format("exceeds the limit of {} lines of {} bytes each", limits::kCaveats,
                                   limits::kJsonTextBytes));
    }
    caveats.emplace_back(line);
  }
  return caveats;
}

void read_campaign(const fs::path& dir, TraceDraft& draft) {
  const std::optional<fs::path> upgrades = optional_file(dir, kUpgradesFile);
  const std::optional<fs::path> windows = optional_file(dir, kUpgradeWindowsFile);
  const std::optional<fs::path> history = optional_file(dir, kUpgradeHistoryFile);
  if (!upgrades) {
    for (const auto& unused : {windows, history}) {
      if (unused)
        draft.warnings.push_back(
            fmt::format("{}: ignored, since there is no {}", unused->string(), kUpgradesFile));
    }
    return;
  }
  if (!windows) {
    throw InputError(
        (dir / kUpgradeWindowsFile).string(),
        fmt::format("is missing; {} needs a table of windows, with start and end", kUpgradesFile));
  }
  read_campaign_tables({*upgrades, *windows, history}, draft);
}

}  // namespace

Trace read_trace(const fs::path& dir, std::vector<std::string>& warnings) {
  if (std::error_code unreadable; fs::is_regular_file(dir, unreadable))
    throw InputError(dir.string(), "is a file; give the folder that holds hosts.csv and vms.csv");
  const fs::path hosts = required_file(dir, kHostsFile);
  const fs::path vms = required_file(dir, kVmsFile);
  const std::optional<fs::path> usage = optional_file(dir, kUsageFile);
  const std::optional<fs::path> memory = optional_file(dir, kMemoryFile);
  const std::optional<fs::path> failures = optional_file(dir, kFailuresFile);

  TraceDraft draft;
  warn_of_misnamed_files(dir, draft.warnings);
  read_hosts_table(hosts, draft);
  read_vms_table(vms, draft);
  warn_of_oversized_vms(vms, draft);
  if (usage) read_usage_table(*usage, draft);
  if (memory) read_memory_table(*memory, draft);
  if (const auto path = optional_file(dir, kPlacementsFile)) read_placements_table(*path, draft);
  if (const auto path = optional_file(dir, kHostStatesFile)) read_host_states_table(*path, draft);
  if (draft.span.empty())
    throw InputError(vms.string(),
                     "no VM has a start or an end, and without cpu.csv there is no time to replay");
  warn_of_day_numbers(dir.string(), draft.span.first(), draft.span.last(), draft.warnings);
  if (failures) read_failures_table(*failures, draft);
  if (const auto path = optional_file(dir, kRulesFile)) read_rules_file(*path, draft);
  read_campaign(dir, draft);
  if (const auto path = optional_file(dir, kCaveatsFile)) draft.trace.caveats = read_caveats(*path);
  draft.trace.begin = draft.span.first();
  draft.trace.finish = draft.span.last();
  draft.trace.synthetic = !find_trace_files(dir, kSyntheticMarker).empty();
  draft.trace.survivors_only = !find_trace_files(dir, kSurvivorsMarker).empty();
  warnings.insert(warnings.end(), draft.warnings.begin(), draft.warnings.end());
  return std::move(draft.trace);
}

}  // namespace berth
