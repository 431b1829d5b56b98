// The Azure Trace for Packing 2020, whose VM sizes are fractions of one or more machine types.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "base/error.h"
#include "formats/import/imported_trace.h"
#include "formats/import/importers.h"
#include "formats/import/sqlite_query.h"
#include "formats/limits.h"

namespace berth {
namespace {

// Requests were collected for this long, but their ends for 90 days. Keeping the later ends would
// add weeks in which the fleet only drains.
constexpr Millis kCollectionLength = 14 * kDay;
constexpr Resources kNominalMachine{.cpus = 48 * kCpu, .memory = 384 * kGib};

using TypeSizes = std::map<std::int64_t, Resources>;  // By VM type.
using Machines = std::map<std::int64_t, TypeSizes>;

// Rounds down, so that VMs which exactly fill a machine still fit it.
std::int64_t part_of(std::int64_t whole, double fraction) {
  constexpr double kPrintingError = 0.01;
  return static_cast<std::int64_t>(static_cast<double>(whole) * fraction + kPrintingError);
}

Machines read_machines(const std::filesystem::path& path, const Resources& host) {
  enum Column : std::uint8_t { kMachine, kType, kCore, kMemory };
  SqliteQuery rows(path, "vmType", "machineId, vmTypeId, core, memory");
  Machines machines;
  while (rows.next()) {
    const Resources size{.cpus = part_of(host.cpus, rows.number(kCore, 0, 1)),
                         .memory = part_of(host.memory, rows.number(kMemory, 0, 1))};
    const auto [known, is_new] =
        machines[rows.whole_number(kMachine)].emplace(rows.whole_number(kType), size);
    if (known->second != size) rows.fail(kType, "has two sizes on one machine type");
  }
  if (machines.empty()) throw InputError(path.string(), "the table vmType is empty");
  return machines;
}

Millis read_time(const SqliteQuery& rows, int column) {
  constexpr double kMostDays = limits::kSeconds / to_seconds(kDay);
  return from_seconds(rows.number(column, -kMostDays, kMostDays) * to_seconds(kDay));
}

struct Survey {
  std::map<std::int64_t, std::size_t> requests_by_type;
  Millis collection_end = kCollectionLength;
};

Survey survey_requests(const std::filesystem::path& path) {
  enum Column : std::uint8_t { kType, kStart };
  Survey survey;
  for (SqliteQuery rows(path, "vm", "vmTypeId, starttime"); rows.next();) {
    ++survey.requests_by_type[rows.whole_number(kType)];
    survey.collection_end = std::max(survey.collection_end, read_time(rows, kStart));
  }
  return survey;
}

std::int64_t choose_machine(const Machines& machines, const Survey& survey,
                            std::optional<std::int64_t> wanted) {
  if (wanted && !machines.contains(*wanted)) {
    throw InputError("--machine", fmt::format("the source has no machine type {}; it has {}", *wanted,
                                              fmt::join(std::views::keys(machines), ", ")));
  }
  const auto requests_served = [&survey](const Machines::value_type& machine) {
    std::size_t served = 0;
    for (const auto& [type, size] : machine.second) {
      const auto requests = survey.requests_by_type.find(type);
      if (requests != survey.requests_by_type.end()) served += requests->second;
    }
    return served;
  };
  return wanted ? *wanted : std::ranges::max_element(machines, {}, requests_served)->first;
}

}  // namespace

ImportSummary import_azure_packing(const ImportRequest& request) {
  const Resources host{.cpus = request.host_cpus.value_or(kNominalMachine.cpus),
                       .memory = request.host_memory.value_or(kNominalMachine.memory)};
  const Machines machines = read_machines(request.source, host);
  const Survey survey = survey_requests(request.source);
  const std::int64_t machine = choose_machine(machines, survey, request.machine);
  const TypeSizes& sizes = machines.at(machine);
  const std::string unsupported = fmt::format("VMs of types that machine type {} does not run", machine);

  enum Column : std::uint8_t { kId, kTenant, kType, kPriority, kStart, kEnd };
  SqliteQuery rows(request.source, "vm", "vmId, tenantId, vmTypeId, priority, starttime, endtime");
  ImportedTrace trace(request, {.traits = {"tenant", "vm_type", "priority"}});
  while (rows.next()) {
    const auto size = sizes.find(rows.whole_number(kType));
    if (size == sizes.end()) {
      trace.skip(unsupported);
      continue;
    }
    TraceVm vm{.spec = {.name = std::to_string(rows.whole_number(kId)), .size = size->second}};
    if (const Millis start = read_time(rows, kStart); start >= 0) vm.start = start;
    const Millis end = rows.is_null(kEnd) ? kNever : read_time(rows, kEnd);
    if (end < 0) {
      trace.skip("VMs that end before the trace begins");
      continue;
    }
    if (end <= survey.collection_end) vm.end = end;
    // The prefix keeps a type's number from being read as a quantity.
    const std::string type = fmt::format("type-{}", size->first);
    trace.add(vm, std::array<std::string_view, 3>{rows.text(kTenant), type, rows.text(kPriority)},
              [&] { return rows.place(); });
  }
  trace.assume(fmt::format(
      "VM sizes are their fractions of machine type {}{}, times the size of a host. Disk and network are "
      "ignored.",
      machine, request.machine ? "" : ", which runs the most requests (choose another with --machine)"));
  trace.assume(fmt::format("Requests stop after {}, so VMs that end later count as still running.",
                           duration_text(survey.collection_end)));
  return trace.commit(plain_hosts(host));
}

}  // namespace berth
