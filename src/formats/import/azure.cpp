// vmtable.csv of the Azure Public Dataset, versions 1 (2017) and 2 (2019).
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/import/imported_trace.h"
#include "formats/import/importers.h"
#include "formats/table/table_reader.h"
#include "formats/values.h"

namespace berth {
namespace {

// The CPU figures and the category describe a VM's whole life, so they must not become features.
enum Column : std::uint8_t { kId, kSubscription, kDeployment, kCreated, kDeleted, kCores = 9, kMemory };

// What the publisher's own analysis uses for the open-ended buckets of 2019.
constexpr MilliCpus kTopBucketCpus = 30 * kCpu;
constexpr Mebibytes kTopBucketMemory = 70 * kGib;

TableReader open_table(const std::filesystem::path& path) {
  return {path,
          {.columns = {"vmid", "subscriptionid", "deploymentid", "vmcreated", "vmdeleted", "maxcpu", "avgcpu",
                       "p95maxcpu", "vmcategory", "vmcorecount", "vmmemory"},
           .has_header = false}};
}

// The table gives this as the deletion time of every VM that outlived the trace.
Millis find_trace_end(const std::filesystem::path& path) {
  TableReader table = open_table(path);
  if (!std::filesystem::is_regular_file(path))
    throw InputError(path.string(), "is read twice, so it must be a file; it may be gzipped");
  Millis end = 0;
  while (table.next()) end = std::max(end, table.time(kDeleted));
  return end;
}

}  // namespace

ImportSummary import_azure(const ImportRequest& request) {
  const Millis trace_end = find_trace_end(request.source);
  TableReader table = open_table(request.source);
  ImportedTrace trace(request, {.traits = {"tenant", "deployment"}});
  std::size_t in_top_bucket = 0;
  TraceVm vm;
  while (table.next()) {
    const Millis created = table.time(kCreated);
    const Millis deleted = table.time(kDeleted);
    const bool top_cpus = table.text(kCores) == ">24";
    const bool top_memory = table.text(kMemory) == ">64";
    in_top_bucket += top_cpus || top_memory ? 1 : 0;
    vm.spec.name = table.name(kId);
    vm.spec.size = {.cpus = top_cpus ? kTopBucketCpus : table.cpus(kCores),
                    .memory = top_memory ? kTopBucketMemory : table.memory(kMemory)};
    vm.start = created == 0 ? std::nullopt : std::optional(created);
    vm.end = deleted == trace_end && created <= deleted ? std::nullopt : std::optional(deleted);
    trace.add(vm, std::array{table.text(kSubscription), table.text(kDeployment)},
              [&] { return table.place(); });
  }
  trace.assume(
      fmt::format("VMs created at 0 were already running, and those deleted at {}, the table's last time, "
                  "are still running.",
                  seconds_text(trace_end)));
  if (in_top_bucket > 0) {
    trace.assume(fmt::format("The sizes >24 and >64, of {}, are taken as {} cpus and {} GiB.",
                             count_text(in_top_bucket, "VM"), to_cpus(kTopBucketCpus),
                             to_gib(kTopBucketMemory)));
  }
  return trace.commit(plain_hosts({.cpus = 48 * kCpu, .memory = 192 * kGib}));
}

}  // namespace berth
