#include "simulate/metrics/trace_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "simulate/trace_rules.h"

namespace berth {
namespace {

// One band per short class, one for all the long-lived, and one for lives that the trace cuts
// off before they prove long.
std::vector<LifetimeBand> empty_bands(const LifetimeClasses& classes) {
  std::vector<LifetimeBand> bands{{.label = "up to " + duration_text(classes.edges.front())}};
  for (int edge = 1; edge + 1 < classes.first_long_lived(); ++edge) {
    bands.push_back({fmt::format("{} to {}", duration_text(classes.edges[edge - 1]),
                                 duration_text(classes.edges[edge]))});
  }
  bands.push_back({.label = "over " + duration_text(classes.long_lived_ms())});
  bands.push_back({.label = "cut off by the trace"});
  return bands;
}

std::vector<LifetimeBand> lifetime_bands(const Schedule& schedule, const LifetimeClasses& classes) {
  std::vector<LifetimeBand> bands = empty_bands(classes);
  double requests = 0;
  double core_hours = 0;
  for (const VmId id : schedule.vms()) {
    const TraceVm& vm = schedule.vm(id);
    const int reached = std::min(classes.class_of(schedule.time_seen(id)), classes.first_long_lived());
    LifetimeBand& band =
        (vm.start && vm.end) || classes.is_long_lived(reached) ? bands[reached - 1] : bands.back();
    const double vm_requests = vm.start ? 1 : 0;
    const double vm_core_hours = to_cpus(vm.spec.size.cpus) * to_hours(schedule.time_seen(id));
    band.request_share += vm_requests;
    band.core_hour_share += vm_core_hours;
    requests += vm_requests;
    core_hours += vm_core_hours;
  }
  for (LifetimeBand& band : bands) {
    if (requests > 0) band.request_share /= requests;
    if (core_hours > 0) band.core_hour_share /= core_hours;
  }
  return bands;
}

}  // namespace

TraceSummary summarise(const Schedule& schedule, const LifetimeClasses& classes) {
  const Trace& trace = schedule.trace();
  return {.synthetic = trace.synthetic,
          .dated = trace.dated,
          .hosts = trace.hosts.size(),
          .vms = trace.vms.size(),
          .standing_vms = schedule.standing_count(),
          .begin = trace.begin,
          .finish = trace.finish,
          .long_lived_ms = classes.long_lived_ms(),
          .lifetimes = lifetime_bands(schedule, classes),
          .survivors_only = trace.survivors_only,
          .watts_estimated = std::ranges::any_of(trace.hosts, &HostSpec::watts_estimated),
          .caveats = trace.caveats,
          .all_kept_on = std::ranges::all_of(trace.hosts, &HostSpec::keep_on),
          .starts_in_breach = !starting_breaches(trace).empty()};
}

}  // namespace berth
