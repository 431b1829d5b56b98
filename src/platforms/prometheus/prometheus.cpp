#include "platforms/prometheus/prometheus.h"

#include <algorithm>
#include <set>

#include "base/phrases.h"
#include "platforms/prometheus/table.h"

namespace berth {
namespace {

constexpr double kBytesPerMib = 1024 * 1024;

// On whole steps, so that repeated calls agree and caching proxies need not shift them.
PromRange aligned(Millis from, Millis to, Millis step_ms) {
  return {.from = (std::max<Millis>(from, 0) / step_ms + 1) * step_ms, .to = to, .step_ms = step_ms};
}

std::string fault_name(const PromLabels& labels) {
  for (const char* key : {"alertname", "name", "__name__"}) {
    if (const auto label = labels.find(key); label != labels.end()) return label->second;
  }
  return "a fault";
}

}  // namespace

Prometheus::Prometheus(const JsonValue& table, const ConfigPlace& place)
    : Prometheus(prometheus_table(table), place) {}

Prometheus::Prometheus(const JsonObject& table, const ConfigPlace& place)
    : client_(table, place), queries_(PromQueries::read(table)) {}

Prometheus::Points Prometheus::fetch(const std::string& query, const PromSubjects& subjects, PromRange range,
                                     double most) {
  if (query.empty()) return {};
  range.expected_series = subjects.count();
  const std::string expanded = queries_.expand(query, range.step_ms);
  return subjects.gather(
      range.from == range.to ? client_.instant(expanded, range.to) : client_.range(expanded, range), most);
}

std::map<std::string, std::vector<LoadSample>> Prometheus::load(const Snapshot& snapshot, Millis from,
                                                                Millis to, Millis step_ms) {
  PromRange range = aligned(from, to, std::max(step_ms, queries_.shortest_step_ms));
  // A longer step than was asked for must not make the last sample look stale.
  if (range.step_ms > step_ms && from < to) range.from = to - (to - from - 1) / range.step_ms * range.step_ms;
  const PromSubjects vms = PromSubjects::vms(snapshot, queries_.vm_label);
  std::map<std::string, std::vector<LoadSample>> history;
  for (const auto& [id, points] : fetch(queries_.cpu, vms, range, limits::kCpus)) {
    std::vector<LoadSample>& samples = history[id];
    for (const PromPoint& point : points)
      samples.push_back({point.time, {.cpu = std::llround(point.value * kCpu)}});
  }
  for (const auto& [id, points] :
       fetch(queries_.memory, vms, range, limits::kGibibytes * kGib * kBytesPerMib)) {
    std::vector<LoadSample>& samples = history[id];
    const auto with_cpu = std::ssize(samples);
    for (const PromPoint& point : points) {
      const Mebibytes memory = std::llround(point.value / kBytesPerMib);
      const auto end = samples.begin() + with_cpu;
      const auto same = std::ranges::lower_bound(samples.begin(), end, point.time, {}, &LoadSample::time);
      if (same != end && same->time == point.time) {
        same->use.memory = memory;
      } else {
        samples.push_back({point.time, {.memory = memory}});
      }
    }
    std::ranges::inplace_merge(samples, samples.begin() + with_cpu, {}, &LoadSample::time);
  }
  return history;
}

std::map<std::string, double> Prometheus::recent_watts(const Snapshot& snapshot, Millis now) {
  std::map<std::string, double> watts;
  for (const auto& [id, points] :
       fetch(queries_.host_watts, PromSubjects::hosts(snapshot, queries_.host_label),
             {now, now, queries_.shortest_step_ms}, limits::kWatts)) {
    if (points.back().value > 0) watts[id] = points.back().value;
  }
  return watts;
}

std::map<std::string, std::string> Prometheus::faults(const Snapshot& snapshot, Millis now) {
  if (queries_.host_fault.empty()) return {};
  const PromSubjects hosts = PromSubjects::hosts(snapshot, queries_.host_label);
  const PromResult result =
      client_.instant(queries_.expand(queries_.host_fault, queries_.shortest_step_ms), now);
  std::map<std::string, std::set<std::string>> names;
  for (const PromSeries& series : result.series) {
    if (series.points.back().value == 0) continue;
    if (const auto host = hosts.id_of(series)) names[*host].insert(fault_name(series.labels));
  }
  std::map<std::string, std::string> found;
  for (const auto& [host, faults] : names)
    found[host] = "Prometheus reports " + list_text({faults.begin(), faults.end()});
  return found;
}

std::map<std::string, std::vector<PowerSample>> Prometheus::power_history(const Snapshot& snapshot,
                                                                          Millis now) {
  if (queries_.host_watts.empty() || queries_.host_load.empty()) return {};
  constexpr Millis kSpan = 14 * kDay;
  constexpr Millis kWindow = 15 * kMinute;
  constexpr Millis kHostsPerWindow = 500;
  const PromSubjects hosts = PromSubjects::hosts(snapshot, queries_.host_label);
  const Millis window = std::max(kWindow, queries_.shortest_step_ms);
  // A large fleet is sampled less often, but over the same window, since long means hide the peaks.
  const PromRange range =
      aligned(now - kSpan, now, window * (1 + std::ssize(snapshot.hosts) / kHostsPerWindow));
  const Points watts = fetch(queries_.expand(queries_.host_watts, window), hosts, range, limits::kWatts);
  std::map<std::string, std::vector<PowerSample>> history;
  for (const auto& [host, loads] :
       fetch(queries_.expand(queries_.host_load, window), hosts, range, kMostLoad)) {
    const auto drawn = watts.find(host);
    if (drawn == watts.end()) continue;
    for (const PromPoint& load : loads) {
      const auto same = std::ranges::lower_bound(drawn->second, load.time, {}, &PromPoint::time);
      if (same != drawn->second.end() && same->time == load.time && same->value > 0)
        history[host].push_back({.load = load.value, .watts = same->value});
    }
  }
  return history;
}

}  // namespace berth
