// No policy breaks a trace's hard rules, tags or marks.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/random.h"
#include "simulate/metrics/lower_bound.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;

TraceVm requiring(TraceVm made, std::string tag) {
  made.spec.needs = std::make_shared<const VmNeeds>(VmNeeds{.tags = {std::move(tag)}});
  return made;
}

void add_random_vms(Trace& trace, Random& random) {
  for (std::size_t row = 0; row < 48; ++row) {
    const Millis start = static_cast<Millis>(random.below(8 * 60)) * kMinute;
    const Millis end = std::min(start + static_cast<Millis>(random.below(400)) * kMinute, trace.finish);
    TraceVm made = vm("v" + std::to_string(row), start, end, static_cast<double>(1 + random.below(4)));
    if (row < 6) {
      made.start.reset();
      if (row < 4) made.host = HostId(random.below(trace.hosts.size()));
    }
    if (random.chance(0.1))
      made.spec.automation = random.chance(0.5) ? Automation::kAdvise : Automation::kForbidden;
    trace.vms.push_back(random.chance(0.2) ? requiring(made, "ssd") : made);
  }
}

Rule random_rule(const Trace& trace, Random& random) {
  Rule rule{.name = "r" + std::to_string(trace.rules.size()),
            .type = static_cast<RuleType>(random.below(3)),
            .soft = random.chance(0.1)};
  std::set<VmId> members;
  for (std::size_t left = 2 + random.below(5); left > 0; --left)
    members.emplace(random.below(trace.vms.size()));
  rule.vms.assign(members.begin(), members.end());
  if (rule.type == RuleType::kApart) rule.max = random.chance(0.3) ? 2 : 1;
  if (rule.type != RuleType::kOnHosts) {
    rule.level = random.chance(0.4) ? RuleLevel::kRack : RuleLevel::kHost;
    return rule;
  }
  for (const HostId host : trace.hosts.ids()) {
    if (rule.hosts.empty() ? host.index() == 3 || random.chance(0.5) : random.chance(0.5))
      rule.hosts.push_back(host);
  }
  return rule;
}

// Links are slow, so that VMs come and go while groups are on the move.
Trace random_trace(std::uint64_t seed) {
  Random random(seed, "trace with rules");
  Trace trace = powered(trace_of(4 + random.below(4), 10 * kHour, {}), 2);
  for (const HostId id : trace.hosts.ids()) {
    HostSpec& host = trace.hosts[id];
    host.rack = "rack" + std::to_string(id.index() % 3);
    host.link_gbps = 0.2;
    host.keep_on = random.chance(0.2);
    if (random.chance(0.6)) host.tags = {"ssd"};
    if (seed % 3 != 0 || random.chance(0.5)) continue;
    const Millis start = kHour + static_cast<Millis>(random.below(480)) * kMinute;
    trace.failures.push_back({id, start, start + kHour, random.chance(0.5) ? 10 * kMinute : 0});
  }
  std::ranges::stable_sort(trace.failures, {}, &HostFailure::start);
  add_random_vms(trace, random);
  while (trace.rules.size() < 10) trace.rules.push_back(random_rule(trace, random));
  return sampled(trace,
                 [seed](std::size_t row, Millis time) { return mix(mix(seed, row), time / kHour) % 100; });
}

// Follows a log with its own books, and names the first breach.
class Referee {
 public:
  explicit Referee(const Trace& trace) : trace_(trace), schedule_(trace), vms_(trace.vms.size()) {}

  std::string breach_in(const Outcome& outcome) {
    for (std::size_t index = 0; index < outcome.events.size(); ++index) {
      const Event& event = outcome.events[index];
      for (const auto& [rule, since] : parted_since_) {
        if (event.time - since > kTimeToFollow)
          return fmt::format("{} is parted since {}", rule->name, to_seconds(since));
      }
      if (const std::string breach = follow(event); !breach.empty())
        return outcome.log[index] + ": " + breach;
    }
    return "";
  }

  std::size_t group_moves() const { return group_moves_; }

 private:
  // The members of a group move one at a time.
  static constexpr Millis kTimeToFollow = kHour;

  struct Vm {
    HostId host;
    HostId target;
    bool ran = false;
  };

  std::string place_of(const Rule& rule, HostId host) const {
    if (!host) return "";
    return rule.level == RuleLevel::kRack ? trace_.hosts[host].rack : trace_.hosts[host].name;
  }

  // How many other members are in each place, or on their way there.
  std::map<std::string, std::int64_t> others(const Rule& rule, VmId self) const {
    std::map<std::string, std::int64_t> crowds;
    for (const VmId row : rule.vms) {
      const VmId member = schedule_.vm_in_row(row.index());
      if (member == self) continue;
      for (const std::string& place :
           std::set{place_of(rule, vms_[member].host), place_of(rule, vms_[member].target)})
        ++crowds[place];
    }
    crowds.erase("");
    return crowds;
  }

