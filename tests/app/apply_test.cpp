#include <gmock/gmock.h>

#include "app/apply_plan.h"
#include "app/drain_check.h"
#include "app/lease_wait.h"
#include "app/open_host.h"
#include "base/blocked.h"
#include "base/error.h"
#include "control/needless_move.h"
#include "decide/explain/questions.h"
#include "report/runs.h"
#include "simulate/simulated_cluster.h"
#include "store/recollection.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum ActionState;

struct Killed {};

NamedAction move(std::string vm, std::string from, std::string to) {
  return {.vm = std::move(vm), .from = std::move(from), .host = std::move(to), .reason = "test"};
}

NamedAction on_host(ActionType type, std::string host) {
  return {.type = type, .host = std::move(host), .reason = "test"};
}

std::vector<ActionState> states_of(const RunRecord& run) {
  std::vector<ActionState> states;
  states.reserve(run.actions.size());
  for (const ActionRecord& record : run.actions) states.push_back(record.state);
  return states;
}

// Four hosts, with v0 and v1 on h0 and v2 on h1. It stands in for the platform's inventory
// and migrations.
class Apply : public testing::Test, public Inventory, public Migrations {
 protected:
  Apply() {
    for (const HostSpec& host : like_hosts(4)) start_state.hosts.add({.spec = host});
    for (const std::size_t host : {0, 0, 1})
      start_state.vms.add(
          {.spec = {.name = "v" + std::to_string(start_state.vms.size()), .size = size_of(4, 24)},
           .host = HostId(host)});
    connect();
  }

  void connect() {
    simulated = std::make_shared<SimulatedCluster>(start_state);
    live.cluster = simulated->parts();
    live.cluster.inventory = {simulated, this};
    live.cluster.migrations = {simulated, this};
  }

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    ++looks;
    Snapshot seen = simulated->snapshot(look, warnings);
    for (SnapshotVm& vm : seen.vms) {
      const bool is_read =
          measured.contains(vm.spec.name) && (look == Look::kThorough || !live.cluster.load_history);
      vm.cpu_used = is_read ? std::optional(kCpu) : std::nullopt;
    }
    return seen;
  }
  std::vector<Diagnosis> diagnose() override { return {}; }

  void require_rights(std::span<const Move> /*moves*/) override {
    if (read_only) throw RemoteError(RemoteError::Kind::kDenied, "platform", "read-only");
  }
  std::string start(const Move& move) override {
    ++starts;
    if (during_start) during_start();
    if (start_error) throw RemoteError(*start_error, "platform", "no");
    return refuses ? "refused" : simulated->start(move);
  }
  MoveStatus poll(const Move& move) override {
    if (polls_fail) throw RemoteError(RemoteError::Kind::kBroken, "platform", "500");
    if (stalled) return {.stall = move.vm + " stalls"};
    return refuses ? MoveStatus{.stage = MoveStatus::Stage::kRefused} : simulated->poll(move);
  }
  bool abort(const Move& move) override { return simulated->abort(move); }

  Applier applier(RunOptions options = {}) {
    options.clock = [this] { return simulated->now(); };
    return {live, options, [this](PlanRun& run, Millis /*wait*/) {
              simulated->advance(kSecond);
              if (meanwhile) meanwhile(run);
            }};
  }

  ApplyOutcome apply(std::vector<NamedAction> actions, std::set<std::string> approved = {},
                     const RunOptions& options = {}) {
    const NamedPlan plan{
        .cluster = "lab", .created = kDay, .measured_hosts = measured_hosts, .actions = std::move(actions)};
    Applier process = applier(options);
    process.settle(&plan);
    return process.carry_out(process.prepare(plan), std::move(approved));
  }

  void kill_during(const std::vector<NamedAction>& actions) {
    meanwhile = [this](PlanRun&) {
      if (starts > 0) throw Killed();
    };
    EXPECT_THROW(apply(actions), Killed);
    meanwhile = {};
  }

  Snapshot recollected() const {
    std::vector<std::string> warnings;
    Snapshot snapshot = simulated->snapshot(Inventory::Look::kQuick, warnings);
    recollect(*live.records, snapshot);
    return snapshot;
  }

  RefusedMoves refusals() const { return refused_moves(*live.records, recollected()); }

  bool lease_is_free() const {
    try {
      const Lease lease(*live.records, live.name);
      return true;
    } catch (const Blocked&) {
      return false;
    }
  }

  void black_out_a_minute() {
    live.apply.blackout_at = [](Millis time) {
      return time < kDay + kMinute ? std::optional<std::string>("backups") : std::nullopt;
    };
  }

  TempDir dir;
  Snapshot start_state{.cluster = "lab", .created = kDay};
  std::shared_ptr<SimulatedCluster> simulated;
  LiveCluster live{.name = "lab", .records = std::make_shared<Database>(test_place(dir))};
  std::function<void(PlanRun&)> meanwhile;
  std::function<void()> during_start;
  std::optional<RemoteError::Kind> start_error;
  std::set<std::string> measured;        // The VMs that have a CPU reading.
  std::set<std::string> measured_hosts;  // As the plan has it.
  bool read_only = false;
  bool polls_fail = false;
  bool stalled = false;
  bool refuses = false;
  int starts = 0;
  int looks = 0;
  const std::vector<NamedAction> drain{on_host(ActionType::kClose, "h0"), move("v0", "h0", "h2"),
                                       move("v1", "h0", "h3")};
};

