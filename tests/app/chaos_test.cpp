// Runs the real executor through random plans on the simulator, while calls fail, migrations break or
// hang, hosts die, and the process itself is killed. A referee watches the simulator's true state.
#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "control/plan_run.h"
#include "decide/plan/draft.h"
#include "simulate/simulated_cluster.h"
#include "support/sanitized.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

const std::uint64_t kPlansPerBatch = is_sanitized() ? 100 : 2500;

struct Killed {};

Snapshot random_cluster(Random& random) {
  Snapshot snapshot{.created = kDay};
  for (HostSpec& host : like_hosts(4 + random.below(4))) {
    // Over such a link a migration takes days, and so hangs.
    host.link_gbps = random.chance(0.1) ? 0.001 : 5;
    host.boot_ms = kMinute;
    snapshot.hosts.add(
        {.spec = host,
         .state = snapshot.hosts.size() > 2 && random.chance(0.2) ? HostState::kOff : HostState::kOn});
  }
  Rule apart{.name = "apart"};
  for (const HostId host : snapshot.hosts.ids()) {
    for (std::size_t count = snapshot.hosts[host].state == HostState::kOn ? random.below(4) : 0; count > 0;
         --count) {
      const VmId vm =
          snapshot.vms.add({.spec = {.name = "v" + std::to_string(snapshot.vms.size()),
                                     .size = size_of(4, 4 * static_cast<double>(1 + random.below(5)))},
                            .host = host});
      if (count == 1 && host.index() < 2) apart.vms.push_back(vm);
    }
  }
  snapshot.rules.push_back(apart);
  return snapshot;
}

// A walk of valid steps, which has far more chains and second moves than a good plan does.
RunRecord random_plan(const Snapshot& snapshot, Random& random) {
  Fleet fleet(snapshot);
  const auto any_host = [&] { return HostId(random.below(fleet.host_count())); };
  std::vector<NamedAction> actions;
  {
    Draft draft(fleet, {.drain = random.chance(0.3) ? std::vector{any_host()} : std::vector<HostId>()});
    for (int tries = 0; tries < 14 && fleet.vm_count() > 0; ++tries) {
      const VmId vm = random.chance(0.8) ? VmId(random.below(fleet.vm_count())) : VmId();
      draft.try_step(
          {.vm = vm, .to = any_host(), .becomes = random.chance(0.5) ? HostState::kOn : HostState::kOff});
    }
    for (const Change& change : draft.changes()) {
      NamedAction action{.host = fleet.spec(change.to).name, .reason = "random", .estimate_ms = kMinute};
      if (change.vm) {
        action.vm = fleet.spec(change.vm).name;
        action.from = fleet.spec(change.from).name;
      } else if (change.becomes == HostState::kMaintenance) {
        action.type = ActionType::kClose;
      } else {
        action.type = change.becomes == HostState::kOn ? ActionType::kPowerOn : ActionType::kPowerOff;
      }
      actions.push_back(action);
    }
  }
  EXPECT_EQ(FreshView(snapshot).check_plan(actions, {}), std::nullopt);
  RunRecord run{.spare_hosts = 0};
  for (const NamedAction& action : actions) run.actions.push_back({.action = action});
  return run;
}

struct Tally {
  int kills = 0;
  int hosts_lost = 0;
  int aborts = 0;
  int retries = 0;
  int arrivals = 0;
};

// Stands between the executor and both the simulator and the journal.
class Chaos : public Inventory, public Migrations, public RunJournal {
 public:
  Chaos(std::uint64_t seed, Tally& tally)
      : random_(seed, "chaos"),
        tally_(tally),
        start_(random_cluster(random_)),
        simulated_(std::make_shared<SimulatedCluster>(start_)),
        saved_(random_plan(start_, random_)),
        begun_(saved_.actions.size()),
        arrived_(saved_.actions.size()) {
    settings_.limits = {.moves_per_host = 1 + random_.below(2),
                        .moves_per_cluster = 1 + random_.below(3),
                        .shutdowns_at_once = 1};
    settings_.migration_timeout_ms = 4 * kMinute;
    settings_.blackout_at = [](Millis time) {
      return time / (2 * kMinute) % 5 == 3 ? std::optional<std::string>("daily") : std::nullopt;
    };
  }

