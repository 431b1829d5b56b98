// The service's duties of upgrading and scaling, on a simulated cluster and a clock that the test moves.
#include <gmock/gmock.h>

#include <algorithm>

#include "app/scale/gauges.h"
#include "app/serve/demo/simulated_hosts.h"
#include "app/serve/scaling/notice_names.h"
#include "app/serve/scaling/rounds.h"
#include "app/serve/upgrades/campaign_board.h"
#include "app/serve/upgrades/setup.h"
#include "base/blocked.h"
#include "control/upgrade/version_order.h"
#include "formats/values.h"
#include "simulate/simulated_cluster.h"
#include "store/audit_trail.h"
#include "store/notices.h"
#include "store/proposals.h"
#include "store/upgrade_journal.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth::serve {
namespace {

using State = PlanProposal::State;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr Millis kMidnight = 20'000 * kDay;

class Served : public testing::Test {
 protected:
  Shift shift(std::function<void(Millis)> wait) {
    return {.records = *records,
            .settings = settings,
            .clock = clock,
            .reason_to_stop = [this] { return is_leaving ? "it is stopping" : pause; },
            .wait = std::move(wait),
            .raise = [this](std::vector<Alert> raised) { alerts = std::move(raised); },
            .log = [](const std::string&) {},
            .must_leave = [this] { return is_leaving; }};
  }

  std::vector<PlanProposal> plans() const { return Proposals(*records).list({}); }
  PlanProposal plan() const { return plans().at(0); }
  void approve() const { Proposals(*records).approve(plan().id, "ada", clock.now()); }
  void dismiss() const { Proposals(*records).dismiss(plan().id, "ada", clock.now()); }
  std::string notice(const std::string& scope, const std::string& name) const {
    return read_notice(*records, scope, name).value_or(Notice()).text;
  }

  TempDir dir;
  std::shared_ptr<Database> records = std::make_shared<Database>(test_place(dir));
  LoopSettings settings;
  ServiceClock clock;
  std::string pause;
  bool is_leaving = false;
  std::vector<Alert> alerts;

  void SetUp() override {
    if (!records->is_shared()) records->run("PRAGMA synchronous = OFF");
  }
};

struct WatchedHosts : SimulatedHosts {
  using SimulatedHosts::SimulatedHosts;

  void start(const HostJob& job) override {
    if (!job.type.empty()) commands.push_back(job.host + ' ' + job.type + ' ' + job.version);
    SimulatedHosts::start(job);
    on_start();
  }
  JobStatus look(const HostJob& job) override {
    return are_broken ? JobStatus{.stage = JobStatus::Stage::kEnded, .status = 1} : SimulatedHosts::look(job);
  }
  std::string version(const std::string& host, const std::string& type, const std::string& wanted) override {
    return host == ahead ? "2.10" : SimulatedHosts::version(host, type, wanted);
  }

  std::vector<std::string> commands;
  std::function<void()> on_start = [] {};
  bool are_broken = false;
  std::string ahead;
};

// It begins at 23:00, and the windows are from 00:00 to 03:00.
class ServedUpgrades : public Served {
 protected:
  ServedUpgrades() {
    Snapshot snapshot{.cluster = "lab", .created = kMidnight - kHour};
    for (const HostSpec& host : like_hosts(4)) snapshot.hosts.add({.spec = host});
    for (const std::size_t host : {0, 1, 2, 3})
      snapshot.vms.add(
          {.spec = {.name = "vm" + std::to_string(host), .size = size_of(1, 4)}, .host = HostId(host)});
    simulated = std::make_shared<SimulatedCluster>(snapshot);
    clock.now = [this] { return simulated->now(); };
    hosts = std::make_shared<WatchedHosts>(clock.now, std::span<const VisitRecord>());
    live = {.name = "lab", .records = records, .cluster = simulated->parts(), .plan = {.spare_hosts = 0}};
    setup = {.upgrade = {.windows = {.zone = "UTC"},
                         .blackouts = {.zone = "UTC"},
                         .worst_case_ms = 10 * kMinute,
                         .settings = {.spare_hosts = 0, .soak_ms = 10 * kMinute}},
             .rollout = {.settings = {.poll_ms = kMinute},
                         .shell = {.reboot = "reboot", .types = {{"bios", {}}, {"nic", {}}}}},
             .hosts = hosts,
             .edition = [this](Millis) { return std::to_string(edition); },
             .least_wait_ms = 30 * kSecond};
    for (Millis night = kMidnight; night < kMidnight + 4 * kDay; night += kDay) {
      const std::string date = iso_time_text(night).substr(0, 10);
      setup.upgrade.windows.windows.emplace_back(
          std::string(date).append(" 00:00..").append(date).append(" 03:00"));
    }
    list("h0,bios,2.9,0\nh1,bios,2.9,0\n");
  }