  // A VM that was found breaking a rule may move without mending it.
  bool allows(const Rule& rule, VmId vm, HostId host) const {
    const HostId from = vms_[vm].host;
    auto crowds = others(rule, vm);
    switch (rule.type) {
      case RuleType::kOnHosts:
        return std::ranges::count(rule.hosts, host) > 0 ||
               (from && std::ranges::count(rule.hosts, from) == 0);
      case RuleType::kApart:
        return crowds[place_of(rule, host)] < rule.max || (from && crowds[place_of(rule, from)] >= rule.max);
      case RuleType::kTogether:
        return true;  // It may be the first of its group there, which `follow_groups` judges.
    }
    return false;
  }

  std::vector<const Rule*> hard_rules_of(VmId vm) const {
    std::vector<const Rule*> rules;
    for (const Rule& rule : trace_.rules) {
      const auto is_it = [&](VmId row) { return schedule_.vm_in_row(row.index()) == vm; };
      if (!rule.soft && std::ranges::any_of(rule.vms, is_it)) rules.push_back(&rule);
    }
    return rules;
  }

  std::string judge_arrival(const Event& event) const {
    const VmSpec& spec = schedule_.vm(event.vm).spec;
    if (event.type == EventType::kMigrateStart && spec.automation != Automation::kAuto)
      return "it may not move";
    if (spec.needs && !std::ranges::includes(trace_.hosts[event.host].tags, spec.needs->tags))
      return "a tag is missing";
    for (const Rule* rule : hard_rules_of(event.vm)) {
      if (!allows(*rule, event.vm, event.host)) return "it breaks " + rule->name;
    }
    return "";
  }

  // The host that a group is moving to may close before all have started.
  bool is_failing(Millis time) const {
    return std::ranges::any_of(trace_.failures, [time](const HostFailure& failure) {
      return failure.warning_ms > 0 && time >= failure.start - failure.warning_ms && time <= failure.start;
    });
  }

  void follow_groups(const Event& event, bool was_found) {
    for (const Rule* rule : hard_rules_of(event.vm)) {
      if (rule->type != RuleType::kTogether) continue;
      if (others(*rule, VmId()).size() < 2) {
        group_moves_ += event.type == EventType::kMigrateEnd && !others(*rule, event.vm).empty() ? 1 : 0;
        parted_since_.erase(rule);
      } else if (was_found || is_failing(event.time)) {
        parted_since_[rule] = kNever;
      } else {
        parted_since_.emplace(rule, event.time);
      }
    }
  }

  std::string follow(const Event& event) {
    if (!event.vm)
      return event.type == EventType::kPowerOff && trace_.hosts[event.host].keep_on ? "it must stay on" : "";
    Vm& vm = vms_[event.vm];
    const HostId given = vm.ran ? HostId() : schedule_.vm(event.vm).host;
    if (given && event.host != given) return "it was found elsewhere";
    const bool arrives = event.type == EventType::kPlace || event.type == EventType::kMigrateStart;
    std::string breach = arrives && !given ? judge_arrival(event) : "";
    vm.target = event.type == EventType::kMigrateStart ? event.host : HostId();
    if (event.type == EventType::kPlace || event.type == EventType::kMigrateEnd) vm.host = event.host;
    if (event.type == EventType::kExit || event.type == EventType::kCrash) vm.host = {};
    vm.ran = true;
    follow_groups(event, static_cast<bool>(given));
    return breach;
  }

  const Trace& trace_;
  Schedule schedule_;
  IdVector<VmId, Vm> vms_;
  std::map<const Rule*, Millis> parted_since_;  // Never where no policy is to blame.
  std::size_t group_moves_ = 0;
};

ReplaySettings settings_for(std::uint64_t seed) {
  return {.move_budget = 50.0,
          .queue = seed % 2 == 0,
          .oracle = true,
          .lifetimes = {.classes = {.edges = {10 * kMinute, kHour, 2 * kHour}}},
          .policy = {.power = {.forecaster = "persistence", .spare_hosts = seed % 2}}};
}

TEST(RulesProperty, NoPolicyBreaksAHardRuleOrATag) {
  std::size_t group_moves = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Trace trace = random_trace(seed);
    for (const PolicyInfo& policy : policies()) {
      Referee referee(trace);
      EXPECT_EQ(referee.breach_in(replayed(trace, policy, settings_for(seed))), "")
          << policy.name << ", seed " << seed;
      group_moves += referee.group_moves();
    }
  }
  EXPECT_GT(group_moves, 100);
}

