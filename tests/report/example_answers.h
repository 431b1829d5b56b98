// A small cluster, and answers about it that no planner was needed for.
#pragma once

#include "report/answers/answers.h"
#include "support/small_fleet.h"

namespace berth {

inline constexpr HostId kHostA(0);
inline constexpr HostId kHostB(1);
inline constexpr HostId kHostC(2);
inline constexpr VmId kMail(0);
inline constexpr VmId kDb(1);
inline constexpr VmId kGolden(2);

inline Inquiry example_inquiry() {
  Inquiry inquiry{.snapshot = {.cluster = "lab"}, .settings = {.drain = {kHostA}, .now = 365 * kDay}};
  Snapshot& snapshot = inquiry.snapshot;
  for (const char* name : {"a", "b", "c"}) snapshot.hosts.add({.spec = {.name = name}});
  snapshot.vms.add({.spec = {.name = "101", .display_name = "mail"}, .host = kHostA});
  snapshot.vms.add({.spec = {.name = "db", .display_name = "db"}, .host = kHostA});
  snapshot.vms.add({.spec = {.name = "golden"}, .host = kHostA});
  return inquiry;
}

inline RuledOut lacks_ceph() {
  return {Misfit::kMissingTag, "storage:ceph", 2, "2 hosts lack a required tag (storage:ceph)"};
}

inline Action move_mail() {
  return {.vm = kMail,
          .from = kHostA,
          .host = kHostC,
          .reason = "a is drained",
          .estimate_ms = 39'250,
          .downtime_ms = 45,
          .after = {0, 1},
          .needs_approval = true};
}

inline ExplainedPlan example_plan() {
  const HostFigures idle;
  return {.summary = "One VM moves and one is stuck.",
          .plan = {.actions = {{.type = ActionType::kClose, .host = kHostA, .reason = "it is drained"},
                               {.type = ActionType::kPowerOn,
                                .host = kHostC,
                                .reason = "room is short",
                                .estimate_ms = 5 * kMinute},
                               move_mail()},
                   .notes = {"no host is hot"}},
          .blockers = {{"db", lacks_ceph().text, {lacks_ceph()}, "give another host storage:ceph"}},
          .warnings = {"no spare room"},
          .before = {{.vms = 2, .cpus_allocated = 0.5, .memory_allocated = 0.75, .cpu_used = 0.4},
                     idle,
                     {.state = HostState::kOff}},
          .after = {{.state = HostState::kMaintenance,
                     .vms = 1,
                     .cpus_allocated = 0.25,
                     .memory_allocated = 0.5,
                     .cpu_used = 0.1},
                    idle,
                    {.vms = 1, .cpus_allocated = 0.25, .memory_allocated = 0.25}},
          .costs = {{"VMs on drained hosts", 2, 1}, {"Broken rules", 0, 0}, {"Spread", 0.126, 0}},
          .failover = {.wanted = 1, .survivable = 1},
          .stopped_left = {kGolden},
          .estimate_ms = 6 * kMinute};
}

inline RankedHost ranked(HostId host, double fullness, bool keeps_spare = true) {
  return {.host = host,
          .score = fullness,
          .terms = {{"Fullness", fullness}, {"Tenant", 0}},
          .figures = {.vms = 1, .cpus_allocated = 0.25, .memory_allocated = 0.5},
          .keeps_spare = keeps_spare};
}

inline HostRanking example_ranking() {
  return {.summary = "b is best.",
          .best = {ranked(kHostB, 1.5), ranked(kHostC, 2, false)},
          .fitting = 5,
          .ruled_out = {lacks_ceph()}};
}

inline VmExplanation example_explanation() {
  return {.vm = kMail,
          .summary = "101 runs on a.",
          .facts = {"its host is drained"},
          .current = ranked(kHostA, 3),
          .alternatives = example_ranking(),
          .planned = {move_mail()}};
}

inline CapacityReport example_capacity() {
  return {.summary = "7 more fit.",
          .size = size_of(2, 0.5),
          .more_vms = 7,
          .more_vms_keeping_spare = 3,
          .more_vms_on_sleeping_hosts = 4,
          .hosts = {{kHostA, 2, Misfit::kMemory}, {kHostB, 5, Misfit::kCpus}},
          .failover = {.wanted = 1},
          .failures = {{.hosts = {kHostB}}, {.hosts = {kHostA}, .without_room = {kMail}, .tied = {kDb}}}};
}

}  // namespace berth