TEST_F(Apply, DrainsAHostAndRemembersWhatItDid) {
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kSucceeded, kSucceeded));
  EXPECT_EQ(recollected().vms[VmId(1)].spec.last_moved, simulated->now());
  const std::vector<RunRecord> runs = past_runs(*live.records, "lab", {.subject = "v1"});
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].actions[2].action.deed(), "Migrate v1 from h0 to h3");
  EXPECT_THAT(runs[0].actions[2].action.after, ElementsAre(0));
  EXPECT_TRUE(past_runs(*live.records, "lab", {.subject = "v2"}).empty());
  EXPECT_TRUE(past_runs(*live.records, "other", {}).empty());
  EXPECT_TRUE(open_host(live, "h0"));
  EXPECT_FALSE(open_host(live, "h0"));
  EXPECT_THAT(history_text(runs, past_lone_actions(*live.records, "lab", {.subject = "h0"}), "lab"),
              testing::ContainsRegex("Plan 1.*Opened h0.*berth host open"));
  EXPECT_EQ(past_lone_actions(*live.records, "lab", {}).size(), 1);
  EXPECT_TRUE(past_lone_actions(*live.records, "lab", {.subject = "h1"}).empty());
}

TEST_F(Apply, RefusesAPlanThatIsStaleTooOldOrAnotherClusters) {
  EXPECT_THAT([&] { apply({move("v0", "h0", "h2"), move("v2", "h0", "h3")}); },
              ThrowsMessage<Blocked>(HasSubstr("action 2: v2 is not on h0")));
  EXPECT_THAT([&] { apply({move("gone", "h0", "h2")}); }, ThrowsMessage<Blocked>(HasSubstr("no VM gone")));
  EXPECT_THAT([&] { apply({move("v2", "h1", "h0")}); }, ThrowsMessage<Blocked>(HasSubstr("memory")));
  EXPECT_THROW(applier().prepare({.cluster = "other"}), InputError);
  simulated->advance(2 * kDay);
  EXPECT_THAT([&] { apply(drain); }, ThrowsMessage<Blocked>(HasSubstr("2d old")));
  EXPECT_EQ(starts, 0);
}

TEST_F(Apply, SaysWhyAPlanIsStaleAndNeedsNoSecondLook) {
  Applier process = applier();
  const auto reason_against = [&](Millis created) {
    try {
      process.prepare({.cluster = "lab", .created = created, .actions = {move("v2", "h0", "h3")}},
                      process.look(), "digest");
    } catch (const StalePlan& stale) {
      return stale.reason();
    }
    return std::string();
  };
  EXPECT_EQ(reason_against(kDay), "action 1: v2 is not on h0");
  EXPECT_EQ(looks, 1);
  EXPECT_EQ(reason_against(-kDay), "it is 2d old, and the limit is 1d");
  EXPECT_EQ(reason_against(2 * kDay), "it is dated 1d ahead of the clock");
}

