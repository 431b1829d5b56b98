#include "app/serve/learning/savings_meter.h"

#include <algorithm>
#include <utility>

#include "store/host_marks.h"

namespace berth::serve {
namespace {

constexpr double kWattsPerKw = 1000;
constexpr int kLoadsTried = 10;

// The hosts with power curves, as they are and as they would be with all of them on.
struct Comparison {
  const Snapshot& snapshot;
  std::vector<HostId> awake;
  std::vector<HostId> asleep;

  const HostSpec& spec(HostId host) const { return snapshot.hosts[host].spec; }

  double cpus(const std::vector<HostId>& hosts) const {
    double total = 0;
    for (const HostId host : hosts) total += to_cpus(spec(host).size.cpus);
    return total;
  }

  double watts_saved(const IdVector<HostId, double>& loads) const {
    const double all_cpus = cpus(awake) + cpus(asleep);
    const double kept = share_of(cpus(awake), all_cpus).value_or(1);
    double even_load = 0;
    double net = 0;
    for (const HostId host : awake) {
      even_load += share_of(loads[host] * to_cpus(spec(host).size.cpus), all_cpus).value_or(0);
      net -= spec(host).watts_at(loads[host]) - spec(host).watts_at(loads[host] * kept);
    }
    double idle = 0;
    for (const HostId host : asleep) {
      net += spec(host).watts_at(even_load);
      idle += spec(host).watts_at(0);
    }
    return std::min(net, idle);
  }

  double least_watts_saved() const {
    std::vector<double> savings;
    for (int tenths = 0; tenths <= kLoadsTried; ++tenths)
      savings.push_back(
          watts_saved(IdVector<HostId, double>(snapshot.hosts.size(), ratio(tenths, kLoadsTried))));
    return std::ranges::min(savings);
  }

  bool is_estimated() const {
    const auto estimated = [this](HostId host) { return spec(host).watts_estimated; };
    return std::ranges::any_of(awake, estimated) || std::ranges::any_of(asleep, estimated);
  }
};

}  // namespace

std::set<std::string> hosts_put_to_sleep(Database& records, const std::string& cluster,
                                         const Snapshot& snapshot) {
  const std::set<std::string> marked = HostMarks(records, cluster).hosts_with(HostMark::kSwitchedOff);
  std::set<std::string> asleep;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (host.state == HostState::kOff && marked.contains(host.spec.name)) asleep.insert(host.spec.name);
  }
  return asleep;
}

std::optional<Saving> SavingsMeter::advance(const ClusterView& view, const Reading& reading,
                                            std::set<std::string> asleep, Millis longest_gap) {
  const Millis elapsed = view.time() - std::exchange(looked_, view.time());
  const std::set<std::string> asleep_before = std::exchange(asleep_, std::move(asleep));
  if (elapsed <= 0 || elapsed > longest_gap) return std::nullopt;

  const double hours = to_hours(elapsed);
  Saving saving;
  Comparison comparison{view.snapshot};
  for (const HostId id : view.snapshot.hosts.ids()) {
    const auto& [spec, state, memory, degraded] = view.snapshot.hosts[id];
    if (state == HostState::kOn && !spec.watts.empty()) comparison.awake.push_back(id);
    if (!asleep_.contains(spec.name) || !asleep_before.contains(spec.name)) continue;
    saving.host_hours += hours;
    if (spec.watts.empty()) {
      saving.host_hours_without_curve += hours;
    } else {
      comparison.asleep.push_back(id);
    }
  }
  if (comparison.awake.empty()) {
    saving.host_hours_without_curve = saving.host_hours;
  } else if (!comparison.asleep.empty()) {
    const double watts =
        reading.host_loads ? comparison.watts_saved(*reading.host_loads) : comparison.least_watts_saved();
    saving.kwh = watts * hours / kWattsPerKw;
    if (comparison.is_estimated()) saving.estimated_kwh = saving.kwh;
  }
  return saving;
}

}  // namespace berth::serve
