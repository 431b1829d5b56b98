#include <gmock/gmock.h>

#include "app/serve/alert_book.h"
#include "app/serve/cluster_loop.h"
#include "app/serve/demo/demo_duties.h"
#include "app/serve/ownership.h"
#include "app/serve/placement_desk.h"
#include "app/serve/plans/draft_plan.h"
#include "base/blocked.h"
#include "base/remote_error.h"
#include "simulate/simulated_cluster.h"
#include "store/action_log.h"
#include "store/audit_trail.h"
#include "store/pause.h"
#include "store/upgrade_journal.h"
#include "support/lab_config.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth::serve {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Kind = PlanProposal::Kind;
using enum PlanProposal::State;

// Not a std::exception, so that nothing tidies up after it.
struct Killed {};

VmId vm_named(const std::string& name) { return VmId(std::stoul(name.substr(1))); }

// Four hosts, and on h0 three VMs that belong apart. It stands in for the platform.
class Loop : public testing::Test, public Inventory, public Migrations {
 protected:
  Loop() {
    for (const HostSpec& host : like_hosts(4)) start_state.hosts.add({.spec = host});
    for (const char* name : {"v0", "v1", "v2"})
      start_state.vms.add(
          {.spec = {.name = name, .size = size_of(2, 8)}, .host = HostId(0), .cpu_used = kCpu / 2});
    start_state.rules.push_back({.name = "apart", .vms = {VmId(0), VmId(1), VmId(2)}});
    allow(Capability::kPower, Autonomy::kOff);
    allow(Capability::kLearning, Autonomy::kOff);
  }

  void allow(Capability capability, Autonomy autonomy) {
    settings.autonomy.at(static_cast<std::size_t>(capability)) = autonomy;
  }

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    if (is_down) throw RemoteError(RemoteError::Kind::kUnreachable, "platform", "no answer");
    Snapshot seen = simulated->snapshot(look, warnings);
    for (SnapshotVm& vm : seen.vms) vm.moving = vm.moving || (vm.spec.name == stalled && !started.empty());
    return seen;
  }
  std::vector<Diagnosis> diagnose() override { return {}; }
  std::string start(const Move& move) override {
    started.push_back(move.vm);
    return moves_fail ? "failed" : simulated->start(move);
  }
  MoveStatus poll(const Move& move) override {
    if (polls_fail) throw RemoteError(RemoteError::Kind::kBroken, "platform", "500");
    if (move.vm == stalled) return {.stall = stalled + " is stalled"};
    return moves_fail ? MoveStatus{.stage = MoveStatus::Stage::kFailed, .detail = "no route"}
                      : simulated->poll(move);
  }
  bool abort(const Move& move) override { return simulated->abort(move); }

  void restart() {
    loop.reset();
    if (!simulated) simulated = std::make_shared<SimulatedCluster>(start_state);
    LoopContext context{.trains_inline = true};
    context.clock = {.now = [this] { return now(); },
                     .sleep =
                         [this](Millis duration) {
                           simulated->advance(std::max(duration, kSecond));
                           if (meanwhile) meanwhile();
                         }};
    context.on_alert = [this](const Alert& alert, bool began) {
      news.push_back((began ? "+" : "-") + alert.kind);
    };
    const auto open = [this, clock = context.clock.now] {
      Config config = lab_config(tables);
      config.state = place;
      Cluster parts = simulated->parts();
      parts.inventory = {simulated, this};
      parts.migrations = {simulated, this};
      LiveCluster live = open_connected(config, parts, clock);
      if (!live.records->is_shared()) live.records->run("PRAGMA synchronous = OFF");
      return live;
    };
    ClusterSource source{.name = "c", .settings = settings, .open = open};
    if (has_upgrades)
      source.upgrades = [clock = context.clock](LiveCluster& live) { return demo_upgrades(live, clock); };
    board = new_board(source);
    loop = std::make_unique<ClusterLoop>(source, board, context);
  }

  void run_for(Millis duration) {
    if (!loop) restart();
    for (const Millis end = now() + duration; now() < end; simulated->advance(kMinute / 2)) loop->step();
  }

  Millis now() const { return simulated->now(); }
  PlanProposal plan(std::int64_t id) { return proposals.find(id).value_or(PlanProposal()); }
  std::int64_t breach() const { return simulated->fleet().rules().total_breach(false); }
  std::int64_t hosts_off() const {
    const Fleet& fleet = simulated->fleet();
    std::int64_t count = 0;
    for (const HostId host : fleet.hosts()) count += fleet.state(host) == HostState::kOff ? 1 : 0;
    return count;
  }

  std::int64_t ask_to_drain(const std::string& host) {
    const DraftPlan draft = draft_drain(inquiry_about(*board->view(), *board->desk(), settings), host);
    PlanProposal proposal = draft.proposal(Kind::kDrain, "ada", now());
    proposals.add(proposal, draft.document());
    return proposal.id;
  }

  TempDir dir;
  StatePlace place = test_place(dir);
  Database records{place};
  Proposals proposals{records};
  Snapshot start_state{.created = 20'000 * kDay};
  std::string tables;
  LoopSettings settings;
  std::shared_ptr<SimulatedCluster> simulated;
  std::vector<std::string> started;
  std::vector<std::string> news;
  std::function<void()> meanwhile;
  bool is_down = false;
  std::string stalled;
  bool polls_fail = false;
  bool moves_fail = false;
  bool has_upgrades = false;
  std::shared_ptr<ClusterBoard> board;
  std::unique_ptr<ClusterLoop> loop;
};