TEST_F(Apply, ThePlanGoesOnWithoutAVmThatIsDeletedBeforeItsMove) {
  std::vector actions{move("v0", "h0", "h2"), move("v1", "h0", "h3"), on_host(ActionType::kPowerOff, "h0")};
  actions[2].after = {0, 1};
  meanwhile = [this](PlanRun&) {
    if (simulated->now() == kDay + 3 * kSecond) simulated->delete_vm(VmId(1));
  };
  const RunRecord run = apply(actions).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSkipped, kSucceeded));
  EXPECT_TRUE(std::ranges::all_of(past_runs(*live.records, "lab", {}).at(0).actions, is_fulfilled));
  EXPECT_EQ(moved_to(*live.records, "lab", "v1", 0), std::nullopt);
  EXPECT_EQ(starts, 1);
}

TEST_F(Apply, AResumedPlanGoesOnWithoutItsDeletedVms) {
  std::vector actions{move("v0", "h0", "h2"), move("v1", "h0", "h3"), move("v2", "h1", "h0")};
  actions[2].after = {0, 1};
  meanwhile = [this](PlanRun& run) {
    if (simulated->now() == kDay + 3 * kSecond) run.halt({});
  };
  EXPECT_THAT(states_of(apply(actions).run), ElementsAre(kSucceeded, kWaiting, kWaiting));
  simulated->delete_vm(VmId(1));
  EXPECT_THAT(states_of(apply(actions).run), ElementsAre(kSucceeded, kSkipped, kSucceeded));
}

TEST_F(Apply, AVmThatVanishesInMidMoveIsAFailure) {
  meanwhile = [this](PlanRun&) {
    if (simulated->now() != kDay + 3 * kSecond) return;
    ASSERT_TRUE(simulated->fleet().migrating(VmId(0)));
    simulated->delete_vm(VmId(0));
  };
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2")}).run), ElementsAre(kFailed));
}

TEST_F(Apply, AVmThatNowGoesByItsUuidIsNotTakenForGone) {
  VmSpec& renamed = start_state.vms[VmId(0)].spec;
  renamed.display_name = std::exchange(renamed.name, "0b1e");
  EXPECT_FALSE(has_lost_its_vm(move("v0", "h0", "h2"), FreshView(start_state)));
}

TEST_F(Apply, AVmThatASilentHostMayHideIsNotTakenForGone) {
  EXPECT_TRUE(has_lost_its_vm(move("gone", "h2", "h3"), FreshView(start_state)));
  start_state.hosts[HostId(3)].state = HostState::kFailed;
  EXPECT_FALSE(has_lost_its_vm(move("gone", "h2", "h3"), FreshView(start_state)));
  EXPECT_FALSE(has_lost_its_vm(move("gone", "h3", "h2"), FreshView(start_state)));
}

TEST_F(Apply, WaitingForTheLeaseWarnsOnceAndCanBeGivenUp) {
  Lease waiting(*live.records, live.name);
  waiting.release();
  Lease other(*live.records, live.name);
  int warnings = 0;
  int waits = 0;
  const auto warn = [&](const Blocked&) { ++warnings; };
  EXPECT_FALSE(take_when_free(waiting, warn, [&] { return ++waits < 3; }));
  EXPECT_EQ(std::pair(warnings, waits), std::pair(1, 3));
  EXPECT_TRUE(take_when_free(waiting, warn, [&] {
    other.release();
    return true;
  }));
  EXPECT_TRUE(waiting.is_held());
}

TEST_F(Apply, ChecksEachActionAgainJustBeforeItStarts) {
  meanwhile = [this](PlanRun&) {
    if (starts == 1) simulated->close("h3");
  };
  const RunRecord run = apply(drain).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSucceeded, kSkipped));
  EXPECT_THAT(run.actions[2].detail, HasSubstr("h3"));
}

TEST_F(Apply, AVmThatThePlatformTookAlongCountsAsMoved) {
  meanwhile = [this](PlanRun&) {
    if (starts == 1 && simulated->fleet().free(HostId(3)) == size_of(16, 64))
      simulated->start({.vm = "v1", .from = "h0", .to = "h3"});
  };
  start_state.hosts[HostId(2)].spec.link_gbps = 1;
  connect();
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kSucceeded, kSucceeded));
  EXPECT_EQ(starts, 1);
}

TEST_F(Apply, TheSamePlanResumesAfterAKillAndRepeatsNothing) {
  kill_during(drain);
  const RunRecord run = apply(drain).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSucceeded, kSucceeded));
  EXPECT_EQ(run.number, 1);
  EXPECT_EQ(starts, 2);
}

