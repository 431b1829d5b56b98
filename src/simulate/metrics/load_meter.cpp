#include "simulate/metrics/load_meter.h"

#include <algorithm>
#include <utility>

namespace berth {

LoadMeter::LoadMeter(const Trace& trace, const Fleet& fleet, const Demand& demand,
                     const ReplaySettings& settings)
    : fleet_(fleet),
      demand_(demand),
      thresholds_(settings.policy.power.thresholds),
      price_per_kwh_(settings.policy.prices.per_kwh),
      has_watts_(has_power_curves(trace)),
      has_load_(has_load(trace)),
      has_memory_use_(!trace.usage.memory_gib.empty()),
      hosts_(fleet.host_count(), {.since = trace.begin}),
      rows_(std::min(fleet.host_count(), HeatMap::kMaxRows)),
      least_on_(fleet.host_count()) {
  std::vector<std::pair<HostId, HostId>> ends(rows_.size());
  for (const HostId host : fleet.hosts()) {
    fleet_cpus_ += to_cpus(fleet.spec(host).size.cpus);
    ends[row_of(host)] = {std::min(ends[row_of(host)].first, host), host};
    read(host, trace.begin);
  }
  // Hosts look idle until their VMs have been placed.
  for (Host& host : hosts_) host.values[kIdle] = 0;
  onsets_ = {};
  for (const auto& [first, last] : ends) {
    const std::string& name = fleet.spec(first).name;
    if (has_load_)
      heat_map_.rows.push_back({.label = first == last ? name : name + " to " + fleet.spec(last).name});
  }
}

LoadMeter::Measures LoadMeter::measure(HostId host) const {
  const HostState state = fleet_.state(host);
  const auto flag = [](bool holds) { return holds ? 1.0 : 0.0; };
  Measures values{};
  values[kHosts] = 1;
  values[kFailed] = flag(state == HostState::kFailed);
  if (state == HostState::kOff || state == HostState::kFailed) return values;

  const HostSpec& spec = fleet_.spec(host);
  const double load = demand_.load(host);
  values[kOn] = 1;
  values[kCpusOn] = to_cpus(spec.size.cpus);
  values[kCpusDemanded] = demand_.cpus(host);
  values[kWatts] = has_watts_ ? spec.watts_at(load) : 0;
  values[kFixedCost] = spec.cost_per_hour;
  values[kOverloaded] = flag(load > 1);
  values[kOutOfMemory] = flag(demand_.is_out_of_memory(host));
  values[kFailing] = flag(fleet_.failing(host));
  values[kHot] = flag(load > thresholds_.upper);
  values[kIdle] = flag(state == HostState::kOn && load < thresholds_.lower);
  return values;
}

void LoadMeter::settle(HostId host, Millis now) {
  const double hours = to_hours(now - std::exchange(hosts_[host].since, now));
  Measures& row = rows_[row_of(host)];
  for (std::size_t index = 0; index < kMeasures; ++index) row[index] += hosts_[host].values[index] * hours;
}

void LoadMeter::read(HostId host, Millis now) {
  settle(host, now);
  const Measures after = measure(host);
  const Measures before = std::exchange(hosts_[host].values, after);
  for (const Measure alert : {kFailing, kHot, kIdle}) onsets_[alert] += after[alert] > before[alert] ? 1 : 0;
  if (after[kOn] != before[kOn]) on_ = after[kOn] > 0 ? on_ + 1 : on_ - 1;
}

void LoadMeter::close_interval(TimelinePoint& point) {
  for (const HostId host : hosts_.ids()) settle(host, point.time);
  Measures interval{};
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Measures row = std::exchange(rows_[index], {});
    std::ranges::transform(interval, row, interval.begin(), std::plus());
    const auto share = [&row](Measure part, Measure whole) {
      return static_cast<float>(share_of(row[part], row[whole]).value_or(0));
    };
    if (!has_load_) continue;
    heat_map_.rows[index].cells.push_back(
        {.on = share(kOn, kHosts),
         .load = share(kCpusDemanded, kCpusOn),
         .overloaded = std::max(share(kOverloaded, kHosts), share(kOutOfMemory, kHosts)),
         .failed = share(kFailed, kHosts)});
  }
  std::ranges::transform(total_, interval, total_.begin(), std::plus());
  const double hours = ratio(interval[kHosts], hosts_.size());
  point.hosts_on = interval[kOn] / hours;
  point.overloaded_hosts = interval[kOverloaded] / hours;
  if (has_watts_) point.watts = interval[kWatts] / hours;
  if (has_load_) point.load_share = interval[kCpusDemanded] / hours / fleet_cpus_;
}

void LoadMeter::report(RunResult& result) const {
  result.mean_hosts_on =
      share_of(total_[kOn], total_[kHosts]).value_or(1) * static_cast<double>(hosts_.size());
  result.least_hosts_on = least_on_;
  if (has_watts_) {
    const double kwh = total_[kWatts] / 1000;
    result.energy_kwh = kwh;
    result.money = {.energy = kwh * price_per_kwh_, .hosts = total_[kFixedCost]};
  }
  if (!has_load_) return;
  result.overload_share = share_of(total_[kOverloaded], result.host_hours);
  if (has_memory_use_) result.out_of_memory_share = share_of(total_[kOutOfMemory], result.host_hours);
  result.mean_load = share_of(total_[kCpusDemanded], total_[kCpusOn]);
  const auto tally = [this](Measure alert) { return AlertTally{onsets_[alert], total_[alert]}; };
  result.alerts = {.failing = tally(kFailing), .hot = tally(kHot), .idle = tally(kIdle)};
  result.heat_map = heat_map_;
}

}  // namespace berth
