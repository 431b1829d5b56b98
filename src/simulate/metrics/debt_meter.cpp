#include "simulate/metrics/debt_meter.h"

#include <algorithm>
#include <vector>

#include "decide/dvla/rectification.h"

namespace berth {

DebtMeter::DebtMeter(const Schedule& schedule, const ReplaySettings& settings) : settings_(settings.metrics) {
  const Millis edge = settings.lifetimes.classes.long_lived_ms();
  // In a shorter trace, no VM can prove long-lived.
  measurable_ = schedule.trace().finish - schedule.trace().begin > edge;
  for (const VmId vm : schedule.vms()) {
    lasting_cpus_.add(schedule.end(vm) - schedule.start(vm) > edge ? schedule.vm(vm).spec.size.cpus : 0);
  }
}

double DebtMeter::sample(const Fleet& fleet, const History& history) {
  MilliCpus long_lived_cpus = 0;
  MilliCpus holder_cpus = 0;
  std::size_t holders = 0;
  for (const HostId host : fleet.hosts()) {
    if (history.tenant_trait()) sample_tenants(fleet.vms_on(host), history);
    if (!measurable_) continue;
    MilliCpus cpus = 0;
    for (const VmId vm : fleet.vms_on(host)) cpus += lasting_cpus_[vm];
    if (cpus == 0) continue;
    long_lived_cpus += cpus;
    holder_cpus += fleet.capacity(host).cpus;
    ++holders;
    if (is_stranded(cpus, fleet.capacity(host).cpus)) ++stranded_;
  }
  const double density = share_of(long_lived_cpus, holder_cpus).value_or(1);
  const double debt = static_cast<double>(holders) * std::max(0.0, 1 - density / settings_.debt_target);
  ++samples_;
  long_lived_cpus_ += static_cast<double>(long_lived_cpus);
  holder_cpus_ += static_cast<double>(holder_cpus);
  holders_ += holders;
  debt_ += debt;
  return debt;
}

void DebtMeter::sample_tenants(std::span<const VmId> vms, const History& history) {
  std::vector<Category> tenants;
  tenants.reserve(vms.size());
  for (const VmId vm : vms) {
    if (const Category tenant = history.tenant(vm)) tenants.push_back(tenant);
  }
  std::ranges::sort(tenants);
  tenant_vms_ += tenants.size();
  for (std::size_t index = settings_.risk_threshold; index < tenants.size(); ++index) {
    if (tenants[index] == tenants[index - settings_.risk_threshold]) ++crowded_vms_;
  }
}

void DebtMeter::report(RunResult& result) const {
  result.risk_aggregation = share_of(crowded_vms_, tenant_vms_);
  if (!measurable_) return;
  result.long_lived_density = share_of(long_lived_cpus_, holder_cpus_);
  result.stranded_share = share_of(stranded_, holders_);
  result.debt_hosts = share_of(debt_, samples_);
}

std::optional<double> sensitivity(std::span<const TimelinePoint> timeline) {
  // Rounding alone makes a steady share wobble by far less than this.
  constexpr double kLeastFall = 1e-9;
  double density_change = 0;
  double share_change = 0;
  for (std::size_t index = 1; index < timeline.size(); ++index) {
    const TimelinePoint& before = timeline[index - 1];
    const TimelinePoint& after = timeline[index];
    if (before.allocated_share - after.allocated_share < kLeastFall) continue;
    if (!before.packing_density || !after.packing_density) continue;
    density_change += *after.packing_density - *before.packing_density;
    share_change += after.allocated_share - before.allocated_share;
  }
  return share_of(density_change, share_change);
}

}  // namespace berth