TEST_F(Apply, AnotherPlanWaitsForWhatAKilledOneLeftUnderWay) {
  kill_during(drain);
  EXPECT_EQ(apply({move("v0", "h2", "h3")}).run.count(kSucceeded), 1);
  EXPECT_THAT(states_of(past_runs(*live.records, "lab", {}).front()),
              ElementsAre(kSucceeded, kSucceeded, kSkipped));
}

TEST_F(Apply, NothingBeginsWhileAnOutcomeIsUnknownUntilTheOperatorGivesUp) {
  polls_fail = true;
  const ApplyOutcome outcome = apply(drain);
  EXPECT_THAT(states_of(outcome.run), ElementsAre(kSucceeded, kUnknown, kWaiting));
  EXPECT_EQ(outcome.halt.value_or(Halt()).cause, Halt::Cause::kRemote);
  EXPECT_THAT([&] { apply({move("v2", "h1", "h3")}); }, ThrowsMessage<RemoteError>(HasSubstr("--abandon")));
  EXPECT_THAT(states_of(applier().abandon().value_or(RunRecord())),
              ElementsAre(kSucceeded, kFailed, kSkipped));
  polls_fail = false;
  EXPECT_EQ(apply({move("v2", "h1", "h3")}).run.count(kSucceeded), 1);
}

TEST_F(Apply, TwoProcessesNeverActOnOneCluster) {
  const Applier first = applier();
  EXPECT_THAT([&] { applier(); }, ThrowsMessage<Blocked>(HasSubstr("already acting on lab")));
  EXPECT_NO_THROW(Lease(*live.records, "other"));
}

TEST_F(Apply, OneThatHasLostTheLeaseStartsNothing) {
  meanwhile = [this](PlanRun&) { live.records->run("UPDATE leases SET token = token + 1"); };
  EXPECT_THAT([&] { apply({move("v0", "h0", "h2")}); }, ThrowsMessage<Blocked>(HasSubstr("taken over")));
  EXPECT_EQ(starts, 0);
}

TEST_F(Apply, OneThatLosesTheLeaseWhileARequestTimesOutSendsNoOther) {
  start_error = RemoteError::Kind::kUnreachable;
  during_start = [this] { live.records->run("UPDATE leases SET token = token + 1"); };
  EXPECT_THROW(apply({move("v0", "h0", "h2"), move("v2", "h1", "h3")}), Blocked);
  EXPECT_EQ(starts, 1);
}

TEST_F(Apply, AnInterruptLetsAMoveEndAndASecondAbortsIt) {
  meanwhile = [this](PlanRun& run) {
    if (starts > 0) run.halt({});
  };
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kSucceeded, kWaiting));
  meanwhile = [](PlanRun& run) { run.abort_moves(); };
  EXPECT_THAT(apply(drain).run.actions[2].detail, HasSubstr("aborted on request"));
  EXPECT_EQ(simulated->fleet().host_of(VmId(1)), HostId(0));
}

TEST_F(Apply, AMigrationThatTakesTooLongIsAborted) {
  start_state.hosts[HostId(2)].spec.link_gbps = 0.01;
  connect();
  NamedAction slow = move("v0", "h0", "h2");
  slow.estimate_ms = kMinute;
  EXPECT_THAT(apply({slow}).run.actions[0].detail, HasSubstr("aborted after 30m"));
}

TEST_F(Apply, ItStopsAfterRepeatedFailuresAndAvoidsRefusedPairs) {
  refuses = true;
  live.apply.max_failures = 1;
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kFailed, kSkipped));
  EXPECT_THAT(refusals(), ElementsAre(std::pair(VmId(0), HostId(2))));
  EXPECT_TRUE(recollected().rules.empty());
  EXPECT_THAT([&] { apply({move("v0", "h0", "h2")}); },
              ThrowsMessage<Blocked>(HasSubstr("h2 lately refused v0")));
  simulated->advance(2 * kDay);
  EXPECT_TRUE(refusals().empty());
}

