#include "app/guard.h"

#include <gmock/gmock.h>

#include "store/action_log.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = RemoteError::Kind;

struct Crash {};

// Three hosts and one VM, which a silent host takes out of sight.
class OneVmCluster final : public Inventory, public Recovery, public Power {
 public:
  GuardSettings opted{.checkpoint = {"db"}, .restart = {"db"}, .roll_back = {"db"}};
  Census::Copies copies{.active = {"h0"}};
  std::set<std::string> silent;
  std::map<std::string, bool> powered;
  std::set<std::string> refusing;
  std::function<void()> after_start = [] {};
  std::vector<std::string> starts;
  std::set<std::string> checkpoints;
  Millis now = kDay;

  void cut_power(const std::string& host) {
    silent.insert(host);
    powered[host] = false;
    if (copies.active.erase(host) > 0) copies.stopped.insert(host);
  }

  Snapshot snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) override {
    const Census::Copies seen = census({}).vms["uuid"];
    Snapshot whole;
    for (HostSpec spec : like_hosts(3)) {
      spec.mtbf_ms = 20 * kHour;
      const HostId host = whole.hosts.add(
          {.spec = spec, .state = silent.contains(spec.name) ? HostState::kFailed : HostState::kOn});
      if (!whole.vms.empty() || !(seen.active.empty() ? seen.stopped : seen.active).contains(spec.name))
        continue;
      const VmState state = seen.active.empty() ? VmState::kStopped : VmState::kRunning;
      whole.vms.add({.spec = {.name = "db", .size = size_of(2, 8), .state = state}, .host = host});
    }
    return whole;
  }
  std::vector<Diagnosis> diagnose() override { return {}; }

  const GuardSettings& settings() const override { return opted; }
  Census census(const std::set<std::string>& /*off*/) override {
    Census::Copies seen = copies;
    for (const std::string& host : silent) {
      seen.active.erase(host);
      seen.stopped.erase(host);
    }
    return {.vms = {{"uuid", seen}}, .silent = silent};
  }
  KeptVm describe(const std::string& /*vm*/, const std::string& /*host*/) override {
    return {"uuid", "<domain/>"};
  }
  Checkpoint prepare_checkpoint(const KeptVm& /*vm*/, const std::string& /*host*/,
                                const std::string& name) override {
    return {name, "<snapshot/>"};
  }
  void take_checkpoint(const KeptVm& /*vm*/, const std::string& /*host*/,
                       const Checkpoint& checkpoint) override {
    checkpoints.insert(checkpoint.name);
    now += 10 * kSecond;
  }
  void drop_checkpoint(const KeptVm& /*vm*/, const std::string& /*host*/,
                       const Checkpoint& checkpoint) override {
    checkpoints.erase(checkpoint.name);
  }
  void start(const KeptVm& /*vm*/, const std::string& host, const std::optional<Checkpoint>& from) override {
    if (refusing.contains(host)) throw RemoteError(Kind::kRefused, host, "no");
    starts.push_back(host + (from ? " rolled back" : " afresh"));
    copies.stopped.erase(host);
    copies.active.insert(host);
    after_start();
  }
  void finish_start(const KeptVm& /*vm*/, const std::string& /*host*/) override {}
  void remove_copy(const KeptVm& /*vm*/, const std::string& host) override { copies.stopped.erase(host); }

  bool manages(const std::string& /*host*/) const override { return false; }
  void switch_on(const std::string& host) override { ADD_FAILURE() << "switched on " << host; }
  void switch_off(const std::string& host) override { ADD_FAILURE() << "switched off " << host; }
  std::optional<bool> is_on(const std::string& host) override {
    return powered.contains(host) ? std::optional(powered[host]) : std::nullopt;
  }
  Reading read(const std::string& /*host*/) override { return {}; }
};

class Guard : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_THAT(round().done, ElementsAre(HasSubstr("took a checkpoint of db in 10s")));
  }

  GuardReport round() {
    return guard_cluster(live, [this] { return fake->now; });
  }

  void crash_during_restart() {
    fake->cut_power("h0");
    fake->after_start = [] { throw Crash(); };
    EXPECT_THROW(round(), Crash);
    fake->after_start = [] {};
  }

  void journal_move_to(const std::string& host) {
    Lease lease(*live.records, live.name);
    RunRecord run{.actions = {{.action = {.vm = "db", .from = "h0", .host = host},
                               .state = ActionState::kSucceeded,
                               .changed = fake->now}}};
    ActionLog(lease).add(run);
  }

  TempDir folder;
  std::shared_ptr<OneVmCluster> fake = std::make_shared<OneVmCluster>();
  LiveCluster live{.name = "lab",
                   .records = std::make_shared<Database>(test_place(folder)),
                   .cluster = {.inventory = fake, .power = fake, .recovery = fake}};
};

