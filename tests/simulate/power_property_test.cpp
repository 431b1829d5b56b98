// Rules that hold for every policy on any trace with load, power and failures.
#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "simulate/generate/scenarios.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

std::vector<const PolicyInfo*> power_policies() {
  std::vector<const PolicyInfo*> chosen;
  for (const PolicyInfo& policy : policies()) {
    if (policy.watches_load) chosen.push_back(&policy);
  }
  return chosen;
}

// Times fall on whole minutes, so that many things happen at one instant.
Trace random_trace(std::uint64_t seed) {
  Random random(seed, "power trace");
  const auto minutes = [&](std::size_t most) { return static_cast<Millis>(random.below(most)) * kMinute; };
  Trace trace = powered(trace_of(3 + random.below(5), 8 * kHour, {}), 2);
  for (const HostId id : trace.hosts.ids()) {
    HostSpec& host = trace.hosts[id];
    host.size = size_of(8 * static_cast<double>(1 + random.below(3)), 32);
    host.boot_ms = minutes(3) * 4;
    host.create_ms = minutes(2);
    host.link_gbps = random.chance(0.5) ? 0.2 : 10;
    host.mtbf_ms = 5 * kHour;
    if (random.chance(0.5)) continue;
    const Millis start = kHour + minutes(360);
    trace.failures.push_back({id, start, start + minutes(90), minutes(3) * 5});
  }
  std::ranges::stable_sort(trace.failures, {}, &HostFailure::start);
  for (std::size_t row = 0; row < 40; ++row) {
    const Millis start = minutes(8) * 45;
    TraceVm made = vm("v" + std::to_string(row), start, std::min(start + minutes(300), trace.finish),
                      static_cast<double>(1 + random.below(6)));
    made.spec.migratable = random.chance(0.9);
    const auto service = static_cast<Service>(random.below(3));
    trace.vms.push_back(with_profile(
        made, {.service = service, .checkpoint_ms = random.chance(0.5) ? std::optional(kMinute) : kOpen}));
  }
  if (seed % 4 == 0) return trace;
  return sampled(trace, [seed](std::size_t row, Millis time) {
    return mix(mix(seed, row), time / (row % 3 == 0 ? kHour : 1)) % 100;
  });
}

ReplaySettings settings_for(std::uint64_t seed) {
  return {.move_budget = seed % 3 == 0 ? std::optional(2.0) : kOpen,
          .oracle = true,
          .policy = {.power = {.forecaster = "persistence"},
                     .migration = {.mode = static_cast<CopyMode>(seed % 3)}},
          .executor = {.moves_per_host = 1 + seed % 2}};
}

// Follows a log with its own books, and names the first thing that cannot happen.
class Referee {
 public:
  explicit Referee(const Trace& trace)
      : schedule_(trace), hosts_(trace.hosts.size()), vms_(trace.vms.size()) {}

  std::string fault_in(const Outcome& outcome) {
    for (std::size_t index = 0; index < outcome.events.size(); ++index) {
      const Event& event = outcome.events[index];
      if (event.time < now_ || !(event.vm ? follow_vm(event) : follow_host(event))) return outcome.log[index];
      now_ = event.time;
    }
    return std::ranges::all_of(vms_, &Vm::answered) ? "" : "a request went unanswered";
  }

 private:
  struct Host {
    Resources held;
    Millis ready_at = 0;  // Never while it is off.
  };
  struct Vm {
    HostId host;
    HostId target;
    bool answered = false;
  };

  bool hold(const Event& event, HostId& slot) {
    hosts_[event.host].held += schedule_.vm(event.vm).spec.size;
    return !std::exchange(slot, event.host) && event.time >= hosts_[event.host].ready_at &&
           schedule_.trace().hosts[event.host].allocatable().covers(hosts_[event.host].held);
  }
  bool release(VmId vm, HostId& slot) {
    if (slot) hosts_[slot].held -= schedule_.vm(vm).spec.size;
    return static_cast<bool>(std::exchange(slot, {}));
  }

  bool follow_vm(const Event& event) {
    Vm& vm = vms_[event.vm];
    const bool was_answered = std::exchange(vm.answered, true);
    switch (event.type) {
      case EventType::kPlace:
        return event.time >= schedule_.start(event.vm) && hold(event, vm.host);
      case EventType::kReject:
        return !was_answered;
      case EventType::kMigrateStart:
        return schedule_.vm(event.vm).spec.migratable && vm.host && hold(event, vm.target);
      case EventType::kMigrateEnd:
        std::swap(vm.host, vm.target);
        return release(event.vm, vm.target) && vm.host == event.host;
      case EventType::kMigrateAbort:
        return release(event.vm, vm.target);
      default:
        release(event.vm, vm.target);
        return vm.host == event.host && (release(event.vm, vm.host) || event.type == EventType::kExit);
    }
  }