  void list(const std::string& rows) {
    setup.upgrade.pending = dir.write("pending.csv", "host,type,version,priority\n" + rows);
    ++edition;
  }

  void run_until(Millis time) {
    if (!duty) duty = upgrade_duty(live, setup);
    for (; simulated->now() < kMidnight + time && !is_leaving; simulated->advance(10 * kMinute)) {
      const auto view = std::make_shared<ClusterView>(ClusterView{.snapshot = look()});
      duty->attend({shift([this](Millis wait) { simulated->advance(wait); }), live, view, true, [] {}});
    }
  }

  void restart() {
    duty.reset();
    is_leaving = false;
  }

  Snapshot look() const {
    std::vector<std::string> warnings;
    return simulated->snapshot(Inventory::Look::kQuick, warnings);
  }
  bool all_are_open() const {
    return std::ranges::count(look().hosts, HostState::kOn, &SnapshotHost::state) == 4;
  }
  std::vector<VisitRecord> visits() const { return read_campaign(*records, "lab").visits; }

  std::shared_ptr<SimulatedCluster> simulated;
  std::shared_ptr<WatchedHosts> hosts;
  LiveCluster live;
  UpgradeSetup setup;
  int edition = 0;
  std::unique_ptr<Duty> duty;
};

TEST_F(ServedUpgrades, DoesNothingWhenOff) {
  settings.autonomy.fill(Autonomy::kOff);
  run_until(4 * kHour);
  EXPECT_THAT(plans(), IsEmpty());
  EXPECT_THAT(visits(), IsEmpty());
  EXPECT_EQ(notice("lab", kCalendarNotice), "");
}

TEST_F(ServedUpgrades, ProposesEachWindowOnceAndBeginsNothingWithoutApproval) {
  run_until(kHour);
  restart();
  run_until(20 * kHour);
  EXPECT_THAT(visits(), IsEmpty());
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::state, State::kPending),
                                   Field(&PlanProposal::outcome, "its window has closed")));
  EXPECT_THAT(notice("lab", kCalendarNotice), HasSubstr("2 upgrades on 2 hosts"));
}

TEST_F(ServedUpgrades, RunsAnApprovedPlanInItsWindowInTheApproversName) {
  run_until(-50 * kMinute);
  approve();
  run_until(0);
  EXPECT_THAT(visits(), IsEmpty());
  EXPECT_EQ(plan().outcome, "it waits for its window");
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, UnorderedElementsAre("h0 bios 2.9", "h1 bios 2.9"));
  EXPECT_THAT(visits(), Each(Field(&VisitRecord::run_by, "ada")));
  EXPECT_EQ(past_runs(*records, "lab", {}).at(0).applied_by, "ada");
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::state, State::kDone)));
  EXPECT_TRUE(all_are_open());
}

TEST_F(ServedUpgrades, BeginsOnlyWhatWasApprovedWhenTheListGrows) {
  run_until(-50 * kMinute);
  approve();
  // On h1 the newcomer goes first, and may be what the approved one needs.
  list("h0,bios,2.9,0\nh0,nic,7,-1\nh1,bios,2.9,0\nh1,nic,7,1\nh2,bios,2.9,0\n");
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, ElementsAre("h0 bios 2.9"));
  EXPECT_EQ(plan().state, State::kPending);
  EXPECT_THAT(plan().summary, HasSubstr("4 upgrades on 3 hosts"));
}

TEST_F(ServedUpgrades, ReplacesAPendingPlanOnlyWhenTheListReallyChanges) {
  run_until(-50 * kMinute);
  ++edition;
  run_until(-40 * kMinute);
  EXPECT_THAT(plans(), SizeIs(1));
  list("*,bios,2.9,0\n");
  run_until(-30 * kMinute);
  EXPECT_THAT(plans(), SizeIs(2));
  EXPECT_THAT(plan().summary, HasSubstr("4 hosts"));
}

TEST_F(ServedUpgrades, LetsAnApprovalLapseWithItsWindow) {
  run_until(-50 * kMinute);
  approve();
  pause = "it is paused";
  run_until(2 * kHour);
  EXPECT_EQ(plan().outcome, pause);
  run_until(4 * kHour);
  pause.clear();
  run_until(kDay + 4 * kHour);
  EXPECT_THAT(visits(), IsEmpty());
  EXPECT_EQ(plans().back().state, State::kSuperseded);
}