  void run_to_the_end() {
    for (int process = 0; !std::ranges::all_of(saved_.actions, is_final, &ActionRecord::state); ++process) {
      ASSERT_LT(process, 300) << "the plan never ends";
      try {
        run_one_process();
      } catch (const Killed&) {
        ++tally_.kills;
      }
      pass(static_cast<Millis>(1 + random_.below(90)) * kSecond);
    }
    for (std::size_t index = 0; index < saved_.actions.size(); ++index) judge(index);
    for (const VmId vm : simulated_->fleet().vms()) EXPECT_FALSE(simulated_->fleet().migrating(vm));
  }

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    falter();
    return simulated_->snapshot(look, warnings);
  }
  std::vector<Diagnosis> diagnose() override { return {}; }

  std::string start(const Move& move) override {
    falter();
    const auto record = std::ranges::find_if(saved_.actions, [&](const ActionRecord& each) {
      return each.state == ActionState::kRunning && each.action.vm == move.vm && each.action.host == move.to;
    });
    if (record == saved_.actions.end())
      throw std::logic_error("a move began before its intent was journalled");
    for (const std::size_t earlier : record->action.after)
      EXPECT_EQ(saved_.actions[earlier].state, ActionState::kSucceeded);
    EXPECT_EQ(settings_.blackout_at(simulated_->now()), std::nullopt);
    std::string handle;
    // The simulator refuses whatever breaks a rule or overfills a host.
    EXPECT_NO_THROW(handle = simulated_->start(move));
    ++begun_[record - saved_.actions.begin()];
    expect_within_limits();
    falter();
    return handle;
  }

  MoveStatus poll(const Move& move) override {
    falter();
    return simulated_->poll(move);
  }

  bool abort(const Move& move) override {
    falter();
    if (random_.chance(0.7)) return false;
    ++tally_.aborts;
    return simulated_->abort(move);
  }

  void save(const RunRecord& run, std::size_t action) override {
    perhaps_die();
    saved_.actions[action] = run.actions[action];
    perhaps_die();
  }
  void mark_closed(const std::string& /*host*/) override { perhaps_die(); }
  void mark_switched_off(const std::string& /*host*/, bool /*off*/) override { perhaps_die(); }

 private:
  void perhaps_die() {
    if (random_.chance(0.015)) throw Killed();
  }
  void falter() {
    perhaps_die();
    if (random_.chance(0.05)) throw RemoteError(RemoteError::Kind::kUnreachable, "the platform", "timed out");
  }

  void run_one_process() {
    Cluster cluster = simulated_->parts();
    cluster.inventory = {simulated_, this};
    cluster.migrations = {simulated_, this};
    PlanRun run(cluster, *this, settings_, saved_,
                {.clock = [this] { return simulated_->now(); }, .waits_out_blackouts = random_.chance(0.5)});
    while (!run.ended()) {
      run.tick();
      pass(15 * kSecond);
    }
  }

  void pass(Millis time) {
    const Fleet& fleet = simulated_->fleet();
    std::vector<VmId> moving;
    for (const VmId vm : fleet.vms()) {
      if (fleet.migrating(vm)) moving.push_back(vm);
    }
    simulated_->advance(time);
    for (const VmId vm : moving) {
      if (!fleet.migrating(vm)) {
        note_arrival(vm);
      } else if (random_.chance(0.03)) {
        simulated_->break_move(vm);
      }
    }
    if (!random_.chance(0.01)) return;
    simulated_->fail_host(HostId(random_.below(fleet.host_count())));
    ++tally_.hosts_lost;
  }

  void note_arrival(VmId vm) {
    for (std::size_t index = saved_.actions.size(); index-- > 0;) {
      if (begun_[index] == 0 || saved_.actions[index].action.vm != simulated_->fleet().spec(vm).name)
        continue;
      arrived_[index] = true;
      ++tally_.arrivals;
      return;
    }
  }

  void expect_within_limits() const {
    const Fleet& fleet = simulated_->fleet();
    IdVector<HostId, std::size_t> moves(fleet.host_count());
    std::size_t total = 0;
    for (const VmId vm : fleet.vms()) {
      if (!fleet.migrating(vm)) continue;
      ++total;
      ++moves[fleet.host_of(vm)];
      ++moves[fleet.target_of(vm)];
    }
    EXPECT_LE(total, settings_.limits.moves_per_cluster);
    EXPECT_LE(std::ranges::max(moves), settings_.limits.moves_per_host);
  }

  void judge(std::size_t index) {
    const ActionRecord& record = saved_.actions[index];
    tally_.retries += record.attempts > 1 ? 1 : 0;
    if (record.action.type != ActionType::kMigrate) return;
    EXPECT_LE(begun_[index], 1) << "repeated: " << record.action.deed();
    EXPECT_EQ(record.state == ActionState::kSucceeded, arrived_[index]) << "lost: " << record.action.deed();
    EXPECT_TRUE(record.state != ActionState::kSkipped || begun_[index] == 0) << record.action.deed();
  }

  Random random_;
  Tally& tally_;
  Snapshot start_;
  std::shared_ptr<SimulatedCluster> simulated_;
  ApplySettings settings_;
  RunRecord saved_;  // All that outlasts a kill.
  std::vector<int> begun_;
  std::vector<bool> arrived_;
};

class RandomPlans : public testing::TestWithParam<std::uint64_t> {};

TEST_P(RandomPlans, NoLimitIsBreachedAndNoActionIsLostOrRepeated) {
  Tally tally;
  for (std::uint64_t seed = GetParam() * kPlansPerBatch; seed < (GetParam() + 1) * kPlansPerBatch; ++seed) {
    Chaos(seed, tally).run_to_the_end();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  for (const int count : {tally.kills, tally.hosts_lost, tally.aborts, tally.retries, tally.arrivals})
    EXPECT_GT(count, kPlansPerBatch / 20);
}

INSTANTIATE_TEST_SUITE_P(Batch, RandomPlans, testing::Range<std::uint64_t>(0, 4));

}  // namespace
}  // namespace berth
