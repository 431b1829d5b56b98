// Shorthand for building small traces and reading their event logs.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "simulate/replay.h"
#include "support/small_fleet.h"

namespace berth {

using Log = std::vector<std::string>;

inline constexpr std::nullopt_t kOpen = std::nullopt;

struct Outcome {
  RunResult result;
  Log log;  // The events before `before`, as "seconds type vm host".
  std::vector<Event> events;
};

inline std::string log_line(const Schedule& schedule, const Event& event) {
  constexpr std::array kNames{"place", "reject", "exit",  "leave", "arrive", "abort",
                              "on",    "off",    "crash", "fail",  "repair"};
  return fmt::format("{} {} {} {}", to_seconds(event.time), kNames.at(static_cast<std::size_t>(event.type)),
                     event.vm ? schedule.vm(event.vm).spec.name : "-",
                     event.host ? schedule.trace().hosts[event.host].name : "-");
}

inline Outcome replayed(const Trace& trace, const PolicyInfo& policy, const ReplaySettings& settings = {},
                        Millis before = kNever) {
  const Schedule schedule(trace);
  Outcome outcome;
  const auto note = [&](const Event& event) {
    if (event.time >= before) return;
    outcome.events.push_back(event);
    outcome.log.push_back(log_line(schedule, event));
  };
  outcome.result = replay(schedule, policy, settings, {.on_event = note});
  return outcome;
}

inline Outcome replayed(const Trace& trace, std::string_view policy, const ReplaySettings& settings = {},
                        Millis before = kNever) {
  return replayed(trace, find_policy(policy), settings, before);
}

// With as many GiB as cpus.
inline TraceVm vm(std::string name, std::optional<Millis> start, std::optional<Millis> end, double cpus,
                  HostId host = {}) {
  return {{std::move(name), size_of(cpus, cpus)}, start, end, host};
}

inline TraceVm with_profile(TraceVm vm, VmProfile profile) {
  vm.spec.given_profile = std::make_shared<const VmProfile>(std::move(profile));
  return vm;
}

inline Trace trace_of(std::size_t hosts, Millis finish, std::vector<TraceVm> vms) {
  return {.hosts = like_hosts(hosts), .vms = std::move(vms), .finish = finish};
}

// Gives every host a power curve and room to overcommit its cpus.
inline Trace powered(Trace trace, double cpu_overcommit = 4) {
  for (HostSpec& host : trace.hosts) {
    host.watts = {100, 300};
    host.cpu_overcommit = cpu_overcommit;
  }
  return trace;
}

// Samples every VM each five minutes. `percent` takes its row in the file and the time.
template <typename Percent>
Trace sampled(Trace trace, const Percent& percent) {
  trace.usage = {.end = trace.finish};
  for (std::uint32_t row = 0; row < trace.vms.size(); ++row) trace.usage.vms.push_back(row);
  for (Millis time = trace.begin; time < trace.finish; time += 5 * kMinute) {
    trace.usage.times.push_back(time);
    for (const std::uint32_t row : trace.usage.vms)
      trace.usage.percents.push_back(static_cast<float>(percent(row, time)));
  }
  return trace;
}

}  // namespace berth