TEST_F(Loop, ByDefaultItAsksOnceAndWaitsForAPerson) {
  run_for(kHour);
  EXPECT_THAT(started, IsEmpty());
  ASSERT_EQ(proposals.list({}).size(), 1);
  EXPECT_EQ(plan(1).state, kPending);

  proposals.approve(1, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(breach(), 0);
  EXPECT_EQ(plan(1).state, kDone);
  EXPECT_EQ(read_run(records, "c", plan(1).run).applied_by, "ada");
  EXPECT_EQ(audit_trail(records, 1).at(0).who, "ada");
  EXPECT_THAT(
      news, testing::UnorderedElementsAre("+rule_broken", "+plan_pending", "-plan_pending", "-rule_broken"));
  EXPECT_THROW(proposals.approve(1, "bob", now()), Blocked);
}

TEST_F(Loop, WithMovesOffItOnlyRaisesTheAlert) {
  allow(Capability::kMoves, Autonomy::kOff);
  allow(Capability::kPower, Autonomy::kAuto);
  run_for(10 * kMinute);
  EXPECT_THAT(proposals.list({}), IsEmpty());
  EXPECT_THAT(news, ElementsAre("+rule_broken"));
}

TEST_F(Loop, OnAutoItMendsTheRuleAndThenHoldsStill) {
  allow(Capability::kMoves, Autonomy::kAuto);
  run_for(kHour);
  EXPECT_EQ(breach(), 0);
  EXPECT_EQ(started.size(), 2);
  EXPECT_EQ(audit_trail(records, 1).at(0).who, kAutomatic);
}

TEST_F(Loop, OnAutoAVmThatNeedsApprovalWaitsForIt) {
  allow(Capability::kMoves, Autonomy::kAuto);
  for (const std::size_t vm : {0, 1}) start_state.vms[VmId(vm)].spec.automation = Automation::kAdvise;
  run_for(10 * kMinute);
  EXPECT_THAT(started, ElementsAre("v2"));
  ASSERT_EQ(plan(2).state, kPending);
  proposals.approve(2, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, OnAutoItKeepsToTheDaysMoves) {
  allow(Capability::kMoves, Autonomy::kAuto);
  settings.moves_per_day = 1;
  run_for(kHour);
  EXPECT_EQ(started.size(), 1);
  EXPECT_THAT(plan(2).outcome, HasSubstr("moves_per_day is 1"));
  simulated->advance(kDay);
  run_for(5 * kMinute);
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, AfterFailuresItTriesEverMoreRarely) {
  allow(Capability::kMoves, Autonomy::kAuto);
  moves_fail = true;
  run_for(kHour);
  // After 0, 5, 15 and 35 minutes.
  EXPECT_EQ(std::ranges::count(proposals.list({}), kFailed, &PlanProposal::state), 4);
  EXPECT_THAT(news, Contains("+plan_failed"));
}

class Stall : public Loop {
 protected:
  // Has the first move stall for five minutes, and returns the alerts that were stored by then.
  std::vector<Alert> stall_until(const std::function<void()>& relief) {
    allow(Capability::kMoves, Autonomy::kAuto);
    restart();
    std::vector<Alert> alerts;
    meanwhile = [&, end = now() + 5 * kMinute] {
      if (now() < end) {
        if (!started.empty()) stalled = started.front();
        alerts = stored_alerts(records);
      } else {
        stalled.clear();
        relief();
      }
    };
    run_for(10 * kMinute);
    meanwhile = {};
    std::erase_if(news, [](const std::string& item) { return !item.ends_with("vm_stalled"); });
    return alerts;
  }
};

TEST_F(Stall, IsACriticalAlertUntilTheMoveGoesOn) {
  const std::vector<Alert> alerts = stall_until([] {});
  ASSERT_THAT(alerts, Not(IsEmpty()));
  EXPECT_EQ(alerts.front().text, started.front() + " is stalled");
  EXPECT_EQ(alerts.front().severity, Alert::Severity::kCritical);
  EXPECT_THAT(news, ElementsAre("+vm_stalled", "-vm_stalled"));
}

TEST_F(Stall, EndsAlsoWhenOnlyALookShowsThatTheMoveHas) {
  stall_until([this] { polls_fail = true; });
  EXPECT_THAT(news, ElementsAre("+vm_stalled", "-vm_stalled"));
}

TEST_F(Loop, ADismissedPlanIsNotProposedAgainThatDay) {
  run_for(kMinute);
  proposals.dismiss(1, "ada", now());
  allow(Capability::kMoves, Autonomy::kAuto);
  restart();
  run_for(kHour);
  EXPECT_THAT(started, IsEmpty());
  simulated->advance(kDay);
  run_for(5 * kMinute);
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, APauseStopsAPlanBetweenActionsAndResumingFinishesIt) {
  allow(Capability::kMoves, Autonomy::kAuto);
  meanwhile = [&] {
    if (!started.empty()) pause_service(records, {.by = "ada"});
  };
  run_for(10 * kMinute);
  EXPECT_EQ(started.size(), 1);
  EXPECT_EQ(plan(1).state, kRunning);
  EXPECT_THAT(plan(1).outcome, HasSubstr("paused by ada"));

  meanwhile = {};
  resume_service(records, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(plan(1).state, kDone);
  EXPECT_EQ(started.size(), 2);
}

TEST_F(Loop, DismissingARunningPlanStartsNoMoreOfIt) {
  run_for(kMinute);
  proposals.approve(1, "ada", now());
  meanwhile = [&] {
    if (!started.empty() && plan(1).is_open()) proposals.dismiss(1, "bob", now());
  };
  run_for(10 * kMinute);
  EXPECT_EQ(started.size(), 1);
  EXPECT_EQ(plan(1).state, kDismissed);
  EXPECT_EQ(read_run(records, "c", plan(1).run).count(ActionState::kSkipped), 1);
}

TEST_F(Loop, AutoDoesNotFinishAPlanThatAPersonStopped) {
  allow(Capability::kMoves, Autonomy::kAuto);
  start_state.vms[VmId(0)].spec.migratable = false;
  meanwhile = [&] {
    if (!started.empty() && plan(1).is_open()) proposals.dismiss(1, "bob", now());
  };
  run_for(kHour);
  EXPECT_EQ(started.size(), 1);
  EXPECT_EQ(plan(2).state, kPending);
}

TEST_F(Loop, AutoLeavesAnUnfinishedPlanOfTheCommandLineAlone) {
  allow(Capability::kMoves, Autonomy::kAuto);
  restart();
  {
    Lease lease(records, "c");
    RunRecord run{.digest = "by hand", .applied = now()};
    run.actions.push_back({.action = {.type = ActionType::kClose, .host = "h3"}, .changed = now()});
    ActionLog(lease).add(run);
  }
  run_for(10 * kMinute);
  EXPECT_THAT(started, IsEmpty());
  EXPECT_THAT(plan(1).outcome, HasSubstr("berth apply"));
}

TEST_F(Loop, AnApprovedPlanWakesNoHostOncePowerIsOff) {
  for (const std::size_t host : {1, 2, 3}) start_state.hosts[HostId(host)].state = HostState::kOff;
  allow(Capability::kPower, Autonomy::kAdvise);
  run_for(kMinute);
  proposals.approve(1, "ada", now());
  allow(Capability::kPower, Autonomy::kOff);
  restart();
  run_for(10 * kMinute);
  EXPECT_EQ(hosts_off(), 3);
  EXPECT_EQ(plan(1).state, kSuperseded);
}

TEST_F(Loop, APendingDrainThatNoLongerFitsIsProposedAgain) {
  start_state.rules.clear();
  run_for(kMinute);
  const std::int64_t id = ask_to_drain("h0");
  simulated->move_by_hand(VmId(0), HostId(1));
  run_for(3 * kMinute);
  EXPECT_EQ(plan(id).state, kSuperseded);
  EXPECT_EQ(plan(id + 1).subject, "h0");
  EXPECT_THAT(news, Contains("+plan_pending"));
}

TEST_F(Loop, DismissingAPausedPlanLeavesNothingWaitingInTheJournal) {
  allow(Capability::kMoves, Autonomy::kAuto);
  meanwhile = [&] {
    if (!started.empty()) pause_service(records, {.by = "ada"});
  };
  run_for(5 * kMinute);
  proposals.dismiss(1, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(read_run(records, "c", plan(1).run).count(ActionState::kWaiting), 0);
}

TEST_F(Loop, AnApprovalOfItsOwnLapsesWhenAutoIsWithdrawn) {
  allow(Capability::kMoves, Autonomy::kAuto);
  restart();
  loop->step();
  ASSERT_EQ(plan(1).state, kApproved);
  allow(Capability::kMoves, Autonomy::kAdvise);
  restart();
  run_for(5 * kMinute);
  EXPECT_THAT(started, IsEmpty());
  EXPECT_EQ(plan(1).state, kSuperseded);
}

TEST_F(Loop, KilledAgainAndAgainItRepeatsNoActionAndNoAlert) {
  allow(Capability::kMoves, Autonomy::kAuto);
  int waits = 0;
  int deaths = 0;
  meanwhile = [&] {
    if (++waits % 3 == 0) throw Killed();
  };
  for (bool lived = false; !lived;) {
    try {
      restart();
      run_for(5 * kMinute);
      lived = true;
    } catch (const Killed&) {
      ++deaths;
    }
  }
  EXPECT_GT(deaths, 3);
  EXPECT_EQ(breach(), 0);
  EXPECT_EQ(started.size(), 2);
  EXPECT_EQ(plan(1).state, kDone);
  EXPECT_THAT(news, ElementsAre("+rule_broken", "-rule_broken"));
}

TEST_F(Loop, AnApprovedPlanWaitsForTheCommandLineAndForABlackout) {
  tables = "[apply]\ntime_zone = 'UTC'\nblackouts = ['00:00-01:00']\n";
  allow(Capability::kMoves, Autonomy::kAuto);
  run_for(30 * kMinute);
  EXPECT_THAT(plan(1).outcome, HasSubstr("blackout"));
  {
    const Lease lease(records, "c");
    run_for(kHour);
    EXPECT_THAT(plan(1).outcome, HasSubstr("already acting"));
    EXPECT_THAT(started, IsEmpty());
  }
  run_for(2 * kMinute);
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, APlanThatTheClusterHasOutgrownIsWithdrawn) {
  run_for(kMinute);
  simulated->move_by_hand(VmId(1), HostId(3));
  simulated->move_by_hand(VmId(2), HostId(2));
  run_for(2 * kMinute);
  EXPECT_EQ(plan(1).state, kSuperseded);
  EXPECT_THROW(proposals.approve(1, "ada", now()), Blocked);
}

TEST_F(Loop, AClusterThatCannotBeReadGetsAnAlertAndNoPlan) {
  allow(Capability::kMoves, Autonomy::kAuto);
  is_down = true;
  run_for(10 * kMinute);
  EXPECT_THAT(news, ElementsAre("+unreachable"));
  EXPECT_THAT(board->status().problem, HasSubstr("no answer"));
  EXPECT_THAT(proposals.list({}), IsEmpty());
  is_down = false;
  run_for(5 * kMinute);
  EXPECT_THAT(news, Contains("-unreachable"));
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, ADrainGoesOnWithoutAVmThatHasEnded) {
  start_state.rules.clear();
  run_for(kMinute);
  const std::int64_t id = ask_to_drain("h0");
  simulated->delete_vm(VmId(1));
  proposals.approve(id, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(plan(id).state, kDone) << plan(id).outcome;
  EXPECT_THAT(started, testing::UnorderedElementsAre("v0", "v2"));
  EXPECT_EQ(simulated->fleet().state(HostId(0)), HostState::kMaintenance);
}

TEST_F(Loop, ADrainThatLeavesANewcomerIsNotCalledDoneAndIsProposedAgain) {
  start_state.rules.clear();
  run_for(kMinute);
  const std::int64_t id = ask_to_drain("h0");
  simulated->place(simulated->create_vm({.spec = {.name = "late", .size = size_of(1, 1)}, .cpu_used = 0}),
                   HostId(0));
  proposals.approve(id, "ada", now());
  run_for(2 * kMinute);
  EXPECT_NE(plan(id).state, kDone);
  EXPECT_THAT(started, Not(Contains("late")));
  ASSERT_EQ(plan(id + 1).state, kPending);
  proposals.approve(id + 1, "ada", now());
  run_for(2 * kMinute);
  EXPECT_THAT(simulated->fleet().vms_on(HostId(0)), IsEmpty());
}

TEST_F(Loop, HostsSleepOnlyAsFarAsPowerAllowsAndStayAsleep) {
  start_state.rules.clear();
  allow(Capability::kMoves, Autonomy::kAuto);
  allow(Capability::kPower, Autonomy::kAdvise);
  run_for(kHour);
  EXPECT_EQ(hosts_off(), 0);
  EXPECT_EQ(plan(1).kind, Kind::kPower);

  allow(Capability::kPower, Autonomy::kAuto);
  restart();
  run_for(2 * kHour);
  // One runs the VMs, and one is the spare.
  EXPECT_EQ(hosts_off(), 2);
  EXPECT_EQ(past_runs(records, "c", {}).size(), 1);
}

TEST_F(Loop, ANewcomerKeepsOnlyItsOwnHostAwake) {
  start_state.rules.clear();
  allow(Capability::kPower, Autonomy::kAdvise);
  run_for(kMinute);
  const std::string sleeper = stored_plan(proposals, 1).actions.back().host;
  simulated->place(simulated->create_vm({.spec = {.name = "late", .size = size_of(1, 1)}, .cpu_used = 0}),
                   simulated->host_named(sleeper));
  proposals.approve(1, "ada", now());
  run_for(10 * kMinute);
  EXPECT_EQ(plan(1).state, kDone) << plan(1).outcome;
  EXPECT_EQ(hosts_off(), 1);
}

TEST_F(Loop, APendingPlanOfWhichNothingIsLeftIsWithdrawn) {
  run_for(kMinute);
  for (const NamedAction& action : stored_plan(proposals, 1).actions)
    simulated->delete_vm(vm_named(action.vm));
  run_for(2 * kMinute);
  EXPECT_EQ(plan(1).state, kSuperseded);
  EXPECT_THAT(plan(1).outcome, HasSubstr("nothing of it is left to do"));
}

TEST_F(Loop, APlanGoesOnWithoutAVmThatEndedSinceTheLatestLook) {
  settings.every_ms = kHour;
  run_for(kMinute);
  const std::vector<NamedAction> moves = stored_plan(proposals, 1).actions;
  simulated->delete_vm(vm_named(moves.at(0).vm));
  proposals.approve(1, "ada", now());
  run_for(2 * kMinute);
  EXPECT_EQ(plan(1).state, kDone) << plan(1).outcome;
  EXPECT_THAT(started, ElementsAre(moves.at(1).vm));
}

TEST_F(Loop, APlanIsDoneThoughAVmEndsWhileItsMoveWaits) {
  run_for(kMinute);
  const std::string last = stored_plan(proposals, 1).actions.back().vm;
  proposals.approve(1, "ada", now());
  bool has_ended = false;
  meanwhile = [&] {
    if (!started.empty() && !std::exchange(has_ended, true)) simulated->delete_vm(vm_named(last));
  };
  run_for(5 * kMinute);
  EXPECT_EQ(started.size(), 1);
  EXPECT_EQ(plan(1).state, kDone) << plan(1).outcome;
}

TEST_F(Loop, APlanThatIsStaleAtItsStartSaysWhyWithoutTheCommandLinesAdvice) {
  settings.every_ms = kHour;
  run_for(kMinute);
  const NamedAction move = stored_plan(proposals, 1).actions.at(0);
  simulated->move_by_hand(vm_named(move.vm), HostId(3));
  proposals.approve(1, "ada", now());
  run_for(kMinute);
  EXPECT_EQ(plan(1).state, kSuperseded);
  EXPECT_THAT(plan(1).outcome,
              testing::AllOf(testing::StartsWith("it "), HasSubstr(move.vm), Not(HasSubstr("Plan again"))));
}

TEST_F(Loop, AnApprovedPlanSaysThatItWaitsForThePlatformAndThenGoesOn) {
  run_for(kMinute);
  is_down = true;
  proposals.approve(1, "ada", now());
  run_for(kMinute);
  EXPECT_THAT(plan(1).outcome, testing::AllOf(HasSubstr("it waits"), HasSubstr("no answer")));
  is_down = false;
  run_for(5 * kMinute);
  EXPECT_EQ(plan(1).state, kDone);
}

TEST_F(Loop, APlanBehindAnotherSaysSoAndEachIsNamedInTheJournal) {
  start_state.rules.clear();
  run_for(kMinute);
  const std::int64_t second = ask_to_drain("h3");
  const std::int64_t first = ask_to_drain("h0");
  proposals.approve(first, "ada", now());
  std::set<std::string> outcomes;
  meanwhile = [&] {
    if (!started.empty() && plan(second).state == kPending) proposals.approve(second, "bob", now());
    outcomes.insert(plan(second).outcome);
  };
  run_for(5 * kMinute);
  EXPECT_THAT(outcomes, Contains("it waits: plan 2 goes first"));
  ASSERT_EQ(plan(first).run, 1);
  EXPECT_THAT(read_run(records, "c", 1).summary, testing::StartsWith("The service's plan 2: "));
}

TEST_F(Loop, ARolloutGivesWayToAPersonsPlanAfterTheHostInHand) {
  start_state.rules.clear();
  start_state.created = 20'000 * kDay + 22 * kHour;
  has_upgrades = true;
  allow(Capability::kUpgrades, Autonomy::kAuto);
  PlanProposal asked{
      .cluster = "c", .kind = Kind::kOpen, .subject = "h0", .state = kApproved, .decided_by = "ada"};
  std::set<std::string> outcomes;
  std::size_t visits_before = 0;
  meanwhile = [&] {
    if (asked.id == 0) proposals.add(asked, "");
    if (!plan(asked.id).is_open()) return;
    outcomes.insert(plan(asked.id).outcome);
    visits_before = read_campaign(records, "c").visits.size();
  };
  run_for(3 * kHour);
  EXPECT_THAT(outcomes, Contains(testing::MatchesRegex("it waits: h. is being upgraded")));
  EXPECT_EQ(plan(asked.id).state, kDone);
  EXPECT_EQ(visits_before, 1);
  EXPECT_THAT(
      read_campaign(records, "c").visits,
      testing::AllOf(testing::SizeIs(4),
                     testing::Each(testing::Field(&VisitRecord::outcome, VisitRecord::Outcome::kUpgraded))));
}

TEST_F(Loop, MovesOnAutoWakeNoHostWithoutApproval) {
  for (const std::size_t host : {2, 3}) start_state.hosts[HostId(host)].state = HostState::kOff;
  allow(Capability::kMoves, Autonomy::kAuto);
  allow(Capability::kPower, Autonomy::kAdvise);
  run_for(30 * kMinute);
  EXPECT_EQ(hosts_off(), 2);
  EXPECT_EQ(breach(), 1);
  proposals.approve(proposals.list({.open_only = true}).at(0).id, "ada", now());
  run_for(10 * kMinute);
  EXPECT_EQ(breach(), 0);
}

TEST_F(Loop, OldProposalsArePrunedButNeverAnOpenOneOrTheLastId) {
  for (int count = 0; count < 80; ++count) {
    PlanProposal proposal{.cluster = "c", .state = count == 0 ? kPending : kDone, .created = count};
    proposals.add(proposal, "{}");
  }
  proposals.prune("c", 0);
  EXPECT_EQ(proposals.document(1), "{}");
  EXPECT_EQ(proposals.document(2), "");
  proposals.prune("c", kDay);
  EXPECT_THAT(proposals.list({}),
              ElementsAre(testing::Field(&PlanProposal::id, 80), testing::Field(&PlanProposal::id, 1)));
}

TEST_F(Loop, AReplicaWithMoreThanItsShareLeavesAClusterToAnother) {
  Database others(place);
  Roster first;
  Roster second;
  for (Roster* roster : {&first, &second}) roster->set_scopes(2);
  Ownership one(records, "one", first);
  Ownership two(records, "two", first);
  Ownership rival(others, "one", second);
  ASSERT_TRUE(one.try_to_take() && two.try_to_take());
  EXPECT_FALSE(rival.try_to_take());
  EXPECT_FALSE(one.should_shed());

  for (Roster* roster : {&first, &second}) roster->set_replicas(2);
  ASSERT_TRUE(one.should_shed());
  EXPECT_FALSE(two.should_shed());
  one.let_go();
  EXPECT_FALSE(one.try_to_take());
  EXPECT_TRUE(rival.try_to_take());
}

TEST(AlertBook, AHotHostAndItsBlockerAreToldOfOnlyOnceTheHeatHasLasted) {
  AlertBook book("c", [](const Alert& /*alert*/, bool /*began*/) {});
  const auto alerts_after_look = [&book](Millis now, bool is_hot) {
    book.raise("fleet", std::vector<Alert>(is_hot ? 1 : 0, {kHostHot, "h0"}), now);
    book.raise("planning", std::vector<Alert>(is_hot ? 1 : 0, {kBlocked, "h0"}), now);
    book.settle(now);
    return book.current().size();
  };
  EXPECT_EQ(alerts_after_look(0, true), 0);
  EXPECT_EQ(alerts_after_look(9 * kMinute, true), 0);
  EXPECT_EQ(alerts_after_look(10 * kMinute, false), 0);
  EXPECT_EQ(alerts_after_look(11 * kMinute, true), 0);
  EXPECT_FALSE(book.settle(20 * kMinute + kSecond));
  EXPECT_EQ(alerts_after_look(21 * kMinute, true), 2);

  const std::vector<Alert> standing = book.current();
  book.hand_over();
  book.inherit("earlier", standing);
  book.raise("earlier", {}, 22 * kMinute);
  EXPECT_EQ(alerts_after_look(22 * kMinute, true), 2);
  EXPECT_EQ(alerts_after_look(23 * kMinute, false), 0);
}

TEST(AlertBook, AFloodOfOneKindIsCutShort) {
  int announced = 0;
  AlertBook book("c", [&](const Alert& /*alert*/, bool /*began*/) { ++announced; });
  std::vector<Alert> alerts(5000, {.kind = "host_failed"});
  for (std::size_t index = 0; index < alerts.size(); ++index) alerts[index].subject = std::to_string(index);
  alerts.push_back({.kind = "rule_broken"});
  book.raise("fleet", alerts, 0);
  EXPECT_TRUE(book.settle(0));
  EXPECT_FALSE(book.settle(kHour));
  EXPECT_EQ(announced, 102);
}

}  // namespace
}  // namespace berth::serve