TEST_F(ServedUpgrades, SeesAHostThroughAPauseAndGoesOnAfterIt) {
  settings.autonomy.fill(Autonomy::kAuto);
  hosts->on_start = [this] { pause = "it is paused"; };
  run_until(kHour);
  EXPECT_THAT(visits(), ElementsAre(Field(&VisitRecord::outcome, VisitRecord::Outcome::kUpgraded)));
  EXPECT_TRUE(all_are_open());
  hosts->on_start = [] {};
  pause.clear();
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, SizeIs(2));
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::decided_by, kAutomatic)));
  EXPECT_EQ(plan().state, State::kDone);
}

TEST_F(ServedUpgrades, SkipsTheWindowOfADismissedPlan) {
  settings.autonomy.fill(Autonomy::kAuto);
  hosts->on_start = [this] {
    if (plan().is_open()) dismiss();
  };
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, SizeIs(1));
  EXPECT_THAT(plans(), SizeIs(1));
  hosts->on_start = [] {};
  run_until(kDay + kHour);
  EXPECT_THAT(hosts->commands, SizeIs(2));
}

TEST_F(ServedUpgrades, LeavesAtOnceOnAShutdownAndTakesTheVisitUpAfterIt) {
  run_until(-50 * kMinute);
  approve();
  hosts->on_start = [this] { is_leaving = true; };
  run_until(4 * kHour);
  EXPECT_THAT(visits(), ElementsAre(Field(&VisitRecord::stage, VisitRecord::Stage::kUpgrading)));
  hosts->on_start = [] {};
  restart();
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, UnorderedElementsAre("h0 bios 2.9", "h1 bios 2.9"));
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::state, State::kDone)));
  EXPECT_TRUE(all_are_open());
}

TEST_F(ServedUpgrades, DoesNotRebootInAWindowThatNobodyApproved) {
  run_until(-50 * kMinute);
  approve();
  hosts->on_start = [this] { is_leaving = true; };
  run_until(4 * kHour);
  hosts->on_start = [] { ADD_FAILURE() << "something was started"; };
  simulated->advance(kDay);
  restart();
  run_until(kDay + 4 * kHour);
  EXPECT_THAT(alerts, Contains(Field(&Alert::kind, "host_in_repair")));
  EXPECT_EQ(plans().back().state, State::kFailed);
}

TEST_F(ServedUpgrades, RaisesAHaltAndWaitsForAnOperator) {
  settings.autonomy.fill(Autonomy::kAuto);
  setup.upgrade.settings.max_down = 2;
  setup.upgrade.settings.group_share = 1;
  hosts->are_broken = true;
  run_until(kDay + kHour);
  EXPECT_THAT(hosts->commands, SizeIs(1));
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::state, State::kFailed)));
  EXPECT_THAT(alerts,
              ElementsAre(Field(&Alert::kind, "upgrade_halted"), Field(&Alert::kind, "host_in_repair")));

  hosts->are_broken = false;
  lift_halt(*records, "lab", "ada", clock.now());
  EXPECT_EQ(audit_trail(*records, 1).at(0).who, "ada");
  EXPECT_THROW(lift_halt(*records, "lab", "ada", clock.now()), Blocked);
  run_until(kDay + 4 * kHour);
  EXPECT_THAT(hosts->commands, SizeIs(2));
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::kind, "host_in_repair")));
}

TEST_F(ServedUpgrades, WaitsForWhoeverHasTheLease) {
  settings.autonomy.fill(Autonomy::kAuto);
  Lease other(*records, "lab");
  run_until(kHour);
  EXPECT_THAT(visits(), IsEmpty());
  other.release();
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, SizeIs(2));
}

TEST_F(ServedUpgrades, NeitherDowngradesAHostNorVisitsItsOwn) {
  settings.autonomy.fill(Autonomy::kAuto);
  hosts->ahead = "h0";
  setup.upgrade.own_host = "h1";
  setup.upgrade.settings.can_hand_over = true;
  run_until(4 * kHour);
  EXPECT_THAT(hosts->commands, IsEmpty());
  EXPECT_EQ(visits().at(0).steps.at(0).detail, std::string(kWouldDowngrade));
  EXPECT_THAT(notice("lab", kCalendarNotice), HasSubstr("the service runs on h1"));
}

TEST_F(ServedUpgrades, ShowsABrokenListUntilItIsMended) {
  list("h0,bios,2.9,soon\n");
  run_until(0);
  EXPECT_THAT(notice("lab", kCalendarProblemNotice), HasSubstr("pending.csv"));
  EXPECT_THAT(alerts, SizeIs(1));
  list("h0,bios,2.9,0\n");
  run_until(kHour);
  EXPECT_EQ(notice("lab", kCalendarProblemNotice), "");
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::kind, "plan_pending")));
}

