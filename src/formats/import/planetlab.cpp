// A day of CoMon's PlanetLab samples. They are percentages only, so the sizes and hosts are those of
// CloudSim's power example, with which these traces are usually replayed.
#include <fmt/core.h>

#include <array>
#include <utility>

#include "formats/import/importers.h"
#include "formats/import/usage_folder.h"
#include "formats/table/table_reader.h"

namespace berth {
namespace {

constexpr std::size_t kSamplesPerDay = kDay / kSampleStep;
constexpr std::size_t kHosts = 800;
// One cpu stands for 1,000 MIPS.
constexpr std::array<Resources, 4> kVmSizes{{{2500, 870}, {2000, 1740}, {1000, 1740}, {500, 613}}};

HostSpec proliant(MilliCpus cpus, std::vector<double> watts) {
  // CloudSim limits hosts by use and not by allocation, boots them at once, and gives half of a
  // 1 Gbit/s link to migration.
  return {.size = {.cpus = cpus, .memory = 4 * kGib},
          .cpu_overcommit = 100,
          .memory_overcommit = 100,
          .boot_ms = 0,
          .link_gbps = 0.5,
          .watts = std::move(watts)};
}

HostModel cloudsim_hosts() {
  return {.kinds = {proliant(3720, {86, 89.4, 92.6, 96, 99.5, 102, 106, 108, 112, 114, 117}),
                    proliant(5320, {93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135})},
          .count = kHosts};
}

SampledVm read_vm(const std::filesystem::path& file) {
  SampledVm vm{.spec = {.name = unpacked_name(file).string()}, .file = file};
  for (TableReader table(file, {.columns = {"percent"}, .has_header = false}); table.next();)
    vm.percents.push_back(static_cast<float>(table.percent(0)));
  return vm;
}

}  // namespace

ImportSummary import_planetlab(const ImportRequest& request) {
  const std::vector<std::filesystem::path> files = list_vm_files(request.source);
  // Placing by allocation alone would pile every VM onto a few of these overcommitted hosts.
  const bool spread_over_hosts = !request.host_cpus && !request.host_memory && !request.hosts;
  ImportedTrace trace(request, {.host = spread_over_hosts});
  std::vector<SampledVm> vms;
  std::size_t uneven_files = 0;
  for (const std::filesystem::path& file : files) {
    SampledVm vm = read_vm(file);
    check_usage_size(file, files.size(), std::ssize(vm.percents));
    if (vm.percents.empty()) {
      trace.skip("Files without samples");
      continue;
    }
    uneven_files += vm.percents.size() == kSamplesPerDay ? 0 : 1;
    if (spread_over_hosts) vm.host = HostId(vms.size() % kHosts);
    vms.push_back(std::move(vm));
  }
  const std::size_t vms_per_size = (vms.size() + kVmSizes.size() - 1) / kVmSizes.size();
  for (std::size_t index = 0; index < vms.size(); ++index)
    vms[index].spec.size = kVmSizes[index / vms_per_size];

  trace.assume(
      "VM sizes, hosts and power curves are those of CloudSim's PlanetLab example, with 1,000 MIPS as one "
      "cpu.");
  if (spread_over_hosts) trace.assume("The VMs start spread evenly over the hosts.");
  if (uneven_files > 0) {
    trace.assume(fmt::format("Samples are 5 minutes apart from time 0, also in the {} without exactly {}.",
                             count_text(uneven_files, "file"), kSamplesPerDay));
  }
  const UsageTable usage = add_sampled_vms(vms, trace);
  return trace.commit(cloudsim_hosts(), usage);
}

}  // namespace berth