  bool follow_host(const Event& event) {
    Host& host = hosts_[event.host];
    const bool was_off = host.ready_at == kNever;
    host.ready_at =
        event.type == EventType::kPowerOn ? event.time + schedule_.trace().hosts[event.host].boot_ms : kNever;
    if (event.type == EventType::kHostFail) return true;
    return host.held == Resources{} && was_off == (event.type != EventType::kPowerOff);
  }

  Schedule schedule_;
  IdVector<HostId, Host> hosts_;
  IdVector<VmId, Vm> vms_;
  Millis now_ = 0;
};

TEST(PowerProperty, NothingImpossibleHappens) {
  std::vector<const PolicyInfo*> chosen = power_policies();
  chosen.insert(chosen.end(), {&find_policy("lava"), &find_policy("dvla")});
  std::size_t aborted = 0;
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    const Trace trace = random_trace(seed);
    for (const PolicyInfo* policy : chosen) {
      const Outcome outcome = replayed(trace, *policy, settings_for(seed));
      ASSERT_EQ(Referee(trace).fault_in(outcome), "") << policy->name << ", seed " << seed;
      aborted += outcome.result.aborted_migrations;
    }
  }
  EXPECT_GT(aborted, 0);
}

Trace small_office() { return find_scenario("office").generate({.hosts = 4, .days = 2}); }

TEST(PowerProperty, LaterSamplesAndFailuresChangeNoEarlierEvent) {
  const Trace trace = small_office();
  // A sample is seen once its step has ended, so the one that is under way may change too.
  const std::size_t row = trace.usage.times.size() * 2 / 3;
  const Millis cut = trace.usage.times[row + 1];
  Trace changed = trace;
  for (float& percent : std::span(changed.usage.percents).subspan(row * trace.usage.vms.size()))
    percent = 100 - percent;
  for (float& gib : std::span(changed.usage.memory_gib).subspan(row * trace.usage.vms.size())) gib /= 2;
  changed.failures = {{.host = HostId(1), .start = cut}};
  for (const char* policy : {"lr-mmt", "gp-threshold", "cost-matrix", "berth"}) {
    const Outcome one = replayed(trace, policy);
    const Outcome other = replayed(changed, policy);
    const auto differ = std::ranges::mismatch(one.events, other.events);
    ASSERT_NE(differ.in2, other.events.end());
    EXPECT_EQ(differ.in2->time, cut) << policy;
    EXPECT_TRUE(differ.in1 == one.events.end() || differ.in1->time >= cut) << policy;
    EXPECT_GT(std::count_if(one.events.begin(), differ.in1,
                            [](const Event& event) { return event.type == EventType::kMigrateEnd; }),
              0)
        << policy;
  }
}

// Now and then replaces a policy with a new one that knows only what the old one saved.
class Restarting : public Policy {
 public:
  static inline const PolicyInfo* inner = nullptr;

  explicit Restarting(const PolicyContext& context) : context_(context), policy_(inner->make(context)) {}

  void meet(VmId vm, Millis now) override { policy_->meet(vm, now); }
  HostId place(VmId vm, Millis now) override { return policy_->place(vm, now); }
  bool queues(VmId vm) const override { return policy_->queues(vm); }
  void order_waiting(std::vector<VmId>& vms, Millis now) override { policy_->order_waiting(vms, now); }
  void host_changed(HostId host, const Event& cause) override { policy_->host_changed(host, cause); }
  Plan review(Millis now, std::size_t max_moves) override { return policy_->review(now, max_moves); }
  std::optional<Millis> checkpoint_interval(VmId vm, HostId host) const override {
    return policy_->checkpoint_interval(vm, host);
  }

  void use_sampled(std::span<const VmId> vms, Millis now) override {
    policy_->use_sampled(vms, now);
    if (now % (35 * kMinute) != 0) return;
    SavedState state;
    StateArchive saving = StateArchive::saving_to(state);
    policy_->exchange_state(saving);
    policy_ = inner->make(context_);
    StateArchive restoring = StateArchive::restoring_from(state);
    policy_->exchange_state(restoring);
  }

 private:
  PolicyContext context_;
  std::unique_ptr<Policy> policy_;
};

TEST(PowerProperty, APolicyDecidesTheSameAfterBeingSavedAndRestored) {
  for (const PolicyInfo* policy : power_policies()) {
    Restarting::inner = policy;
    PolicyInfo restarting = *policy;
    restarting.make = [](const PolicyContext& context) -> std::unique_ptr<Policy> {
      return std::make_unique<Restarting>(context);
    };
    for (const Trace& trace : {small_office(), random_trace(1)})
      EXPECT_EQ(replayed(trace, *policy).log, replayed(trace, restarting).log) << policy->name;
  }
}

}  // namespace
}  // namespace berth
