// disaggregated_DLRM_trace.csv of Alibaba's cluster-trace-gpu-v2025.
#include <array>
#include <optional>

#include "formats/import/imported_trace.h"
#include "formats/import/importers.h"
#include "formats/table/table_reader.h"
#include "formats/text.h"

namespace berth {
namespace {

// Parts of the request. scheduled_time is left out, since it is known only afterwards.
constexpr std::array<std::string_view, 5> kFeatures{"role", "gpu_request", "rdma_request", "disk_request",
                                                    "max_instance_per_node"};

// The publisher writes a time outside the trace as an empty cell, and documents it as NaN.
std::optional<Millis> time_within_trace(TableReader& table, std::size_t column) {
  if (!table.has_value(column) || lower_case(table.text(column)) == "nan") return std::nullopt;
  return table.time(column);
}

}  // namespace

ImportSummary import_alibaba(const ImportRequest& request) {
  TableReader table(request.source, {.columns = {"instance_sn", "app_name", "cpu_request", "memory_request",
                                                 "creation_time", "deletion_time"}});
  const std::size_t id = table.column("instance_sn");
  const std::size_t cpus = table.column("cpu_request");
  const std::size_t memory = table.column("memory_request");
  const std::size_t created = table.column("creation_time");
  const std::size_t deleted = table.column("deletion_time");
  std::vector<std::string> trait_names{"tenant"};
  std::vector<std::size_t> trait_columns{table.column("app_name")};
  for (const std::string_view name : kFeatures) {
    if (const std::optional<std::size_t> column = table.find(name)) {
      trait_names.emplace_back(name);
      trait_columns.push_back(*column);
    }
  }

  ImportedTrace trace(request, {.traits = trait_names});
  std::vector<std::string_view> traits;
  while (table.next()) {
    const TraceVm vm{.spec = {.name = std::string(table.name(id)),
                              .size = {.cpus = table.cpus(cpus), .memory = table.memory(memory)}},
                     .start = time_within_trace(table, created),
                     .end = time_within_trace(table, deleted)};
    traits.clear();
    for (const std::size_t column : trait_columns) traits.push_back(table.text(column));
    trace.add(vm, traits, [&] { return table.place(); });
  }
  trace.assume(
      "Only cpus and memory limit placement. GPUs, RDMA, disk and max_instance_per_node are kept as "
      "features.");
  return trace.commit(plain_hosts({.cpus = 192 * kCpu, .memory = 1024 * kGib}));
}

}  // namespace berth