TEST_F(Apply, ARefusalRestrictsMovesButNotTheRoomForAFailure) {
  for (const Goal goal : {Goal::kRelieve, Goal::kEven, Goal::kPack}) {
    const ExplainedPlan around =
        plan_cluster(start_state, {.goal = goal, .drain = {HostId(1)}, .refused = {{VmId(2), HostId(2)}}});
    EXPECT_TRUE(around.blockers.empty());
    for (const Action& action : around.plan.actions)
      EXPECT_FALSE(action.vm == VmId(2) && action.host == HostId(2));
  }
  PlanSettings settings{.refused = {{VmId(2), HostId(0)}, {VmId(2), HostId(2)}, {VmId(2), HostId(3)}}};
  const ExplainedPlan idle = plan_cluster(start_state, settings);
  EXPECT_EQ(idle.failover.survivable, 1);
  EXPECT_EQ(idle.failover.tied_vms, 0);
  settings.drain = {HostId(1)};
  const std::vector<Blocker> blockers = plan_cluster(start_state, settings).blockers;
  ASSERT_EQ(blockers.size(), 1);
  EXPECT_THAT(blockers[0].reason, HasSubstr("3 hosts lately refused it"));
  EXPECT_THAT(blockers[0].remedy, HasSubstr("--forget-refusals"));
}

TEST_F(Apply, OnlyAVerdictOnTheMoveIsRememberedAndThatCanBeForgotten) {
  start_error = RemoteError::Kind::kRefused;
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2")}).run), ElementsAre(kFailed));
  EXPECT_TRUE(refusals().empty());
  start_error.reset();
  refuses = true;
  apply({move("v0", "h0", "h2")});
  EXPECT_EQ(applier().forget_refusals(), 1);
  EXPECT_TRUE(refusals().empty());
}

TEST_F(Apply, ARequestThatGotNoAnswerIsGivenTimeToTakeEffect) {
  start_error = RemoteError::Kind::kUnreachable;
  meanwhile = [this](PlanRun&) {
    if (simulated->now() == kDay + 30 * kSecond) simulated->start({.vm = "v0", .from = "h0", .to = "h2"});
  };
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2")}).run), ElementsAre(kSucceeded));
  EXPECT_EQ(starts, 1);
}

TEST_F(Apply, AnUnfinishedPlanOutlivesOneThatIsNeverCarriedOut) {
  kill_during(drain);
  EXPECT_THROW(apply({move("gone", "h0", "h2")}), Blocked);
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kSucceeded, kSucceeded));
}

TEST_F(Apply, ADrainIsUnfinishedWhileItsHostRunsAVmOrIsSilent) {
  const std::vector<std::string> drained{"h1", "h2", "h3"};
  simulated->fail_host(HostId(3));
  EXPECT_THAT(unfinished_drains(recollected(), drained),
              ElementsAre("h1 still runs v2", HasSubstr("h3 does not answer")));
  EXPECT_THAT(unfinished_drains(recollected(), std::vector<std::string>{"h9"}),
              ElementsAre(HasSubstr("h9 is no longer listed")));
  EXPECT_EQ(silent_drains(recollected(), std::vector{HostId(2), HostId(3)}).size(), 1);
}

TEST_F(Apply, ADeniedCredentialStopsItAtOnce) {
  start_error = RemoteError::Kind::kDenied;
  EXPECT_EQ(apply({move("v0", "h0", "h2"), move("v2", "h1", "h3")}).halt.value_or(Halt()).cause,
            Halt::Cause::kRemote);
  EXPECT_EQ(starts, 1);
  start_error.reset();
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2"), move("v2", "h1", "h3")}).run),
              ElementsAre(kSucceeded, kSucceeded));
}

TEST_F(Apply, NoMoveBeginsThatWouldRunIntoABlackout) {
  live.apply.blackout_at = [](Millis time) {
    return time > kDay + 10 * kSecond && time < kDay + kHour ? std::optional<std::string>("backups")
                                                             : std::nullopt;
  };
  EXPECT_THAT(apply({move("v0", "h0", "h2")}).halt.value_or(Halt()).reason, HasSubstr("backups"));
  EXPECT_EQ(starts, 0);
  EXPECT_GE(apply({move("v0", "h0", "h2")}, {}, {.waits_out_blackouts = true}).run.actions[0].asked,
            kDay + kHour);
}