TEST_F(ServedUpgrades, TriesAHostThatAGateHoldsBackOnceInEachWindow) {
  struct ShutGate : Gate {
    ShutGate() : Gate("pool", kMinute) {}
    std::optional<std::string> objection(const std::string& host, Moment) override {
      return host == "h0" ? std::optional<std::string>("it is degraded") : std::nullopt;
    }
  };
  settings.autonomy.fill(Autonomy::kAuto);
  setup.rollout.gates = {std::make_shared<ShutGate>()};
  run_until(kDay + 4 * kHour);
  EXPECT_THAT(hosts->commands, ElementsAre("h1 bios 2.9"));
  EXPECT_EQ(std::ranges::count(visits(), "h0", &VisitRecord::host), 2);
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::state, State::kFailed),
                                   Field(&PlanProposal::outcome, HasSubstr("1 of 2 upgrades done"))));
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::text, HasSubstr("it is degraded"))));
}

TEST(VersionOrder, IsOnlyClaimedForDottedNumbersWrittenAlike) {
  for (const auto& [later, earlier] : {std::pair{"2.10", "2.9"},
                                       {"v1.02", "v1.1"},
                                       {"2.1.1", "2.1"},
                                       {"3.0", "2.9.9"},
                                       {"6.8.0-41", "6.8.0-9"}}) {
    EXPECT_TRUE(is_plainly_later(later, earlier)) << later;
    EXPECT_FALSE(is_plainly_later(earlier, later)) << later;
  }
  for (const auto& [one, other] : {std::pair{"2.1", "2.1.0"},
                                   {"912", "45"},
                                   {"2.1-rc1", "2.1"},
                                   {"3.0", "1:2.0"},
                                   {"B2.0", "A1.0"},
                                   {"older", "1.0"},
                                   {"1.", "1.."}})
    EXPECT_FALSE(is_plainly_later(one, other) || is_plainly_later(other, one)) << one;
}

// One service, of whose load a replica serves 10.
struct OneService : ServiceRounds, ServiceMetrics, Workloads {
  OneService(ServiceMode mode, std::function<Millis()> given_clock)
      : all{{.name = "web",
             .workload = WorkloadId{.kind = "Deployment", .space = "shop", .name = "web"},
             .mode = mode,
             .policy = "hpa",
             .settings = {.metrics = {{.name = "load", .capacity = 10}},
                          .max_replicas = 99,
                          .reactive_target = 1},
             .sources = {{}}}},
        clock(std::move(given_clock)),
        loop(all.front()) {}

  const std::vector<ScaledService>& services() const override { return all; }
  std::vector<ServiceNews> poll(const ScaleHolds& holds) override {
    return latest = {{all.data(), loop.step(clock(), *this, this, [&] { return holds.of("web"); })}};
  }
  std::string metrics_page() const override { return scale_metrics_page(latest, clock(), kHour); }

  MetricReading read(const MetricSource&, Millis now) override { return {.value = load, .sampled = now}; }
  Series history(const std::vector<MetricSource>&, Millis, Millis, Millis) override { return {}; }
  WorkloadState read(const WorkloadId&) override { return {.replicas = replicas, .ready = replicas}; }
  std::optional<std::string> autoscaler_of(const WorkloadId&) override { return std::nullopt; }
  bool write(const WorkloadId&, const std::string&, int count) override {
    writes.push_back(replicas = count);
    return true;
  }

  std::vector<ScaledService> all;
  std::function<Millis()> clock;
  ServiceLoop loop;
  std::vector<ServiceNews> latest;
  std::optional<double> load = 160;
  int replicas = 10;
  std::vector<int> writes;
};

class ServedScaling : public Served {
 protected:
  void start(ServiceMode mode) {
    clock.now = [this] { return now; };
    auto rounds = std::make_unique<OneService>(mode, clock.now);
    web = rounds.get();
    duty = scaling_duty(std::move(rounds), 0);
  }
  void run_for(Millis span) {
    for (const Millis end = now + span; now < end; now += kMinute) duty->attend(shift({}));
  }
  std::string published() const {
    const std::string page = duty->metrics_page();
    const std::size_t line = page.find("\nberth_wanted_replicas{");
    if (line == std::string::npos) return "nothing";
    const std::size_t value = page.find("} ", line) + 2;
    return page.substr(value, page.find('\n', value) - value);
  }

  Millis now = kMidnight;
  OneService* web = nullptr;
  std::shared_ptr<ScalingDuty> duty;
};