// In these, a newcomer goes where its group is headed while many other moves are planned.
TEST(RulesProperty, AGroupDoesNotQueueBehindOtherMoves) {
  for (const auto& [seed, policy] : {std::pair(88, "first-fit"), {173, "nilas"}, {436, "lr-mmt"}}) {
    const Trace trace = random_trace(seed);
    EXPECT_EQ(Referee(trace).breach_in(replayed(trace, policy, settings_for(seed))), "") << seed;
  }
}

TEST(ReplayedRules, AGroupIsInNoBreachWhileItMoves) {
  Trace trace = trace_of(2, 4 * kHour,
                         {vm("a", kOpen, kOpen, 1, HostId(0)), vm("b", kOpen, kOpen, 1, HostId(0)),
                          vm("tied", kOpen, kOpen, 8, HostId(1))});
  trace.vms[2].spec.migratable = false;
  trace.rules = {{.type = RuleType::kTogether, .vms = {VmId(0), VmId(1)}}};
  const RunResult run = replayed(trace, "best-fit", settings_for(1)).result;
  EXPECT_EQ(run.migrations, 2);
  EXPECT_EQ(run.breach_vm_hours, 0);
}

TEST(RulesProperty, TheRefereeCatchesAReplayThatIgnoresAnyKindOfRule) {
  for (const RuleType type : {RuleType::kApart, RuleType::kTogether, RuleType::kOnHosts}) {
    bool caught = false;
    for (std::uint64_t seed = 0; seed < 10 && !caught; ++seed) {
      const Trace trace = random_trace(seed);
      Trace lax = trace;
      std::erase_if(lax.rules, [type](const Rule& rule) { return rule.type == type; });
      caught = !Referee(trace).breach_in(replayed(lax, "random")).empty();
    }
    EXPECT_TRUE(caught) << static_cast<int>(type);
  }
}

TEST(RulesProperty, MembersYetToArriveChangeNoEarlierEvent) {
  constexpr Millis kCut = 4 * kHour;
  const Trace trace = random_trace(1);
  Trace changed = trace;
  for (Rule& rule : changed.rules)
    std::erase_if(rule.vms, [&](VmId row) { return trace.vms[row.index()].start >= kCut; });
  for (const PolicyInfo& policy : policies()) {
    EXPECT_EQ(replayed(trace, policy, settings_for(1), kCut).log,
              replayed(changed, policy, settings_for(1), kCut).log)
        << policy.name;
  }
}

TEST(ReplayedRules, AGroupIsFreeAgainOnceItsMembersHaveExited) {
  Trace trace = trace_of(2, kHour,
                         {vm("a", kOpen, 10 * kSecond, 2, HostId(1)), vm("b", kSecond, 10 * kSecond, 2),
                          vm("wide", 2 * kSecond, kOpen, 14), vm("c", 20 * kSecond, kOpen, 2)});
  trace.rules = {{.type = RuleType::kTogether, .vms = {VmId(0), VmId(1), VmId(2), VmId(3)}}};
  EXPECT_THAT(replayed(trace, "first-fit").log, ElementsAre("0 place a h1", "1 place b h1", "2 reject wide -",
                                                            "10 exit a h1", "10 exit b h1", "20 place c h0"));
}

TEST(ReplayedRules, AHostIsWokenInTheRackOfAWaitingVmsGroup) {
  Trace trace = powered(
      trace_of(4, 8 * kHour, {vm("a", kOpen, kOpen, 12, HostId(0)), vm("b", 6 * kHour, kOpen, 12)}), 1);
  trace.vms[0].spec.migratable = false;
  for (const HostId host : trace.hosts.ids())
    trace.hosts[host].rack = host.index() % 3 == 0 ? "left" : "right";
  trace.hosts[HostId(1)].keep_on = true;
  trace.rules = {{.type = RuleType::kTogether, .vms = {VmId(0), VmId(1)}, .level = RuleLevel::kRack}};
  EXPECT_THAT(replayed(trace, "lr-mmt").log, Contains("21900 place b h3"));
}

TEST(ReplayedRules, AVmThatNoHostAdmitsIsOversizedAndOutsideTheLowerBound) {
  const Trace trace =
      trace_of(2, kHour, {vm("plain", 0, kOpen, 12), requiring(vm("gpu", 0, kOpen, 12), "gpu")});
  EXPECT_EQ(replayed(trace, "best-fit").result.oversized, 1);
  EXPECT_EQ(lower_bound_on_hosts(Schedule(trace), 4).peak_hosts, 1);
}

}  // namespace
}  // namespace berth