TEST_F(Apply, TheLeaseIsFreeDuringABlackoutAndEachActionIsCheckedAfterIt) {
  black_out_a_minute();
  std::optional<Lease> guard;
  meanwhile = [&](PlanRun&) {
    const Millis passed = simulated->now() - kDay;
    if (passed == 30 * kSecond) guard.emplace(*live.records, live.name);
    if (passed == 40 * kSecond) simulated->close("h3");
    if (passed == 2 * kMinute) guard.reset();
    EXPECT_TRUE(starts == 0 || !lease_is_free());
  };
  const RunRecord run = apply(drain, {}, {.waits_out_blackouts = true}).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSucceeded, kSkipped));
  EXPECT_GE(run.actions[0].asked, kDay + 2 * kMinute);
}

TEST_F(Apply, APlanThatWasGivenUpDuringABlackoutIsNotCarriedOn) {
  black_out_a_minute();
  meanwhile = [this](PlanRun&) {
    if (simulated->now() == kDay + 30 * kSecond) applier().abandon();
  };
  const ApplyOutcome outcome = apply(drain, {}, {.waits_out_blackouts = true});
  EXPECT_THAT(outcome.halt.value_or(Halt()).reason, HasSubstr("another process"));
  EXPECT_THAT(states_of(outcome.run), ElementsAre(kSkipped, kSkipped, kSkipped));
  EXPECT_EQ(starts, 0);
}

TEST_F(Apply, APlanThatGrowsTooOldDuringABlackoutIsGivenUp) {
  black_out_a_minute();
  live.apply.max_plan_age_ms = 30 * kSecond;
  const ApplyOutcome outcome = apply(drain, {}, {.waits_out_blackouts = true});
  EXPECT_TRUE(outcome.outdated);
  EXPECT_THAT(outcome.halt.value_or(Halt()).reason, HasSubstr("older than 30s"));
  EXPECT_THAT(states_of(past_runs(*live.records, "lab", {}).at(0)),
              ElementsAre(kSkipped, kSkipped, kSkipped));
}

TEST_F(Apply, WhatIsLeftOfAResumedPlanIsCheckedWhole) {
  black_out_a_minute();
  apply(drain);
  live.apply.blackout_at = {};
  simulated->close("h3");
  EXPECT_THAT([&] { apply(drain); }, ThrowsMessage<Blocked>(HasSubstr("nothing more was done: action 3")));
  EXPECT_EQ(starts, 0);
  simulated->open("h3");
  meanwhile = [this](PlanRun& run) {
    if (starts > 0) run.halt({});
  };
  EXPECT_THAT(states_of(apply(drain).run), ElementsAre(kSucceeded, kSucceeded, kWaiting));
  simulated->close("h3");
  EXPECT_THAT([&] { apply(drain); }, ThrowsMessage<Blocked>(HasSubstr("those that are left, action 1")));
}

TEST_F(Apply, ClosingAHostLeavesAWaitingPlanAlone) {
  black_out_a_minute();
  meanwhile = [this](PlanRun&) {
    if (simulated->now() != kDay + 30 * kSecond) return;
    EXPECT_TRUE(close_host(live, "h1"));
    EXPECT_FALSE(close_host(live, "h1"));
    EXPECT_TRUE(close_host(live, "h0"));
  };
  EXPECT_EQ(apply(drain, {}, {.waits_out_blackouts = true}).run.count(kSucceeded), 3);
  EXPECT_THAT(states_of(past_runs(*live.records, "lab", {.subject = "h1"}).at(0)), ElementsAre(kSucceeded));
}

TEST_F(Apply, AHostIsNotClosedUnlessThatCanBeJournalled) {
  live.records->run("ALTER TABLE plans RENAME TO elsewhere");
  EXPECT_THROW(close_host(live, "h1"), StorageError);
  EXPECT_EQ(recollected().hosts[HostId(1)].state, HostState::kOn);
}

TEST_F(Apply, ACredentialThatMayNotCloseAHostIsToldSoBeforeAnythingIsJournalled) {
  struct ReadOnly : Maintenance {
    void require_rights() override { throw RemoteError(RemoteError::Kind::kDenied, "platform", "read-only"); }
    void close(const std::string& /*host*/) override {}
    void open(const std::string& /*host*/) override {}
  };
  live.cluster.maintenance = std::make_shared<ReadOnly>();
  EXPECT_THROW(close_host(live, "h1"), RemoteError);
  EXPECT_TRUE(past_runs(*live.records, "lab", {}).empty());
}

