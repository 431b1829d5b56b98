#include "simulate/metrics/lower_bound.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "simulate/metrics/intervals.h"
#include "simulate/trace_rules.h"

namespace berth {
namespace {

// The hosts that one resource calls for, as VMs come and go.
class ResourceBound {
 public:
  ResourceBound(const Trace& trace, std::int64_t Resources::* resource) : resource_(resource) {
    for (const HostSpec& host : trace.hosts) covered_.push_back(host.allocatable().*resource);
    std::ranges::sort(covered_, std::greater());
    largest_ = covered_.front();
    std::exclusive_scan(covered_.begin(), covered_.end(), covered_.begin(), std::int64_t{0});
  }

  void add(const Resources& size, std::int64_t sign) {
    demand_ += sign * size.*resource_;
    if (2 * size.*resource_ > largest_) loners_ += sign;
  }

  std::int64_t hosts() const {
    const std::int64_t by_volume = std::ranges::lower_bound(covered_, demand_) - covered_.begin();
    return std::max(by_volume, std::min(loners_, std::ssize(covered_)));
  }

 private:
  std::int64_t Resources::* resource_;
  std::vector<std::int64_t> covered_;  // By the largest 0, 1, 2, ... hosts.
  std::int64_t largest_ = 0;
  std::int64_t demand_ = 0;
  std::int64_t loners_ = 0;
};

class Demand {
 public:
  explicit Demand(const Trace& trace) : cpus_(trace, &Resources::cpus), memory_(trace, &Resources::memory) {
    for (const HostSpec& host : trace.hosts) {
      largest_vms_.emplace(std::min(host.size.cpus, host.allocatable().cpus), host.allocatable().memory);
    }
  }

  // A VM that no host could ever take makes no demand.
  void add(const Resources& size, std::int64_t sign) {
    const auto takes = [&](const auto& most) { return Resources{most.first, most.second}.covers(size); };
    if (std::none_of(largest_vms_.lower_bound({size.cpus, 0}), largest_vms_.end(), takes)) return;
    cpus_.add(size, sign);
    memory_.add(size, sign);
  }

  std::int64_t hosts() const { return std::max(cpus_.hosts(), memory_.hosts()); }

 private:
  std::set<std::pair<MilliCpus, Mebibytes>> largest_vms_;
  ResourceBound cpus_;
  ResourceBound memory_;
};

}  // namespace

LowerBound lower_bound_on_hosts(const Schedule& schedule, std::size_t intervals) {
  Demand demand(schedule.trace());
  const IdVector<VmId, bool> barred = barred_vms(schedule);
  const auto add = [&](VmId vm, std::int64_t sign) {
    if (!barred[vm]) demand.add(schedule.vm(vm).spec.size, sign);
  };
  std::size_t arrived = 0;
  auto exits = schedule.exits();
  const auto next_start = [&] {
    return arrived < schedule.vm_count() ? schedule.start(VmId(arrived)) : kNever;
  };
  const auto next_end = [&] { return exits.empty() ? kNever : schedule.end(exits.front()); };

  LowerBound bound;
  Millis now = schedule.trace().begin;
  const auto hosts_now = [&] {
    for (; next_start() <= now; ++arrived) add(VmId(arrived), +1);
    for (; next_end() <= now; exits = exits.subspan(1)) add(exits.front(), -1);
    const std::int64_t hosts = demand.hosts();
    bound.peak_hosts = std::max(bound.peak_hosts, static_cast<std::size_t>(hosts));
    return static_cast<double>(hosts);
  };
  for (const Millis interval_end : interval_ends(schedule.trace(), intervals)) {
    const double length = to_hours(interval_end - now);
    double host_hours = 0;
    while (now < interval_end) {
      const double hosts = hosts_now();
      const Millis until = std::min({next_start(), next_end(), interval_end});
      host_hours += hosts * to_hours(until - now);
      now = until;
    }
    bound.host_hours += host_hours;
    bound.timeline.push_back(host_hours / length);
  }
  const double at_finish = hosts_now();
  bound.mean_hosts = share_of(bound.host_hours, to_hours(now - schedule.trace().begin)).value_or(at_finish);
  return bound;
}

}  // namespace berth