TEST_F(ServedScaling, DoesNothingWhenOff) {
  settings.autonomy.fill(Autonomy::kOff);
  start(ServiceMode::kWrite);
  run_for(kHour);
  EXPECT_THAT(web->latest, IsEmpty());
  EXPECT_EQ(notice(kServicesScope, kServicesNotice), "");
}

TEST_F(ServedScaling, WritesOnlyTheApprovedCountAlsoAfterARestart) {
  start(ServiceMode::kWrite);
  run_for(kHour);
  EXPECT_THAT(web->writes, IsEmpty());
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::summary, "Scale web from 10 to 16 replicas.")));
  EXPECT_THAT(notice(kServicesScope, kServicesNotice), HasSubstr(R"("action": "held")"));
  EXPECT_THAT(Proposals(*records).document(plan().id),
              HasSubstr("The present 10 replicas can serve 100, and load is 160. "));
  approve();
  start(ServiceMode::kWrite);
  web->load = 190;
  run_for(kHour);
  EXPECT_THAT(web->writes, ElementsAre(16));
  EXPECT_THAT(plans(), ElementsAre(Field(&PlanProposal::summary, "Scale web from 16 to 19 replicas."),
                                   Field(&PlanProposal::state, State::kDone)));
}

TEST_F(ServedScaling, DropsAnApprovedFallOnceMoreIsNeeded) {
  start(ServiceMode::kWrite);
  web->load = 40;
  run_for(kHour);
  approve();
  web->load = 70;
  run_for(kMinute);
  EXPECT_THAT(web->writes, IsEmpty());
  EXPECT_EQ(plans().back().outcome, "the recommendation has moved on to 7");
}

TEST_F(ServedScaling, HoldsAnApprovedFallWhileTheLoadIsUnknown) {
  start(ServiceMode::kWrite);
  web->load = 40;
  run_for(kHour);
  approve();
  web->load.reset();
  run_for(kHour);
  EXPECT_THAT(web->writes, IsEmpty());
  EXPECT_EQ(plan().state, State::kFailed);
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::subject, "web")));
}

TEST_F(ServedScaling, KeepsAProposalThroughSmallChangesAndDoesNotRepeatADismissedOne) {
  start(ServiceMode::kWrite);
  for (const double load : {160, 190, 140, 160}) {
    web->load = load;
    run_for(20 * kMinute);
  }
  dismiss();
  run_for(kHour);
  EXPECT_THAT(plans(), SizeIs(1));
}

TEST_F(ServedScaling, PublishesOnlyAnApprovedCountUntilItIsReached) {
  start(ServiceMode::kPublish);
  run_for(kHour);
  EXPECT_EQ(published(), "nothing");
  approve();
  web->load = 190;
  run_for(2 * kMinute);
  web->replicas = 13;
  run_for(2 * kMinute);
  EXPECT_EQ(published(), "16");
  web->replicas = 16;
  run_for(2 * kMinute);
  EXPECT_EQ(published(), "nothing");
  EXPECT_EQ(plans().back().state, State::kDone);
}

TEST_F(ServedScaling, PublishesThePresentCountInAPause) {
  settings.autonomy.fill(Autonomy::kAuto);
  start(ServiceMode::kPublish);
  run_for(kHour);
  EXPECT_EQ(published(), "16");
  pause = "it is paused";
  web->load = 20;
  run_for(kHour);
  EXPECT_EQ(published(), "10");
}

TEST_F(ServedScaling, WritesNothingInAPauseAndGoesOnFromACountSetMeanwhile) {
  settings.autonomy.fill(Autonomy::kAuto);
  start(ServiceMode::kWrite);
  run_for(kHour);
  pause = "it is paused";
  web->load = 50;
  web->replicas = 12;
  run_for(kHour);
  EXPECT_THAT(web->writes, ElementsAre(16));
  pause.clear();
  run_for(kHour);
  EXPECT_THAT(web->writes, ElementsAre(16, 5));
  EXPECT_THAT(plans(), IsEmpty());
}

TEST_F(ServedScaling, KeepsOneDayOfHistoryAcrossARestart) {
  start(ServiceMode::kRecommend);
  run_for(20 * kHour);
  start(ServiceMode::kRecommend);
  run_for(6 * kHour);
  const std::string history = notice(kServicesScope, history_notice("web"));
  EXPECT_EQ(std::ranges::count(history, '['), 1 + 288);
  EXPECT_THAT(history,
              testing::StartsWith("[[" + std::to_string((now - kDay) / kSecond) + ",160,null,10,16]"));
  EXPECT_THAT(plans(), IsEmpty());
}

}  // namespace
}  // namespace berth::serve