TEST_F(Apply, AHostIsNotOpenedUnlessThatCanBeJournalled) {
  close_host(live, "h1");
  live.records->run("ALTER TABLE lone_actions RENAME TO elsewhere");
  EXPECT_THROW(open_host(live, "h1"), StorageError);
  EXPECT_EQ(recollected().hosts[HostId(1)].state, HostState::kMaintenance);
}

TEST_F(Apply, AnOpeningStaysInTheHistoryUnlessItIsKnownToHaveDoneNothing) {
  struct Failing : Maintenance {
    void close(const std::string& /*host*/) override {}
    void open(const std::string& host) override { throw RemoteError(kind, host, "no"); }
    RemoteError::Kind kind = RemoteError::Kind::kDenied;
  };
  close_host(live, "h1");
  const auto failing = std::make_shared<Failing>();
  live.cluster.maintenance = failing;
  EXPECT_THROW(open_host(live, "h1"), RemoteError);
  EXPECT_TRUE(past_lone_actions(*live.records, "lab", {}).empty());
  failing->kind = RemoteError::Kind::kUnreachable;
  EXPECT_THROW(open_host(live, "h1"), RemoteError);
  live.cluster.maintenance = simulated;
  EXPECT_TRUE(open_host(live, "h1"));
  EXPECT_THAT(past_lone_actions(*live.records, "lab", {}),
              ElementsAre(testing::Field(&LoneAction::reason, HasSubstr("its outcome is unknown")),
                          testing::Field(&LoneAction::reason, "berth host open")));
}

