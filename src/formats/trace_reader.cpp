#include "formats/trace_reader.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "formats/text.h"
#include "formats/trace_files.h"
#include "formats/trace_tables.h"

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
  if (!path)
    throw InputError((dir / name).string(), "is missing; a trace folder holds hosts.csv and vms.csv");
  return *path;
}

}  // namespace

std::string spelling_hint(const TableReader& table, std::string_view heading,
                          std::span<const std::string_view> known) {
  const std::string key = column_key(heading);
  for (const std::string_view name : known) {
    if (is_near_miss(key, name) && !table.find(name)) return fmt::format("; did you mean {}?", name);
  }
  return "";
}

Trace read_trace(const fs::path& dir, std::vector<std::string>& warnings) {
  if (std::error_code unreadable; fs::is_regular_file(dir, unreadable))
    throw InputError(dir.string(), "is a file; give the folder that holds hosts.csv and vms.csv");
  const fs::path hosts = required_file(dir, kHostsFile);
  const fs::path vms = required_file(dir, kVmsFile);
  const std::optional<fs::path> usage = optional_file(dir, kUsageFile);

  TraceDraft draft;
  read_hosts_table(hosts, draft);
  read_vms_table(vms, draft);
  if (usage) read_usage_table(*usage, draft);
  if (draft.span.empty())
    throw InputError(vms.string(),
                     "no VM has a start or an end, and without cpu.csv there is no time to replay");
  draft.trace.begin = draft.span.first();
  draft.trace.finish = draft.span.last();
  draft.trace.synthetic = !find_trace_files(dir, kSyntheticMarker).empty();
  warnings.insert(warnings.end(), draft.warnings.begin(), draft.warnings.end());
  return std::move(draft.trace);
}

}  // namespace berth
