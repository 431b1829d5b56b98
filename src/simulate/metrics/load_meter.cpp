#include "simulate/metrics/load_meter.h"

#include <cmath>
#include <utility>

namespace berth {
namespace {

constexpr std::int64_t kMicroPerMilli = 1000;

}  // namespace

LoadMeter::LoadMeter(const Fleet& fleet, bool has_usage)
    : fleet_(fleet), has_usage_(has_usage), hosts_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) has_watts_ = has_watts_ && !fleet.spec(host).watts.empty();
  for (const HostId host : fleet.hosts()) add_demand(host, 0);
}

void LoadMeter::observe(const Event& event) {
  if (!has_usage_ && !has_watts_) return;
  switch (event.type) {
    case EventType::kPlace:
      if (!has_usage_) demands_.grow_to(event.vm) = fleet_.spec(event.vm).size.cpus * kMicroPerMilli;
      add_demand(event.host, demands_.grow_to(event.vm));
      break;
    case EventType::kExit:
      add_demand(event.host, -demands_[event.vm]);
      break;
    case EventType::kMigrateEnd:
      add_demand(fleet_.host_of(event.vm), -demands_[event.vm]);
      add_demand(event.host, demands_[event.vm]);
      break;
    case EventType::kPowerOn:
    case EventType::kPowerOff:
      hosts_[event.host].powered = event.type == EventType::kPowerOn;
      add_demand(event.host, 0);
      break;
    default:
      break;
  }
}

void LoadMeter::set_demand(VmId vm, MilliCpus size, float percent) {
  const MicroCpus demand = std::llround(static_cast<double>(size * kMicroPerMilli) * percent / 100);
  const MicroCpus before = std::exchange(demands_.grow_to(vm), demand);
  if (vm.index() < fleet_.vm_count() && fleet_.host_of(vm)) add_demand(fleet_.host_of(vm), demand - before);
}

void LoadMeter::add_demand(HostId host, MicroCpus change) {
  const HostSpec& spec = fleet_.spec(host);
  HostLoad& load = hosts_[host];
  load.demand += change;
  const MicroCpus full = spec.size.cpus * kMicroPerMilli;
  const double watts = has_watts_ && load.powered ? spec.watts_at(ratio(load.demand, full)) : 0;
  watts_ += watts - std::exchange(load.watts, watts);
  const bool overloaded = load.demand > full;
  if (std::exchange(load.overloaded, overloaded) != overloaded) overloaded_ += overloaded ? 1 : -1;
}

void LoadMeter::elapse(Millis duration) {
  watt_hours_ += watts_ * to_hours(duration);
  overloaded_hours_ += overloaded_ * to_hours(duration);
}

void LoadMeter::report(RunResult& result) const {
  if (has_watts_) result.energy_kwh = watt_hours_ / 1000;
  if (has_watts_ || has_usage_) result.overload_share = share_of(overloaded_hours_, result.host_hours);
}

}  // namespace berth