TEST_F(Guard, CheckpointsComeAtYoungsIntervalAndOnlyTheNewestAreKept) {
  const std::string first = *fake->checkpoints.begin();
  for (int time = 0; time < 3; ++time) {
    fake->now += 19 * kMinute;  // The root of twice 10 s times 20 h is 20 minutes.
    EXPECT_THAT(round().done, IsEmpty());
    fake->now += kMinute;
    EXPECT_THAT(round().done, ElementsAre(HasSubstr("took a checkpoint")));
  }
  EXPECT_THAT(fake->checkpoints, testing::AllOf(testing::SizeIs(2), testing::Not(Contains(first))));
}

TEST_F(Guard, ItHoldsStillUntilEverySilentHostIsConfirmedOff) {
  fake->silent = {"h0"};
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("no BMC confirms")));
  fake->cut_power("h0");
  fake->silent.insert("h2");
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("h2 does not answer")));
  EXPECT_THAT(fake->starts, IsEmpty());
  fake->silent.erase("h2");
  round();
  round();
  EXPECT_THAT(fake->starts, ElementsAre("h1 rolled back"));
}

TEST_F(Guard, ItLeavesAloneAVmThatWasStoppedOrLongUnwatched) {
  fake->now += 2 * kHour;
  fake->cut_power("h0");
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("has not watched it")));
  fake->silent.clear();
  round();
  fake->cut_power("h0");
  EXPECT_THAT(round().problems, IsEmpty());
  EXPECT_THAT(fake->starts, IsEmpty());
}

TEST_F(Guard, ItWaitsForTheLease) {
  fake->cut_power("h0");
  const Lease held(*live.records, live.name);
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("has to wait")));
  EXPECT_THAT(fake->starts, IsEmpty());
}

TEST_F(Guard, ARefusalSendsItToTheNextHostAndTheOldDefinitionGoes) {
  fake->opted.roll_back.clear();
  fake->refusing = {"h1"};
  fake->cut_power("h0");
  round();
  fake->silent.clear();
  round();
  EXPECT_THAT(fake->starts, ElementsAre("h2 afresh"));
  EXPECT_THAT(fake->copies.stopped, IsEmpty());
  const std::vector<LoneAction> history = past_lone_actions(*live.records, "lab", {.subject = "db"});
  ASSERT_EQ(history.size(), 1);
  EXPECT_EQ(std::tie(history[0].from, history[0].host), std::tuple("h0", "h2"));
  EXPECT_THAT(history[0].reason, HasSubstr("h0 was off"));
}

TEST_F(Guard, AVmThatBerthMovedToAHostThatThenDiedIsRestartedOnceThatIsOff) {
  fake->now += 10 * kSecond;
  journal_move_to("h1");
  fake->copies.active = {"h1"};
  fake->silent = {"h1"};
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("h1 does not answer")));
  EXPECT_THAT(fake->starts, IsEmpty());
  fake->cut_power("h1");
  EXPECT_THAT(round().done, Contains(HasSubstr("as h1 was off")));
  fake->silent.clear();
  round();
  EXPECT_THAT(fake->starts, ElementsAre("h0 rolled back"));
  EXPECT_THAT(fake->copies.stopped, IsEmpty());
}

TEST_F(Guard, AVmThatVanishedByAnothersDoingIsReportedAndNotRestarted) {
  journal_move_to("h1");
  fake->now += 10 * kSecond;
  round();  // It has been seen on h0 since that move.
  fake->copies.active = {"h1"};
  fake->cut_power("h1");
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("so it is not restarted")));
  EXPECT_THAT(fake->starts, IsEmpty());
}

TEST_F(Guard, AfterACrashItFindsTheVmStarted) {
  crash_during_restart();
  EXPECT_THAT(round().done, ElementsAre(HasSubstr("restarted db on h1")));
  EXPECT_THAT(fake->starts, ElementsAre("h1 rolled back"));
}

TEST_F(Guard, AfterACrashItTriesNoOtherHostWhileTheFirstMightRunIt) {
  crash_during_restart();
  fake->silent.insert("h1");
  EXPECT_THAT(round().problems, ElementsAre(HasSubstr("h1 does not answer")));
  fake->cut_power("h1");
  round();
  EXPECT_THAT(fake->starts, ElementsAre("h1 rolled back", "h2 afresh"));
}

}  // namespace
}  // namespace berth
