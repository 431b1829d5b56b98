#include "formats/trace/profile_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace/trait_builder.h"
#include "formats/values.h"

namespace berth {
namespace {

constexpr auto kServiceWords = std::to_array<std::string_view>({"general", "batch", "web"});
constexpr std::array kServices{Service::kGeneral, Service::kBatch, Service::kWeb};

void read_service(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  const auto* const word = std::ranges::find(kServiceWords, lower_case(trimmed(table.text(column))));
  if (word == kServiceWords.end())
    table.fail(column, in_quotes(table.text(column)) + " is not batch, web or general");
  profile.service = kServices.at(word - kServiceWords.begin());
}

std::string service_cell(const VmProfile& profile) {
  if (profile.service == Service::kGeneral) return "";
  return std::string(kServiceWords.at(std::ranges::find(kServices, profile.service) - kServices.begin()));
}

void read_importance(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  profile.importance = table.share(column);
}

std::string importance_cell(const VmProfile& profile) {
  return profile.importance == VmProfile().importance ? "" : fmt::to_string(profile.importance);
}

void read_declared_run(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  profile.declared_run_ms = table.duration(column);
}

void read_deadline(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  if (profile.service != Service::kBatch)
    table.fail(column, "only a batch VM has a deadline; set its service_class to batch");
  profile.deadline_ms = table.duration(column);
}

void read_checkpoint(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  profile.checkpoint_ms = table.duration(column);
  if (profile.checkpoint_ms == 0) table.fail(column, "must be above zero; leave it empty for a stateless VM");
}

template <std::optional<Millis> VmProfile::* Duration>
std::string duration_cell(const VmProfile& profile) {
  const std::optional<Millis>& duration = profile.*Duration;
  return duration ? seconds_text(*duration) : "";
}

void read_dirty_rate(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  profile.dirty_mib_per_s = table.number(column, 0, limits::kDirtyMibPerSecond);
}

std::string dirty_rate_cell(const VmProfile& profile) {
  return profile.dirty_mib_per_s ? fmt::to_string(*profile.dirty_mib_per_s) : "";
}

void read_working_set(TableReader& table, std::size_t column, const VmSpec& vm, VmProfile& profile) {
  profile.working_set = table.memory(column);
  if (profile.working_set > vm.size.memory) table.fail(column, "is more than the VM's memory_gib");
}

std::string working_set_cell(const VmProfile& profile) {
  return profile.working_set ? fmt::to_string(to_gib(*profile.working_set)) : "";
}

void read_application(TableReader& table, std::size_t column, const VmSpec& /*vm*/, VmProfile& profile) {
  profile.application = table.text(column);
}

std::string application_cell(const VmProfile& profile) { return profile.application; }

constexpr auto kColumns = std::to_array<ProfileColumn>({
    {"service_class", true, read_service, service_cell},
    {"importance", false, read_importance, importance_cell},
    {"declared_run_s", true, read_declared_run, duration_cell<&VmProfile::declared_run_ms>},
    {"deadline_s", false, read_deadline, duration_cell<&VmProfile::deadline_ms>},
    {"checkpoint_s", false, read_checkpoint, duration_cell<&VmProfile::checkpoint_ms>},
    {"dirty_mib_per_s", false, read_dirty_rate, dirty_rate_cell},
    {"working_set_gib", false, read_working_set, working_set_cell},
    {"application", true, read_application, application_cell},
});

}  // namespace

std::span<const ProfileColumn> profile_columns() { return kColumns; }

bool is_profile_column(std::string_view key) {
  return std::ranges::count(kColumns, key, &ProfileColumn::name) > 0;
}

std::vector<ProfileColumn> profile_columns_used_by(std::span<const TraceVm> vms) {
  std::vector<ProfileColumn> used;
  for (const ProfileColumn& column : kColumns) {
    const auto fills_it = [&column](const TraceVm& vm) {
      return vm.spec.given_profile && !column.cell(*vm.spec.given_profile).empty();
    };
    if (std::ranges::any_of(vms, fills_it)) used.push_back(column);
  }
  return used;
}

void add_profile_traits(Trace& trace) {
  for (const ProfileColumn& column : profile_columns_used_by(trace.vms)) {
    if (!column.is_feature) continue;
    TraitBuilder builder{std::string(column.name)};
    for (const TraceVm& vm : trace.vms) builder.add(column.cell(vm.spec.profile()));
    trace.traits.push_back(std::move(builder).finish());
  }
}

}  // namespace berth
