#include "simulate/generate/generated_fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "simulate/generate/workload.h"
#include "simulate/replay.h"

namespace berth {
namespace {

constexpr Resources kHostSize{96 * kCpu, 384 * kGib};
constexpr std::size_t kHostsPerRack = 20;
// The standing VMs sit where this long a spell of best fit left them, debt and all.
constexpr Millis kRunInMs = 30 * kDay;

void add_cell(TraitColumn& column, std::uint32_t value) {
  while (column.values.size() <= value) {
    column.values.push_back(fmt::format("{}-{}", column.name, column.values.size()));
    column.numbers.push_back(std::numeric_limits<float>::quiet_NaN());
  }
  column.cells.push_back(value);
}

// Hides what an observer from `begin` to `finish` could not know.
void add_vm(Trace& trace, const WorkloadVm& vm, HostId host) {
  trace.vms.push_back({.spec = {fmt::format("vm-{}", trace.vms.size()), vm.size, vm.migratable},
                       .start = vm.start >= trace.begin ? std::optional(vm.start) : std::nullopt,
                       .end = vm.end <= trace.finish ? std::optional(vm.end) : std::nullopt,
                       .host = host});
  add_cell(trace.traits[0], vm.tenant);
  add_cell(trace.traits[1], vm.image);
}

Trace empty_trace(std::size_t hosts, Millis begin, Millis finish) {
  Trace trace{
      .traits = {{.name = "tenant"}, {.name = "image"}}, .begin = begin, .finish = finish, .synthetic = true};
  for (std::size_t index = 0; index < hosts; ++index) {
    trace.hosts.add({.name = fmt::format("host-{:04}", index),
                     .rack = fmt::format("rack-{:03}", index / kHostsPerRack),
                     .size = kHostSize});
  }
  return trace;
}

// Where each of `vms`, which all start before time 0, was placed. None for one that found no room.
std::vector<HostId> run_in(std::size_t hosts, std::span<const WorkloadVm> vms) {
  Trace trace = empty_trace(hosts, -kRunInMs, 0);
  for (const WorkloadVm& vm : vms) add_vm(trace, vm, {});
  std::vector<HostId> placed(vms.size());
  const auto note = [&placed](const Event& event) { placed[event.vm.index()] = event.host; };
  replay(Schedule(trace), find_policy("best-fit"), {.metrics = {.intervals = 1}}, {.on_event = note});
  return placed;
}

// A trace spans the times that its files hold, and this one must replay the same once written.
void trim_span(Trace& trace) {
  Millis first = trace.finish;
  Millis last = trace.begin;
  for (const TraceVm& vm : trace.vms) {
    first = std::min({first, vm.start.value_or(first), vm.end.value_or(first)});
    last = std::max({last, vm.start.value_or(last), vm.end.value_or(last)});
  }
  trace.begin = std::min(first, last);
  trace.finish = last;
}

}  // namespace

Trace generate_fleet(const FleetSettings& settings) {
  const std::vector<WorkloadVm> vms = generate_workload(
      {.mean_cpus = settings.load * to_cpus(kHostSize.cpus) * static_cast<double>(settings.hosts),
       .length_ms = settings.length_ms,
       .unmovable_share = settings.unmovable_share,
       .drift = settings.drift,
       .seed = settings.seed},
      -kRunInMs);
  const auto first_request = std::ranges::lower_bound(vms, 0, {}, &WorkloadVm::start);

  Trace trace = empty_trace(settings.hosts, 0, settings.length_ms);
  if (settings.standing) {
    const std::vector<HostId> hosts = run_in(settings.hosts, {vms.begin(), first_request});
    for (std::size_t index = 0; index < hosts.size(); ++index) {
      if (hosts[index] && vms[index].end > 0) add_vm(trace, vms[index], hosts[index]);
    }
  }
  for (const WorkloadVm& vm : std::span(first_request, vms.end())) add_vm(trace, vm, {});
  trim_span(trace);
  return trace;
}

}  // namespace berth
