// Reads vms.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/profile_pool.h"
#include "formats/snapshot/words.h"
#include "formats/text.h"
#include "formats/trace/profile_columns.h"
#include "formats/trace/trace_tables.h"
#include "formats/trace/trait_builder.h"

namespace berth {
namespace {

constexpr auto kFixedColumns = std::to_array<std::string_view>(
    {"id", "start", "end", "cpus", "memory_gib", "host", "migratable", "requires", "automation"});

struct TraitReader {
  std::size_t column;
  TraitBuilder trait;
};

class ProfileReader {
 public:
  explicit ProfileReader(const TableReader& table) {
    for (const ProfileColumn& known : profile_columns()) {
      if (const auto column = table.find(known.name)) columns_.emplace_back(*column, known);
    }
  }

  bool has_columns() const { return !columns_.empty(); }

  std::shared_ptr<const VmProfile> read(TableReader& table, const VmSpec& vm) {
    VmProfile profile;
    for (const auto& [column, known] : columns_) {
      if (table.has_value(column)) known.read(table, column, vm, profile);
    }
    return pool_.share(profile);
  }

 private:
  std::vector<std::pair<std::size_t, ProfileColumn>> columns_;
  ProfilePool pool_;
};

// VMs that require the same tags share them.
class NeedsReader {
 public:
  explicit NeedsReader(const Trace& trace) {
    for (const HostSpec& host : trace.hosts) offered_.insert(host.tags.begin(), host.tags.end());
  }

  std::shared_ptr<const VmNeeds> read(const TableReader& table, std::size_t column,
                                      std::vector<std::string>& warnings) {
    const auto [entry, is_new] = by_cell_.try_emplace(std::string(table.text(column)));
    if (!is_new) return entry->second;
    VmNeeds needs{.tags = read_tag_list(table, column)};
    for (const std::string& tag : needs.tags) {
      if (offered_.contains(tag) || std::exchange(warned_, true)) continue;
      warnings.push_back(
          fmt::format("{}: requires the tag {}, which no host has", table.place(), in_quotes(tag)));
    }
    return entry->second = std::make_shared<const VmNeeds>(std::move(needs));
  }

 private:
  std::set<std::string_view> offered_;
  std::map<std::string, std::shared_ptr<const VmNeeds>> by_cell_;
  bool warned_ = false;
};

std::vector<TraitReader> find_traits(const TableReader& table, std::vector<std::string>& warnings) {
  std::vector<std::string_view> optional_columns{"host", "migratable", "tenant", "requires", "automation"};
  for (const ProfileColumn& column : profile_columns()) optional_columns.push_back(column.name);
  std::vector<TraitReader> traits;
  NameIndex names;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    const std::string& heading = table.headings()[column];
    const std::string key = column_key(heading);
    if (heading.empty() || std::ranges::count(kFixedColumns, key) > 0 || is_profile_column(key)) continue;
    if (traits.size() == limits::kFeatures)
      throw InputError(table.place(),
                       fmt::format("has more than the limit of {} features", limits::kFeatures));
    const std::string name = key == "tenant" ? key : lower_case(heading);
    if (!names.add(name).is_new) throw InputError(table.place(), "two columns are named " + name);
    if (const std::string hint = spelling_hint(table, heading, optional_columns); !hint.empty()) {
      warnings.push_back(
          fmt::format("{}: the column {} is read as a feature{}", table.place(), in_quotes(heading), hint));
    }
    traits.push_back({.column = column, .trait = TraitBuilder(name)});
  }
  return traits;
}

}  // namespace

void read_vms_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"id", "start", "end", "cpus", "memory_gib"}});
  const std::size_t id = table.column("id");
  const std::size_t start = table.column("start");
  const std::size_t end = table.column("end");
  const std::size_t cpus = table.column("cpus");
  const std::size_t memory = table.column("memory_gib");
  const std::optional<std::size_t> host = table.find("host");
  const std::optional<std::size_t> migratable = table.find("migratable");
  const std::optional<std::size_t> required_tags = table.find("requires");
  const std::optional<std::size_t> automation = table.find("automation");
  NeedsReader needs(draft.trace);
  std::vector<TraitReader> traits = find_traits(table, draft.warnings);
  ProfileReader profiles(table);

  Trace& trace = draft.trace;
  // Untouched memory is free, whereas growing copies every VM into fresh pages.
  constexpr std::size_t kManyVms = 1'000'000;
  trace.vms.reserve(kManyVms);
  while (table.next()) {
    TraceVm& vm = trace.vms.emplace_back();
    if (trace.vms.size() * traits.size() > limits::kCells)
      throw InputError(table.place(),
                       fmt::format("the features exceed the limit of {} cells", limits::kCells));
    vm.spec.name = draft.vm_ids.read(table, id);
    const Lifespan life = draft.span.read_lifespan(table, start, end);
    vm.start = life.start;
    vm.end = life.end;
    vm.spec.size = {.cpus = table.cpus(cpus), .memory = table.memory(memory)};
    if (const auto column = table.filled(migratable)) vm.spec.migratable = table.boolean(*column);
    if (const auto column = table.filled(required_tags))
      vm.spec.needs = needs.read(table, *column, draft.warnings);
    if (const auto column = table.filled(automation))
      vm.spec.automation = kAutomations.at(read_word(table, *column, kAutomationWords));
    const HostId named_host = host ? read_host_id(table, *host, draft.host_ids.rows()) : HostId();
    if (!vm.start) vm.host = named_host;
    if (profiles.has_columns()) vm.spec.given_profile = profiles.read(table, vm.spec);
    for (TraitReader& reader : traits) reader.trait.add(table.text(reader.column));
  }
  if (trace.vms.empty()) throw InputError(table.file(), "lists no VMs");
  for (TraitReader& reader : traits) trace.traits.push_back(std::move(reader.trait).finish());
  if (profiles.has_columns()) add_profile_traits(trace);
  trace.dated = table.has_dates();
}

}  // namespace berth
