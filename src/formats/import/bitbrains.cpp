// A month of the Bitbrains traces (GWA-T-12), with one file of unevenly spaced samples per VM.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "formats/import/importers.h"
#include "formats/import/usage_folder.h"
#include "formats/limits.h"
#include "formats/table/table_reader.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr const char* kTime = "Timestamp [ms]";
constexpr const char* kCores = "CPU cores";
constexpr const char* kPercent = "CPU usage [%]";
constexpr const char* kMemory = "Memory capacity provisioned [KB]";
constexpr const char* kUsedMemory = "Memory usage [KB]";
constexpr double kKibPerGib = 1024 * 1024;

// The published files hold seconds, whatever their header says. Copies that were corrected do not.
Millis read_time(TableReader& table, std::size_t column) {
  const double stamp = table.number(column, 0, limits::kSeconds * kSecond);
  return stamp > limits::kSeconds ? std::llround(stamp) : from_seconds(stamp);
}

double read_gib(TableReader& table, std::size_t column) {
  return table.number(column, 0, limits::kGibibytes * kKibPerGib) / kKibPerGib;
}

struct StepUse {
  double used_cpus = 0;  // Summed over the samples.
  int samples = 0;
  double used_gib = 0;  // Summed over those that have it.
  int memory_samples = 0;
};

std::optional<SampledVm> read_vm(const std::filesystem::path& file, std::size_t vm_count,
                                 ImportedTrace& trace) {
  TableReader table(file, {.columns = {kTime, kCores, kPercent, kMemory}});
  const std::size_t time = table.column(kTime);
  const std::size_t cores = table.column(kCores);
  const std::size_t percent = table.column(kPercent);
  const std::size_t memory = table.column(kMemory);
  const std::optional<std::size_t> used_memory = table.find(kUsedMemory);
  Resources size;
  std::map<std::int64_t, StepUse> steps;
  while (table.next()) {
    const MilliCpus cpus = table.cpus(cores);
    if (cpus == 0) {
      trace.skip("Samples with 0 cores");
      continue;
    }
    const double gib = read_gib(table, memory);
    size = {.cpus = std::max(size.cpus, cpus), .memory = std::max(size.memory, from_gib(gib))};
    StepUse& step = steps[read_time(table, time) / kSampleStep];
    step.used_cpus += to_cpus(cpus) * std::min(table.percent(percent), 100.0) / 100;
    ++step.samples;
    if (const auto column = table.filled(used_memory)) {
      step.used_gib += std::min(read_gib(table, *column), gib);
      ++step.memory_samples;
    }
  }
  if (steps.empty()) return std::nullopt;

  const std::string name = unpacked_name(file).stem().string();
  SampledVm vm{.spec = {.name = "vm" + name, .size = size}, .file = file, .first_step = steps.begin()->first};
  const std::int64_t step_count = steps.rbegin()->first - vm.first_step + 1;
  check_usage_size(file, vm_count, step_count);
  vm.percents.assign(step_count, std::numeric_limits<float>::quiet_NaN());
  for (const auto& [step, use] : steps) {
    const double share = use.used_cpus / use.samples / to_cpus(size.cpus);
    vm.percents[step - vm.first_step] = static_cast<float>(std::round(share * 10'000) / 100);
    if (use.memory_samples == 0) continue;
    vm.memory_gib.resize(step_count, std::numeric_limits<float>::quiet_NaN());
    vm.memory_gib[step - vm.first_step] =
        static_cast<float>(std::round(use.used_gib / use.memory_samples * 10'000) / 10'000);
  }
  return vm;
}

}  // namespace

ImportSummary import_bitbrains(const ImportRequest& request) {
  const std::vector<std::filesystem::path> files = list_vm_files(request.source);
  ImportedTrace trace(request, {});
  std::vector<SampledVm> vms;
  for (const std::filesystem::path& file : files) {
    if (lower_case(unpacked_name(file).extension().string()) != ".csv") {
      trace.skip("Files that are not CSV");
    } else if (std::optional<SampledVm> vm = read_vm(file, files.size(), trace)) {
      vms.push_back(std::move(*vm));
    } else {
      trace.skip("Files without usable samples");
    }
  }
  trace.assume(
      "Each VM has the largest size that it ever had. Its CPU and memory use are capped at 100% and "
      "averaged over 5-minute steps, and a gap repeats the last value.");
  trace.assume("Hosts overcommit cpus 4 times. Add a watts column to hosts.csv to replay power management.");
  const UsageTable usage = add_sampled_vms(vms, trace);
  return trace.commit({.kinds = {{.size = {.cpus = 48 * kCpu, .memory = 768 * kGib}, .cpu_overcommit = 4}}},
                      usage);
}

}  // namespace berth
