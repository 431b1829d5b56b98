// An exported trace's hosts, and the record of their states.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "app/export/parts.h"
#include "formats/text.h"

namespace berth {
namespace {

using HostSightings = std::vector<const HostSighting*>;

RecordedState recorded_state(HostState state) {
  if (state == HostState::kOff) return RecordedState::kOff;
  return state == HostState::kFailed ? RecordedState::kFailed : RecordedState::kOn;
}

// A host that does not answer may not tell its size either.
Resources size_when_last_on(const HostSightings& sightings) {
  const auto on =
      std::ranges::find(sightings.rbegin(), sightings.rend(), HostState::kOn, &HostSighting::state);
  return on == sightings.rend() ? sightings.back()->size : (*on)->size;
}

// Only its size was recorded, so the rest is that of the present host that is nearest in size.
HostSpec departed_host(const HostSightings& sightings, const Snapshot& snapshot) {
  const Resources size = size_when_last_on(sightings);
  HostSpec spec = std::ranges::min_element(snapshot.hosts, {}, [&size](const SnapshotHost& host) {
                    return std::pair(std::abs(host.spec.size.cpus - size.cpus),
                                     std::abs(host.spec.size.memory - size.memory));
                  })->spec;
  spec.name = sightings.back()->host;
  spec.size = size;
  spec.keep_on = false;
  spec.watts_estimated = !spec.watts.empty();
  if (spec.reserved_memory >= size.memory) spec.reserved_memory = 0;
  return spec;
}

class StateWriter {
 public:
  StateWriter(HostId host, const std::vector<Watch>& watches, Trace& trace)
      : host_(host), watches_(watches), trace_(trace), written_to_(trace.begin) {}

  // Returns whether the host was out of the cluster for some of the time.
  bool write(const HostSightings& sightings) {
    const std::ptrdiff_t first = std::ssize(trace_.host_periods);
    for (const HostSighting* sighting : sightings) {
      const Seen& seen = sighting->seen;
      if (seen.known_until() < trace_.begin || seen.first > trace_.finish) continue;
      fill_to(seen.first);
      add(seen.known_until(), recorded_state(sighting->state));
    }
    fill_to(trace_.finish);
    settle_start(first);
    return was_absent_;
  }

 private:
  void add(Millis end, RecordedState state) {
    std::vector<HostPeriod>& periods = trace_.host_periods;
    const Millis start = std::exchange(written_to_, period_of(trace_).clamp(end));
    if (!periods.empty() && periods.back().host == host_ && periods.back().state == state) {
      periods.back().end = written_to_;
    } else {
      periods.push_back({host_, start, written_to_, state});
    }
  }

  // The actual row takes a host to have begun as it was first seen. Policies may not look ahead for that.
  void settle_start(std::ptrdiff_t first) {
    std::vector<HostPeriod>& periods = trace_.host_periods;
    const auto own = periods.begin() + first;
    if (periods.end() - own < 2 || own->state != RecordedState::kUnknown) return;
    if (const RecordedState state = (own + 1)->state; state != RecordedState::kOn)
      periods.insert(own, {host_, trace_.begin, trace_.begin, state});
  }

  // A host that snapshots did not show was not in the cluster, and drew none of its power.
  void fill_to(Millis end) {
    if (end <= written_to_) return;
    for (const Watch& watch : watches_) {
      const Period absent = Period{watch.first, watch.last}.within({written_to_, end});
      if (absent.length() == 0) continue;
      if (absent.begin > written_to_) add(absent.begin, RecordedState::kUnknown);
      add(absent.finish, RecordedState::kOff);
      was_absent_ = true;
    }
    if (end > written_to_) add(end, RecordedState::kUnknown);
  }

  HostId host_;
  const std::vector<Watch>& watches_;
  Trace& trace_;
  Millis written_to_;
  bool was_absent_ = false;
};

void add_caveat(Trace& trace, const std::vector<HostId>& hosts, std::string_view what) {
  if (hosts.empty()) return;
  trace.caveats.push_back(fmt::format("{} ({}{}) {}", count_text(hosts.size(), "host"),
                                      hosts.size() > 1 ? "such as " : "",
                                      in_quotes(trace.hosts[hosts.front()].name), what));
}

// A host without a curve would seem to draw no power.
void keep_watts_for_all_or_none(Trace& trace) {
  std::vector<HostId> lacking;
  for (const HostId host : trace.hosts.ids()) {
    if (trace.hosts[host].watts.empty()) lacking.push_back(host);
  }
  if (lacking.empty()) return;
  if (lacking.size() < trace.hosts.size())
    add_caveat(trace, lacking, "had no power curve, so the trace gives none, and shows no energy.");
  for (HostSpec& host : trace.hosts) {
    host.watts.clear();
    host.watts_estimated = false;
  }
}

}  // namespace

void export_hosts(const Snapshot& snapshot, const Sightings& sightings, Trace& trace) {
  std::map<std::string_view, HostSightings> by_name;
  for (const HostSighting& sighting : sightings.hosts) by_name[sighting.host].push_back(&sighting);
  auto departed = by_name;
  for (const SnapshotHost& host : snapshot.hosts) {
    trace.hosts.add(host.spec);
    departed.erase(host.spec.name);
  }
  for (const auto& [name, own] : departed) {
    if (own.back()->seen.until > trace.begin) trace.hosts.add(departed_host(own, snapshot));
  }
  keep_watts_for_all_or_none(trace);

  std::vector<HostId> part_time;
  std::vector<HostId> kept_on;
  for (const HostId host : trace.hosts.ids()) {
    if (trace.hosts[host].keep_on && !trace.hosts[host].watts.empty()) kept_on.push_back(host);
    if (StateWriter(host, sightings.watches, trace).write(by_name[trace.hosts[host].name]))
      part_time.push_back(host);
  }
  add_caveat(trace, part_time,
             "belonged to the cluster for only part of the time. Policies may use every host throughout.");
  add_caveat(trace, kept_on,
             "may not be switched off today, so no policy does that; see keep_on in hosts.csv.");
  std::vector<HostId> silent;
  for (const HostPeriod& period : trace.host_periods) {
    if (period.state == RecordedState::kFailed && (silent.empty() || silent.back() != period.host))
      silent.push_back(period.host);
  }
  add_caveat(trace, silent,
             "at times did not answer. VMs there are taken to have stayed as last seen, and policies meet no "
             "failure.");
}

}  // namespace berth