TEST_F(Apply, APlanThatReplacesAnotherSaysSo) {
  black_out_a_minute();
  apply(drain);
  std::vector<std::string> warnings;
  apply({move("v2", "h1", "h3")}, {},
        {.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  EXPECT_THAT(warnings, ElementsAre("this plan replaces plan 1, and gives up its 3 waiting actions"));
}

TEST_F(Apply, EachStalledVmIsToldOfOnceWhileItLasts) {
  stalled = true;
  meanwhile = [this, until = simulated->now() + 20 * kSecond](PlanRun&) {
    stalled = simulated->now() < until;
  };
  std::vector<std::string> warnings;
  const ApplyOutcome outcome =
      apply({move("v0", "h0", "h2"), move("v2", "h1", "h3")}, {},
            {.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  EXPECT_THAT(warnings, ElementsAre("v0 stalls", "v2 stalls"));
  EXPECT_THAT(states_of(outcome.run), ElementsAre(kSucceeded, kSucceeded));
}

TEST_F(Apply, GivingUpOnAStalledVmSaysThatItStillIs) {
  stalled = true;
  EXPECT_THAT(apply({move("v0", "h0", "h2")}).halt.value_or(Halt()).reason, HasSubstr("aborted: v0 stalls"));
}

TEST_F(Apply, ACallersLeaseIsNeverLetGo) {
  black_out_a_minute();
  Lease night(*live.records, live.name);
  Applier process(live, night, {.clock = [this] { return simulated->now(); }, .waits_out_blackouts = true},
                  [this](PlanRun&, Millis) {
                    simulated->advance(10 * kSecond);
                    EXPECT_FALSE(lease_is_free());
                  });
  process.stand_aside([this] { EXPECT_FALSE(lease_is_free()); });
  EXPECT_EQ(process.carry_out(process.prepare({.cluster = "lab", .created = kDay, .actions = drain}), {})
                .run.count(kSucceeded),
            3);
  EXPECT_TRUE(open_host(live, night,
                        {.host = "h0", .reason = "upgraded", .done = simulated->now(), .done_by = "ada"}));
}

TEST_F(Apply, AReadOnlyCredentialIsToldSoBeforeAnythingIsJournalled) {
  read_only = true;
  EXPECT_THAT([&] { apply(drain); }, ThrowsMessage<RemoteError>(HasSubstr("read-only")));
  EXPECT_TRUE(past_runs(*live.records, "lab", {}).empty());
  EXPECT_EQ(recollected().hosts[HostId(0)].state, HostState::kOn);
}

TEST_F(Apply, NoVmGoesToAHostWhoseCpuUseIsNoLongerKnown) {
  const std::vector moves{move("v0", "h0", "h2"), move("v1", "h0", "h1")};
  measured_hosts = {"h1"};
  EXPECT_THAT([&] { apply(moves); }, ThrowsMessage<Blocked>(HasSubstr("CPU use of h1 is no longer known")));
  measured_hosts.clear();
  measured = {"v0", "v1", "v2"};
  meanwhile = [this](PlanRun&) {
    if (starts > 0) measured.clear();
  };
  const RunRecord run = apply(moves).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSkipped));
  EXPECT_THAT(run.actions[1].detail, HasSubstr("no longer known"));
  EXPECT_EQ(apply({moves[1]}).run.count(kSucceeded), 1) << "a plan that never knew goes by sizes";
}

TEST_F(Apply, AVmThatHasYetToLeaveATargetNeedsAReading) {
  measured_hosts = {"h1"};
  const std::vector moves{move("v0", "h0", "h1"), move("v2", "h1", "h3")};
  EXPECT_THAT([&] { apply(moves); }, ThrowsMessage<Blocked>(HasSubstr("CPU use of h1 is no longer known")));
}

TEST_F(Apply, CpuUseThatOnlyTheHistoryKnowsIsKnownAndANewcomerNeedsNoReading) {
  struct History : LoadHistory {
    std::map<std::string, std::vector<LoadSample>> load(const Snapshot& /*snapshot*/, Millis /*from*/,
                                                        Millis /*to*/, Millis /*step_ms*/) override {
      return {};
    }
  };
  live.cluster.load_history = std::make_shared<History>();
  measured_hosts = {"h1", "h2"};
  measured = {"v2"};
  EXPECT_EQ(apply({move("v0", "h0", "h1")}).run.count(kSucceeded), 1);
  EXPECT_EQ(apply({move("v0", "h1", "h2"), move("v1", "h0", "h2")}).run.count(kSucceeded), 2);
  measured.clear();
  EXPECT_THROW(apply({move("v0", "h2", "h1")}), Blocked);
}

TEST_F(Apply, AnAdvisedVmMovesOnlyOnceApproved) {
  start_state.vms[VmId(0)].spec.automation = Automation::kAdvise;
  connect();
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2")}).run), ElementsAre(kSkipped));
  EXPECT_THAT(states_of(apply({move("v0", "h0", "h2")}, {"v0"}).run), ElementsAre(kSucceeded));
}

TEST_F(Apply, HostsAreSwitchedOffOneAtATimeAndNeverAtTheCostOfTheSpare) {
  const RunRecord run =
      apply({on_host(ActionType::kPowerOff, "h2"), on_host(ActionType::kPowerOff, "h3")}).run;
  EXPECT_THAT(states_of(run), ElementsAre(kSucceeded, kSkipped));
  EXPECT_THAT(run.actions[1].detail, HasSubstr("room for a failure"));
  EXPECT_GE(run.actions[1].changed, run.actions[0].changed);
  EXPECT_THAT(states_of(apply({on_host(ActionType::kPowerOn, "h2"), move("v0", "h0", "h2")}).run),
              ElementsAre(kSucceeded, kSucceeded));
}

TEST_F(Apply, WithoutTheMeansItLeavesHostsOnAndClosesThemForItselfAlone) {
  live.cluster.power = nullptr;
  live.cluster.maintenance = nullptr;
  const RunRecord run = apply({on_host(ActionType::kPowerOff, "h2"), on_host(ActionType::kClose, "h3")}).run;
  ASSERT_THAT(states_of(run), ElementsAre(kSucceeded));
  EXPECT_THAT(run.actions[0].detail, HasSubstr("for Berth alone"));
  EXPECT_EQ(recollected().hosts[HostId(3)].state, HostState::kMaintenance);
  EXPECT_TRUE(open_host(live, "h3"));
  EXPECT_EQ(recollected().hosts[HostId(3)].state, HostState::kOn);
}

TEST_F(Apply, ItNeverReopensAHostThatSomeoneElseClosed) {
  start_state.hosts[HostId(3)].state = HostState::kMaintenance;
  connect();
  EXPECT_THROW(open_host(live, "h3"), Blocked);
  live.cluster.maintenance = nullptr;
  EXPECT_THROW(open_host(live, "h3"), Blocked);
}

}  // namespace
}  // namespace berth
