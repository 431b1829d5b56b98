#include "formats/trace/trace_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.h"
#include "formats/snapshot/words.h"
#include "formats/table/csv.h"
#include "formats/tag_list.h"
#include "formats/text.h"
#include "formats/trace/trace_files.h"
#include "formats/values.h"

namespace berth {
namespace {

namespace fs = std::filesystem;

void add_cell(std::string& row, std::string_view cell) {
  row += ',';
  append_cell(row, cell);
}

std::string boolean_text(bool value) { return value ? "true" : "false"; }

struct HostColumn {
  std::string_view name;
  std::string (*cell)(const HostSpec&);
};

// Leaves out each optional column in which every host has the default.
std::vector<HostColumn> columns_for(std::span<const HostSpec> hosts) {
  std::vector<HostColumn> columns{
      {"cpus", [](const HostSpec& host) { return fmt::to_string(to_cpus(host.size.cpus)); }},
      {"memory_gib", [](const HostSpec& host) { return fmt::to_string(to_gib(host.size.memory)); }},
      {"rack", [](const HostSpec& host) { return host.rack; }},
      {"reserved_memory_gib",
       [](const HostSpec& host) { return fmt::to_string(to_gib(host.reserved_memory)); }},
      {"cpu_overcommit", [](const HostSpec& host) { return fmt::to_string(host.cpu_overcommit); }},
      {"memory_overcommit", [](const HostSpec& host) { return fmt::to_string(host.memory_overcommit); }},
      {"boot_s", [](const HostSpec& host) { return seconds_text(host.boot_ms); }},
      {"shutdown_s",
       [](const HostSpec& host) {
         return host.given_shutdown_ms ? seconds_text(*host.given_shutdown_ms) : "";
       }},
      {"create_s", [](const HostSpec& host) { return seconds_text(host.create_ms); }},
      {"migration_overhead_s", [](const HostSpec& host) { return seconds_text(host.migration_overhead_ms); }},
      {"link_gbps", [](const HostSpec& host) { return fmt::to_string(host.link_gbps); }},
      {"uplink_gbps",
       [](const HostSpec& host) { return host.uplink_gbps ? fmt::to_string(*host.uplink_gbps) : ""; }},
      {"availability", [](const HostSpec& host) { return fmt::to_string(host.availability); }},
      {"mtbf_s", [](const HostSpec& host) { return host.mtbf_ms ? seconds_text(*host.mtbf_ms) : ""; }},
      {"cost_per_hour", [](const HostSpec& host) { return fmt::to_string(host.cost_per_hour); }},
      {"watts", [](const HostSpec& host) { return fmt::format("{}", fmt::join(host.watts, " ")); }},
      {"watts_estimated", [](const HostSpec& host) { return boolean_text(host.watts_estimated); }},
      {"keep_on", [](const HostSpec& host) { return boolean_text(host.keep_on); }},
      {"tags", [](const HostSpec& host) { return tag_list_text(host.tags); }}};
  std::erase_if(columns, [hosts](const HostColumn& column) {
    const std::string usual = column.cell(HostSpec());
    return std::ranges::all_of(hosts, [&](const HostSpec& host) { return column.cell(host) == usual; });
  });
  return columns;
}

void write_hosts(OutputFile& file, std::span<const HostSpec> hosts) {
  const std::vector<HostColumn> columns = columns_for(hosts);
  std::string row = "id";
  for (const HostColumn& column : columns) add_cell(row, column.name);
  file.write(row += '\n');
  for (const HostSpec& host : hosts) {
    row.clear();
    append_cell(row, host.name);
    for (const HostColumn& column : columns) add_cell(row, column.cell(host));
    file.write(row += '\n');
  }
}

// Removes the files called `name`, except one that is about to be replaced. That leaves no gzipped or
// differently cased twin of a new file, and nothing of an older trace.
void remove_stale_files(const fs::path& dir, std::string_view name, bool rewritten) {
  for (const fs::path& path : find_trace_files(dir, name)) {
    if (rewritten && path.filename() == name) continue;
    std::error_code failure;
    fs::remove(path, failure);
    if (failure) throw InputError(path.string(), "cannot be removed: " + failure.message());
  }
}

}  // namespace

TraceWriter::TraceWriter(const fs::path& dir, Columns columns)
    : dir_(dir), columns_(std::move(columns)), vms_(dir / kVmsFile), row_("id,start,end,cpus,memory_gib") {
  if (columns_.host) add_cell(row_, "host");
  if (columns_.migratable) add_cell(row_, "migratable");
  if (columns_.required_tags) add_cell(row_, "requires");
  if (columns_.automation) add_cell(row_, "automation");
  for (const std::string& trait : columns_.traits) add_cell(row_, trait);
  for (const ProfileColumn& column : columns_.profile) add_cell(row_, column.name);
  vms_.write(row_ += '\n');
}

std::string TraceWriter::time_text(Millis time) const {
  return columns_.dated ? iso_time_text(time) : seconds_text(time);
}

void TraceWriter::add_vm(const TraceVm& vm, std::span<const std::string_view> traits, std::string_view host) {
  ensure(traits.size() == columns_.traits.size(), "a VM has a cell for each trait");
  row_.clear();
  append_cell(row_, vm.spec.name);
  add_cell(row_, vm.start ? time_text(*vm.start) : "");
  add_cell(row_, vm.end ? time_text(*vm.end) : "");
  add_cell(row_, fmt::to_string(to_cpus(vm.spec.size.cpus)));
  add_cell(row_, fmt::to_string(to_gib(vm.spec.size.memory)));
  if (columns_.host) add_cell(row_, host);
  if (columns_.migratable) add_cell(row_, boolean_text(vm.spec.migratable));
  if (columns_.required_tags) add_cell(row_, vm.spec.needs ? tag_list_text(vm.spec.needs->tags) : "");
  if (columns_.automation) add_cell(row_, kAutomationWords.at(static_cast<std::size_t>(vm.spec.automation)));
  for (const std::string_view cell : traits) add_cell(row_, cell);
  for (const ProfileColumn& column : columns_.profile) add_cell(row_, column.cell(vm.spec.profile()));
  vms_.write(row_ += '\n');
}

void TraceWriter::write_usage(OutputFile& file, std::span<const Millis> times, std::span<const float> cells,
                              std::span<const std::string> names) const {
  std::string row = "time";
  for (const std::string& name : names) add_cell(row, name);
  file.write(row += '\n');
  for (std::size_t sample = 0; sample < times.size(); ++sample) {
    row = time_text(times[sample]);
    for (const float value : cells.subspan(sample * names.size(), names.size()))
      add_cell(row, std::isnan(value) ? "" : fmt::to_string(value));
    file.write(row += '\n');
  }
}

void TraceWriter::write_failures(OutputFile& file, std::span<const HostFailure> failures,
                                 std::span<const HostSpec> hosts) const {
  file.write("host,start,end,warning_s\n");
  for (const HostFailure& failure : failures) {
    std::string row;
    append_cell(row, hosts[failure.host.index()].name);
    add_cell(row, time_text(failure.start));
    add_cell(row, failure.end ? time_text(*failure.end) : "");
    add_cell(row, seconds_text(failure.warning_ms));
    file.write(row += '\n');
  }
}

void TraceWriter::commit(std::span<const HostSpec> hosts, const UsageTable& usage,
                         std::span<const std::string> usage_names, std::span<const HostFailure> failures,
                         std::span<const TraceAnnex> annexes) {
  std::map<std::string_view, OutputFile> files;
  const auto start = [&](std::string_view name) -> OutputFile& {
    return files.try_emplace(name, dir_.path() / name).first->second;
  };
  write_hosts(start(kHostsFile), hosts);
  if (!usage.times.empty()) write_usage(start(kUsageFile), usage.times, usage.percents, usage_names);
  if (!usage.memory_gib.empty()) write_usage(start(kMemoryFile), usage.times, usage.memory_gib, usage_names);
  if (!failures.empty()) write_failures(start(kFailuresFile), failures, hosts);
  for (const auto& [name, text] : annexes) start(name).write(text);
  for (auto& [name, file] : files) file.close();
  vms_.close();

  // vms.csv goes first and comes last, so that a process killed in between leaves a folder that is
  // refused, and not a mix of two traces.
  vms_.remove_older();
  for (const std::string_view name : kTraceFiles)
    remove_stale_files(dir_.path(), name, name == kVmsFile || files.contains(name));
  for (const std::string_view name : {kSyntheticMarker, kSurvivorsMarker})
    remove_stale_files(dir_.path(), name, files.contains(name));
  for (auto& [name, file] : files) file.commit();
  vms_.commit();
}

void write_trace(const Trace& trace, const fs::path& dir) {
  TraceWriter::Columns columns{
      .profile = profile_columns_used_by(trace.vms),
      .host = std::ranges::any_of(trace.vms, [](const TraceVm& vm) { return static_cast<bool>(vm.host); }),
      .migratable = std::ranges::any_of(trace.vms, [](const TraceVm& vm) { return !vm.spec.migratable; }),
      .required_tags = std::ranges::any_of(
          trace.vms, [](const TraceVm& vm) { return vm.spec.needs && !vm.spec.needs->tags.empty(); }),
      .automation = std::ranges::any_of(
          trace.vms, [](const TraceVm& vm) { return vm.spec.automation != Automation::kAuto; }),
      .dated = trace.dated};
  std::vector<const TraitColumn*> traits;
  for (const TraitColumn& trait : trace.traits) {
    if (is_profile_column(column_key(trait.name))) continue;  // It is written from the profiles.
    traits.push_back(&trait);
    columns.traits.push_back(trait.name);
  }
  TraceWriter writer(dir, std::move(columns));

  std::vector<std::string_view> cells;
  for (std::size_t row = 0; row < trace.vms.size(); ++row) {
    cells.clear();
    for (const TraitColumn* trait : traits) {
      const std::uint32_t value = trait->cells[row];
      cells.push_back(value == TraitColumn::kEmptyCell ? std::string_view() : trait->values[value]);
    }
    const TraceVm& vm = trace.vms[row];
    writer.add_vm(vm, cells, vm.host ? trace.hosts[vm.host].name : std::string_view());
  }
  std::vector<std::string> usage_names;
  for (const std::uint32_t vm : trace.usage.vms) usage_names.push_back(trace.vms[vm].spec.name);
  writer.commit(trace.hosts, trace.usage, usage_names, trace.failures, annexes_of(trace));
}

void refuse_to_replace_trace(const fs::path& dir) {
  if (std::error_code absent; !fs::is_directory(dir, absent)) return;
  for (const std::string_view name : kTraceFiles) {
    const std::vector<fs::path> found = find_trace_files(dir, name);
    if (!found.empty())
      throw InputError(found.front().string(),
                       "already exists; choose another folder, or replace it with --force");
  }
}

}  // namespace berth
