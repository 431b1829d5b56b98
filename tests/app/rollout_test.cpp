// Runs the real rollout, scheduler and executor on the simulated cluster, while commands and gates fail,
// calls time out and the process is killed. A referee watches what is really happening to the hosts.
#include "control/upgrade/rollout.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "app/upgrade/planned_agenda.h"
#include "base/blocked.h"
#include "base/random.h"
#include "formats/values.h"
#include "simulate/simulated_cluster.h"
#include "store/upgrade_journal.h"
#include "support/sanitized.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth {
namespace {

using Kind = RolloutEnd::Kind;
using Outcome = VisitRecord::Outcome;
using testing::HasSubstr;

const int kStride = is_sanitized() ? 16 : 1;

constexpr Millis kMidnight = 20'000 * kDay;
constexpr Millis kWindow = 4 * kHour;
constexpr Millis kReboot = 2 * kMinute;

struct Killed {};

// How often each thing goes wrong.
struct Luck {
  double kill = 0;
  double timeout = 0;
  double bad_command = 0;
  double bad_boot = 0;
  double broken_move = 0;
};

// h0 and h1 hold storage. `pinned` is stopped for its host's visit and `cold` is moved cold. h4 sleeps.
Snapshot small_cluster() {
  Snapshot snapshot{.cluster = "lab", .created = kMidnight};
  for (HostSpec& host : like_hosts(5)) {
    host.boot_ms = kReboot;
    snapshot.hosts.add({.spec = host, .state = host.name == "h4" ? HostState::kOff : HostState::kOn});
  }
  const auto add = [&snapshot](const char* name, std::size_t host, bool migratable) {
    snapshot.vms.add(
        {.spec = {.name = name, .size = size_of(1, 4), .migratable = migratable}, .host = HostId(host)});
  };
  add("a", 0, true);
  add("b", 1, true);
  add("c", 2, true);
  add("pinned", 2, false);
  add("cold", 3, false);
  return snapshot;
}

// The hosts, their gate and Berth's journal, which are all that outlasts a kill.
class World : public Inventory, public HostCommands, public Gate, public CampaignJournal, public RunJournal {
 public:
  struct Machine {
    int boots = 0;
    Millis down_until = 0;
    Millis sick_until = 0;
    std::map<std::string, std::string> versions;
    std::map<std::string, std::string> staged;  // They take effect at the next boot.
    std::map<std::string, int> runs;            // By type. The reboot's is empty.
  };
  struct Job {
    HostJob request;
    Millis began = 0;
    Millis ends = 0;
    JobStatus end{.stage = JobStatus::Stage::kEnded};
    bool takes = true;
    bool needs_boot = true;
    bool over = false;
  };

  explicit World(std::uint64_t seed = 1, Luck given = {}, Snapshot start = small_cluster())
      : Gate("storage", 10 * kMinute),
        luck(given),
        random(seed, "rollout"),
        simulated(std::make_shared<SimulatedCluster>(std::move(start))) {
    // Windows that come once are far quicker to list than years of nights.
    for (Millis night = kMidnight; night < kMidnight + 20 * kDay; night += kDay) {
      const std::string date = iso_time_text(night).substr(0, 10);
      config.windows.windows.emplace_back(std::string(date).append(" 00:00..").append(date).append(" 04:00"));
    }
    config.windows.zone = "UTC";
    config.blackouts.zone = "UTC";
    config.pending = dir.write("pending.csv", "host,type,version,priority\n*,bios,2,0\n*,nic,7,1\n");
    config.worst_case_ms = 10 * kMinute;
    config.settings = {.max_down = 2, .spare_hosts = 0, .soak_ms = 10 * kMinute};
    config.maintenance = {{"pinned", VmMaintenance::kStopAndStart}, {"cold", VmMaintenance::kColdMigrate}};
    rollout.shell = {.reboot = "reboot", .types = {{"bios", {}}, {"nic", {}}}};
    rollout.settings = {.poll_ms = kMinute, .moves = {.spare_hosts = 0}, .own_boot_id = "elsewhere"};
    rollout.gates = {{simulated, this}};
  }

  Millis now() const { return simulated->now(); }

  // One process, to its end or for as long as `go_on` holds. It sleeps through rests.
  RolloutEnd run(const std::function<bool(Rollout&)>& go_on = {}, const std::string& host_to_clear = "") {
    rollout.settings.max_down = config.settings.max_down;
    rollout.settings.soak_ms = config.settings.soak_ms;
    Cluster cluster = simulated->parts();
    cluster.inventory = {simulated, this};
    if (guests) cluster.guests = guests;
    if (!agenda)
      agenda = std::make_unique<PlannedAgenda>(config, rollout, nullptr, [](const std::string&) {});
    const RolloutOptions options{
        .moves = {.clock = [this] { return now(); }}, .host_to_clear = host_to_clear, .since = now()};
    for (int rests = 0; rests < 100; ++rests) {
      Rollout process({cluster, *this, *this, rollout.gates, *agenda}, rollout.settings, options, saved);

      for (int ticks = 0; !process.end(); ++ticks) {
        if (ticks == 5000) throw std::logic_error("the rollout never ends");
        if (go_on && !go_on(process)) return {.kind = Kind::kStopped};
        process.tick();
        pass(30 * kSecond);
      }
      const RolloutEnd end = process.end().value_or(RolloutEnd());
      if (end.kind != Kind::kResting) return end;
      pass(std::max<Millis>(end.until - now(), 0));
    }
    throw std::logic_error("the rollout only rests");
  }

  // With an operator who starts Berth again, mends hosts and lifts halts.
  void run_to_the_end() {
    for (int process = 0; process < 400; ++process) {
      try {
        if (run().kind == Kind::kComplete) return;
        mend();
      } catch (const Killed&) {
        ++kills;
      } catch (const Blocked&) {  // A host is not ready to be cleared.
        pass(10 * kMinute);
      } catch (const RemoteError&) {
        pass(kMinute);
      }
      pass(static_cast<Millis>(random.below(random.chance(0.9) ? 120 : 20'000)) * kSecond);
    }
    FAIL() << "the campaign never ends";
  }

  void mend() {
    saved.state = {};
    for (const std::string& host : progress_of(saved.visits).in_repair) {
      machines[host].down_until = machines[host].sick_until = 0;
      run({}, host);
    }
  }

  void expect_all_done() {
    const Snapshot end = snapshot_now();
    for (const SnapshotHost& host : end.hosts) {
      const std::string& name = host.spec.name;
      EXPECT_EQ(machines[name].versions, (std::map<std::string, std::string>{{"bios", "2"}, {"nic", "7"}}))
          << name;
      EXPECT_TRUE(host.state == HostState::kOn || (name == "h4" && host.state == HostState::kOff)) << name;
    }
    for (const SnapshotVm& vm : end.vms) EXPECT_TRUE(vm.spec.active()) << vm.spec.name;
    EXPECT_FALSE(held);
  }

  Snapshot snapshot_now() {
    std::vector<std::string> warnings;
    Snapshot seen = simulated->snapshot(Look::kQuick, warnings);
    for (SnapshotHost& host : seen.hosts) {
      if (now() < machines[host.spec.name].down_until) host.state = HostState::kFailed;
    }
    return seen;
  }
  HostState state_of(const std::string& host) { return snapshot_now().hosts[id_of(host)].state; }
  static HostId id_of(const std::string& host) { return HostId(std::stoul(host.substr(1))); }
  bool has_job() const {
    return !std::ranges::all_of(jobs, [](const auto& job) { return job.second.over; });
  }

  Snapshot snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) override {
    falter();
    if (!api_host.empty() && now() < machines[api_host].down_until + 3 * kMinute)
      throw RemoteError(RemoteError::Kind::kUnreachable, "the platform", "does not answer");
    return snapshot_now();
  }
  std::vector<Diagnosis> diagnose() override { return {}; }

  std::string boot_id(const std::string& host) override {
    return host + '/' + std::to_string(reach(host).boots);
  }
  std::string version(const std::string& host, const std::string& type,
                      const std::string& /*wanted*/) override {
    const Machine& machine = reach(host);
    return machine.versions.contains(type) ? machine.versions.at(type) : "old";
  }
  void prepare(const std::string& host, const std::string& /*type*/) override { reach(host); }

  void start(const HostJob& job) override {
    perhaps_die();
    if (random.chance(luck.timeout)) {
      late_requests_.emplace_back(job, now() + static_cast<Millis>(random.below(100)) * kSecond);
      throw RemoteError(RemoteError::Kind::kUnreachable, job.host, "timed out");
    }
    reach(job.host);
    EXPECT_LE((now() - kMidnight) % kDay, kWindow - (job.type.empty() ? 0 : config.worst_case_ms));
    receive(job);
    perhaps_die();
    falter();
  }

  JobStatus look(const HostJob& job) override {
    reach(job.host);
    const auto found = jobs.find(job.marker);
    if (found != jobs.end()) return found->second.over ? found->second.end : JobStatus();
    withdrawn_.insert(job.marker);
    return {.stage = JobStatus::Stage::kNeverStarted};
  }

  std::optional<std::string> objection(const std::string& host, Moment /*moment*/) override {
    falter();
    if (gate_is_blind) throw RemoteError(RemoteError::Kind::kBroken, "the gate", "cannot tell");
    return now() < machines[host].sick_until ? std::optional<std::string>("it is sick") : std::nullopt;
  }
  std::set<std::string> storage_hosts(const Snapshot& /*snapshot*/,
                                      std::vector<std::string>& /*warnings*/) override {
    return storage;
  }
  bool needs_hold(const std::string& host) override { return storage.contains(host) && !held; }
  void hold() override { set_held(true); }
  void release() override { set_held(false); }

  void save(const CampaignState& state, const VisitRecord* visit) override {
    if (lease_is_lost) throw Blocked("another process has taken over");
    perhaps_die();
    saved.state = state;
    if (visit != nullptr && visit->number > std::ssize(saved.visits)) {
      const CampaignProgress progress = progress_of(saved.visits);
      EXPECT_LT(progress.in_repair.size() + progress.busy_until.size(), config.settings.max_down);
      EXPECT_EQ(state.halted, "");
      saved.visits.push_back(*visit);
    }
    if (visit != nullptr) saved.visits[visit->number - 1] = *visit;
    perhaps_die();
  }
  void mark_open(const std::string& /*host*/) override {
    perhaps_die();
    ++openings;
  }
  RunJournal& actions() override { return *this; }
  std::optional<RunRecord> unfinished_plan() override {
    return std::ranges::all_of(plan.actions, is_final, &ActionRecord::state) ? std::nullopt
                                                                             : std::optional(plan);
  }
  void add_plan(RunRecord& run) override {
    EXPECT_EQ(unfinished_plan(), std::nullopt);
    perhaps_die();
    run.number = plan.number + 1;
    plan = run;
  }
  void save(const RunRecord& run, std::size_t action) override {
    perhaps_die();
    plan.actions[action] = run.actions[action];
  }
  RefusedMoves refused(const Snapshot& /*snapshot*/) override { return {}; }
  void mark_closed(const std::string& /*host*/) override {}
  void mark_switched_off(const std::string& /*host*/, bool /*off*/) override {}

  void pass(Millis time) {
    simulated->advance(time);
    for (const auto& [job, due] : std::exchange(late_requests_, {})) {
      if (due > now()) {
        late_requests_.emplace_back(job, due);
      } else if (now() - due < kMinute) {
        receive(job);
      }
    }
    referee();
    for (auto& [marker, job] : jobs) {
      if (!job.over && job.ends <= now()) finish(job);
    }
    for (const VmId vm : simulated->fleet().vms()) {
      if (simulated->fleet().migrating(vm) && random.chance(luck.broken_move)) simulated->break_move(vm);
    }
  }

  Luck luck;
  Random random;
  TempDir dir;
  UpgradeConfig config;
  RolloutConfig rollout;
  std::unique_ptr<PlannedAgenda> agenda;
  std::shared_ptr<SimulatedCluster> simulated;
  std::shared_ptr<Guests> guests;  // In place of the simulated ones.
  std::string api_host;            // The platform is silent while it boots, and a while longer.
  std::map<std::string, Machine> machines;
  std::map<std::string, Job> jobs;
  std::set<std::string> storage{"h0", "h1"};
  std::function<void(Job&)> meddle;
  CampaignRecord saved;
  RunRecord plan;
  bool held = false;
  bool gate_is_blind = false;
  bool lease_is_lost = false;
  int chances_to_die = 0;
  int fatal_chance = -1;
  int kills = 0;
  int openings = 0;
  std::size_t most_at_once = 0;

 private:
  void perhaps_die() {
    if (chances_to_die++ == fatal_chance || random.chance(luck.kill)) throw Killed();
  }
  void falter() {
    if (random.chance(luck.timeout))
      throw RemoteError(RemoteError::Kind::kUnreachable, "a call", "timed out");
  }
  void set_held(bool value) {
    perhaps_die();
    falter();
    held = value;
    perhaps_die();
  }

  Machine& reach(const std::string& host) {
    falter();
    if (now() < machines[host].down_until || !is_up(simulated->fleet().state(id_of(host))))
      throw RemoteError(RemoteError::Kind::kUnreachable, host, "does not answer");
    return machines[host];
  }

  void receive(const HostJob& request) {
    if (withdrawn_.contains(request.marker)) return;
    ASSERT_FALSE(jobs.contains(request.marker)) << "a marker is used twice";
    const auto visit = std::ranges::find_if(saved.visits, [&](const VisitRecord& each) {
      return each.reboot_marker == request.marker ||
             std::ranges::count(each.steps, request.marker, &StepRecord::marker) > 0;
    });
    ASSERT_NE(visit, saved.visits.end()) << "a command began before its intent was journalled";
    for (const auto& [marker, job] : jobs) {
      if (job.request.host != request.host) continue;
      EXPECT_TRUE(job.over) << "two commands overlap on " << request.host;
      const bool went_well = job.takes && job.end.stage == JobStatus::Stage::kEnded && job.end.status == 0;
      const bool same_visit = marker.starts_with("visit-" + std::to_string(visit->number) + '-');
      if (job.request.type != request.type) continue;
      if (job.request.version != request.version) continue;
      EXPECT_FALSE(same_visit || (went_well && !request.type.empty()))
          << request.type << " runs twice on " << request.host;
    }
    EXPECT_TRUE(held || !storage.contains(request.host) || visit->in_repair);
    expect_soaked(request, *visit);

    ++machines[request.host].runs[request.type];
    Job job{.request = request, .began = now(), .ends = now() + (request.type.empty() ? 0 : 3 * kMinute)};
    if (!request.type.empty() && random.chance(luck.bad_command)) {
      const std::size_t how = random.below(4);
      job.end.status = how == 0 ? 1 : 0;
      if (how == 1) job.end.stage = JobStatus::Stage::kLost;
      job.takes = how == 3;
      if (how == 3) job.ends += kWindow;
    }
    if (meddle) meddle(job);
    jobs[request.marker] = job;
  }

  void expect_soaked(const HostJob& request, const VisitRecord& visit) const {
    const auto step = std::ranges::find(visit.steps, request.marker, &StepRecord::marker);
    if (step == visit.steps.end() || step->canary) return;
    const auto passed = [&](const VisitRecord& other) {
      return other.ended.value_or(kNever) + config.settings.soak_ms <= visit.began &&
             std::ranges::any_of(other.steps, [&](const StepRecord& each) {
               return each.canary && each.type == request.type && each.state == StepRecord::State::kDone;
             });
    };
    EXPECT_TRUE(std::ranges::any_of(saved.visits, passed)) << request.host << " did not wait for a canary";
  }

  void finish(Job& job) {
    job.over = true;
    job.end.duration_ms = job.ends - job.began;
    Machine& machine = machines[job.request.host];
    if (!job.request.type.empty()) {
      if (job.takes)
        (job.needs_boot ? machine.staged : machine.versions)[job.request.type] = job.request.version;
      return;
    }
    if (job.end.status != 0) return;
    ++machine.boots;
    machine.versions.merge(std::exchange(machine.staged, {}));
    machine.down_until = now() + (random.chance(luck.bad_boot) ? kHour : kReboot);
    if (random.chance(luck.bad_boot)) machine.sick_until = now() + kHour;
  }

  void referee() {
    std::set<std::string> under_upgrade;
    for (const auto& [marker, job] : jobs) {
      if (!job.over || now() < machines[job.request.host].down_until) under_upgrade.insert(job.request.host);
    }
    const Fleet& fleet = simulated->fleet();
    for (const std::string& host : under_upgrade) {
      EXPECT_EQ(fleet.state(id_of(host)), HostState::kMaintenance) << host;
      for (const VmId vm : fleet.vms()) {
        const bool there = fleet.host_of(vm) == id_of(host) || fleet.target_of(vm) == id_of(host);
        EXPECT_FALSE(there && fleet.spec(vm).active()) << fleet.spec(vm).name << " is on " << host;
      }
    }
    EXPECT_LE(under_upgrade.size(), config.settings.max_down);
    EXPECT_FALSE(under_upgrade.contains("h0") && under_upgrade.contains("h1") && !storage.empty());
    most_at_once = std::max(most_at_once, under_upgrade.size());
  }

  std::set<std::string> withdrawn_;
  std::vector<std::pair<HostJob, Millis>> late_requests_;
};

TEST(Rollout, UpgradesEveryHostOnceAndPutsEverythingBack) {
  World world;
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  world.expect_all_done();
  for (const auto& [host, machine] : world.machines)
    EXPECT_EQ(machine.runs, (std::map<std::string, int>{{"", 1}, {"bios", 1}, {"nic", 1}})) << host;
  EXPECT_EQ(world.most_at_once, 2);
  EXPECT_EQ(world.state_of("h4"), HostState::kOff);
  EXPECT_EQ(world.snapshot_now().vms[VmId(3)].host, HostId(2));
}

TEST(Rollout, SurvivesAKillAtEveryStep) {
  World whole;
  whole.run();
  ASSERT_GT(whole.chances_to_die, 200);
  for (int chance = 0; chance < whole.chances_to_die; chance += kStride) {
    World world;
    world.fatal_chance = chance;
    EXPECT_THROW(world.run(), Killed);
    world.pass(kMinute);
    EXPECT_EQ(world.run().kind, Kind::kComplete);
    world.expect_all_done();
    ASSERT_FALSE(HasFailure()) << "killed at step " << chance;
  }
}

TEST(Rollout, NoCommandRunsTwiceAndNoCapIsPassedWhateverGoesWrong) {
  int kills = 0;
  std::map<Outcome, int> outcomes;
  for (std::uint64_t seed = 0; seed < 160; seed += kStride) {
    World world(seed,
                {.kill = 0.01, .timeout = 0.04, .bad_command = 0.08, .bad_boot = 0.06, .broken_move = 0.3});
    world.config.settings.max_down = 1 + seed % 3;
    world.run_to_the_end();
    world.expect_all_done();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
    kills += world.kills;
    for (const VisitRecord& visit : world.saved.visits) ++outcomes[visit.outcome];
  }
  EXPECT_GT(kills, 160 / kStride);
  EXPECT_GT(outcomes[Outcome::kFailed], 80 / kStride);
  EXPECT_GT(outcomes[Outcome::kCancelled], 0);
}

TEST(Rollout, AFailedCanaryHaltsTheCampaign) {
  World world;
  world.meddle = [](World::Job& job) { job.takes = job.request.type != "bios"; };
  const RolloutEnd end = world.run();
  EXPECT_EQ(end.kind, Kind::kStopped);
  EXPECT_THAT(end.reason, testing::AllOf(HasSubstr("the canary"), HasSubstr("the version reads \"old\"")));
  ASSERT_EQ(world.saved.visits.size(), 1);
  EXPECT_EQ(world.state_of(world.saved.visits[0].host), HostState::kMaintenance);
  EXPECT_EQ(world.run().kind, Kind::kStopped);
  EXPECT_EQ(world.saved.visits.size(), 1);
}

TEST(Rollout, ACanaryThatSickensDuringItsSoakIsClosedAndHaltsTheCampaign) {
  World world;
  world.run([&world](Rollout&) { return world.saved.visits.empty() || !world.saved.visits[0].ended; });
  const std::string canary = world.saved.visits[0].host;
  world.machines[canary].sick_until = kNever;
  EXPECT_THAT(world.run().reason, HasSubstr("objects after the soak"));
  EXPECT_EQ(world.saved.visits.size(), 1);
  EXPECT_EQ(world.state_of(canary), HostState::kMaintenance);
}

TEST(Rollout, HostsInRepairUseUpTheCapAndThenTheFailureBudget) {
  for (const std::size_t cap : {1, 3}) {
    World world;
    world.config.settings.max_down = cap;
    world.meddle = [&world](World::Job& job) { job.end.status = world.saved.visits.size() > 1 ? 100 : 0; };
    const RolloutEnd end = world.run();
    EXPECT_EQ(end.kind, cap == 1 ? Kind::kBlocked : Kind::kStopped);
    EXPECT_EQ(world.saved.state.halted.empty(), cap == 1);
    EXPECT_FALSE(world.held);
    world.meddle = {};
    world.run_to_the_end();
    world.expect_all_done();
  }
}

TEST(Rollout, ACommandThatOverrunsIsLeftToRunAndItsDurationIsKept) {
  World world;
  world.meddle = [](World::Job& job) { job.ends = job.began + 5 * kHour; };
  EXPECT_THAT(world.run().reason, HasSubstr("had not ended when the window closed"));
  const std::string host = world.saved.visits[0].host;
  EXPECT_TRUE(world.has_job());
  EXPECT_THROW(world.run({}, host), Blocked);
  world.pass(2 * kHour);
  world.meddle = {};
  world.run_to_the_end();
  EXPECT_EQ(world.saved.visits[0].steps[0].duration_ms, 5 * kHour);
  EXPECT_EQ(world.machines[host].runs["nic"], 1);
  world.expect_all_done();
}

TEST(Rollout, AfterASlowCommandTheNextWaitsForAnotherWindow) {
  World world;
  world.meddle = [&world](World::Job& job) {
    job.ends = world.jobs.empty() ? kMidnight + kWindow - 12 * kMinute : job.ends;
  };
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  const VisitRecord& first = world.saved.visits[0];
  EXPECT_EQ(first.outcome, Outcome::kUpgraded);
  EXPECT_EQ(first.steps.at(1).state, StepRecord::State::kCancelled);
  EXPECT_THAT(first.detail, HasSubstr("bios 2 may need"));
  world.expect_all_done();
}

TEST(Rollout, AnUnknownHealthStateStopsTheRun) {
  for (const bool after_the_reboot : {false, true}) {
    World world;
    world.gate_is_blind = !after_the_reboot;
    world.meddle = [&world](World::Job& job) { world.gate_is_blind = job.request.type.empty(); };
    EXPECT_EQ(world.run().kind, Kind::kRemote);
    EXPECT_THAT(world.saved.state.halted, HasSubstr("cannot tell whether"));
    ASSERT_EQ(world.saved.visits.size(), 1);
    EXPECT_EQ(world.saved.visits[0].in_repair, after_the_reboot);
    EXPECT_EQ(world.jobs.empty(), !after_the_reboot);
  }
}

TEST(Rollout, AHostThatAGateKeepsUpIsPassedOverAndTriedInLaterWindows) {
  World world;
  world.machines["h1"].sick_until = kNever;
  const RolloutEnd end = world.run();
  EXPECT_EQ(end.kind, Kind::kBlocked);
  EXPECT_THAT(end.blockers, testing::Contains("h1: its visit was cancelled 3 times"));
  EXPECT_GT(world.now(), kMidnight + 2 * kDay);
  EXPECT_EQ(progress_of(world.saved.visits).done.size(), 8);
  EXPECT_EQ(world.state_of("h1"), HostState::kOn);
}

TEST(Rollout, AnInterruptSeesTheRunningCommandThroughAndStartsNoOther) {
  World world;
  const RolloutEnd end = world.run([&world](Rollout& rollout) {
    if (world.has_job()) rollout.stop("interrupted");
    return true;
  });
  EXPECT_EQ(end.reason, "interrupted");
  ASSERT_EQ(world.saved.visits.size(), 1);
  EXPECT_EQ(world.saved.visits[0].outcome, Outcome::kUpgraded);
  EXPECT_EQ(world.machines[world.saved.visits[0].host].runs,
            (std::map<std::string, int>{{"", 1}, {"nic", 1}}));
}

TEST(Rollout, TheHostThatBerthRunsOnIsFoundByItsBootIdAndNeverRebooted) {
  for (const bool can_hand_over : {false, true}) {
    World world;
    world.rollout.settings.own_boot_id = "h1/0";
    world.config.settings.can_hand_over = can_hand_over;
    const RolloutEnd end = world.run();
    EXPECT_EQ(end.kind, can_hand_over ? Kind::kHandOver : Kind::kBlocked);
    EXPECT_EQ(end.host, can_hand_over ? "h1" : "");
    EXPECT_TRUE(world.machines["h1"].runs.empty());
    EXPECT_EQ(progress_of(world.saved.visits).done.size(), 8);
  }
}

TEST(Rollout, TheVmThatBerthRunsInIsNeverStopped) {
  World world;
  world.rollout.settings.own_names = {"pinned"};
  EXPECT_THAT(world.run().blockers, testing::Contains(HasSubstr("Berth runs on h2")));
  EXPECT_TRUE(world.machines["h2"].runs.empty());
}

TEST(Rollout, AGuestThatWillNotShutDownKeepsItsHostFromBeingUpgraded) {
  World world;
  world.simulated->ignore_shutdowns(VmId(3));
  EXPECT_EQ(world.run().kind, Kind::kBlocked);
  EXPECT_THAT(world.saved.visits.back().detail, HasSubstr("pinned did not shut down"));
  EXPECT_TRUE(world.machines["h2"].runs.empty());
  EXPECT_EQ(world.state_of("h2"), HostState::kOn);
}

TEST(Rollout, AVersionThatIsAlreadyThereCostsNoDrain) {
  World world;
  for (const char* host : {"h0", "h1", "h2", "h3", "h4"})
    world.machines[host].versions = {{"bios", "2"}, {"nic", "7"}};
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  EXPECT_TRUE(world.jobs.empty());
  EXPECT_EQ(world.snapshot_now().vms[VmId(0)].host, HostId(0));
}

TEST(Rollout, AnUpgradeThatAnotherSubsumesIsNeverRun) {
  World world;
  world.dir.write("pending.csv", "host,type,version,subsumes\nh0,bios,2,nic\nh0,nic,7,\n");
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  EXPECT_EQ(world.machines["h0"].runs, (std::map<std::string, int>{{"", 1}, {"bios", 1}}));
}

TEST(Rollout, VersionsOfOneTypeAreEachReadBackAndNoneIsADowngrade) {
  World world;
  world.config.settings.soak_ms = 0;
  world.dir.write("pending.csv",
                  "host,type,version,reboot\nh0,nic,6,no\nh0,nic,7,no\nh1,nic,6,no\nh1,nic,7,no\n");
  world.machines["h1"].versions = {{"nic", "7"}};
  world.meddle = [&world](World::Job& job) {
    job.needs_boot = false;
    EXPECT_EQ(world.machines[job.request.host].versions.contains("nic"), job.request.version == "7");
  };
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  EXPECT_EQ(world.machines["h0"].runs, (std::map<std::string, int>{{"nic", 2}}));
  EXPECT_TRUE(world.machines["h1"].runs.empty());
}

TEST(Rollout, AStaleListDowngradesNoHostUnlessThatIsAllowed) {
  for (const bool allowed : {false, true}) {
    World world;
    if (allowed) world.rollout.settings.may_downgrade = true;
    world.dir.write("pending.csv", "host,type,version\nh0,bios,2.9\n");
    world.machines["h0"].versions = {{"bios", "2.10"}};
    world.meddle = [](World::Job& job) { job.needs_boot = false; };
    EXPECT_EQ(world.run().kind, Kind::kComplete);
    EXPECT_EQ(world.machines["h0"].versions["bios"], allowed ? "2.9" : "2.10");
    EXPECT_EQ(world.plan.actions.empty(), !allowed);
  }
}

TEST(Rollout, AHostThatIsUpgradedByHandDuringItsVisitIsNotDowngraded) {
  World world;
  world.dir.write("pending.csv", "host,type,version\nh0,bios,2.9\n");
  world.run([&world](Rollout&) { return world.plan.actions.empty(); });
  world.machines["h0"].versions = {{"bios", "2.10"}};
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  EXPECT_TRUE(world.jobs.empty());
  EXPECT_EQ(world.state_of("h0"), HostState::kOn);
}

TEST(Rollout, NoUpgradeFollowsAPrerequisiteThatDidNotTake) {
  World world;
  world.dir.write("pending.csv", "host,type,version,reboot,prerequisites\nh0,nic,7,no,\nh0,bios,2,yes,nic\n");
  EXPECT_THAT(world.run().reason, HasSubstr("nic 7 ended well, but the version reads"));
  EXPECT_EQ(world.machines["h0"].runs, (std::map<std::string, int>{{"nic", 1}}));
}

TEST(Rollout, ACanaryThatRebootsDuringItsSoakFails) {
  World world;
  world.run([&world](Rollout&) { return world.saved.visits.empty() || !world.saved.visits[0].ended; });
  ++world.machines[world.saved.visits[0].host].boots;
  EXPECT_THAT(world.run().reason, HasSubstr("rebooted during its soak"));
}

TEST(Rollout, ItOutlastsTheRebootOfTheHostThatServesThePlatform) {
  for (const std::size_t cap : {1, 2}) {
    World world;
    world.config.settings.max_down = cap;
    world.api_host = "h1";
    EXPECT_EQ(world.run().kind, Kind::kComplete);
    world.expect_all_done();
  }
}

TEST(Rollout, AHostIsNotRebootedOnceAnothersFailureHasPutTheQuorumAtStake) {
  World world;
  world.config.voters = {{"h0", "h2", "h3"}};
  world.dir.write("pending.csv", "host,type,version\nh0,nic,7\n");
  world.run([&world](Rollout&) { return !world.has_job(); });
  world.simulated->fail_host(HostId(3));
  world.run([&world](Rollout&) { return world.now() < kMidnight + kHour; });
  EXPECT_EQ(world.saved.visits.at(0).stage, VisitRecord::Stage::kRebooting);
  EXPECT_EQ(world.machines["h0"].boots, 0);
}

TEST(Rollout, ASleepingHostThatWasClosedStaysClosed) {
  World world;
  world.dir.write("pending.csv", "host,type,version\nh4,nic,7\n");
  const RolloutEnd end = world.run([&world](Rollout&) {
    if (world.state_of("h4") == HostState::kOn) world.simulated->close("h4");  // It wakes up closed.
    return true;
  });
  EXPECT_EQ(end.kind, Kind::kComplete);
  EXPECT_EQ(world.state_of("h4"), HostState::kMaintenance);
  EXPECT_EQ(world.openings, 0);
}

// Turns one kind of request about a cold move down. With no error, the VM just never starts.
class FussyGuests : public Guests {
 public:
  FussyGuests(Guests& real, std::string request, std::optional<RemoteError::Kind> error)
      : real_(real), request_(std::move(request)), error_(error) {}

  void check(const std::string& vm, const std::string& from, const std::string& to) override {
    if (allows("check")) real_.check(vm, from, to);
  }
  void stop(const std::string& vm, const std::string& host) override {
    ++stops;
    real_.stop(vm, host);
  }
  void start(const std::string& vm, const std::string& host) override {
    if (host == "h3" || allows("start")) real_.start(vm, host);
  }
  bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) override {
    return allows("move") && real_.move_stopped(vm, from, to);
  }

  int stops = 0;

 private:
  bool allows(const std::string& request) const {
    if (request == request_ && error_) throw RemoteError(*error_, "the platform", "will not " + request);
    return request != request_;
  }

  Guests& real_;
  std::string request_;
  std::optional<RemoteError::Kind> error_;
};

TEST(Rollout, AVmThatCannotMoveColdEndsUpRunningWhereItWas) {
  using Error = RemoteError::Kind;
  const std::vector<std::pair<std::string, std::optional<Error>>> cases{
      {"check", Error::kRefused}, {"check", Error::kDenied},  {"move", Error::kRefused},
      {"move", Error::kDenied},   {"start", Error::kRefused}, {"start", std::nullopt}};
  for (const auto& [request, error] : cases) {
    SCOPED_TRACE(request);
    World world;
    world.dir.write("pending.csv", "host,type,version\nh3,nic,7\n");
    const auto guests = std::make_shared<FussyGuests>(*world.simulated, request, error);
    world.guests = guests;
    EXPECT_EQ(world.run().kind, Kind::kBlocked);
    EXPECT_THAT(world.saved.visits.back().detail, HasSubstr(error ? "will not " + request : "did not"));
    EXPECT_EQ(guests->stops == 0, request == "check");
    const SnapshotVm cold = world.snapshot_now().vms[VmId(4)];
    EXPECT_TRUE(cold.spec.active() && cold.host == HostId(3));
    EXPECT_EQ(world.state_of("h3"), HostState::kOn);
    EXPECT_TRUE(world.jobs.empty());
  }
}

TEST(Rollout, AProcessThatHasLostTheLeaseDoesNotAskAGuestAgainToShutDown) {
  World world;
  world.dir.write("pending.csv", "host,type,version\nh2,nic,7\n");
  world.simulated->ignore_shutdowns(VmId(3));
  const auto guests = std::make_shared<FussyGuests>(*world.simulated, "", std::nullopt);
  world.guests = guests;
  const auto lose_lease = [&](Rollout&) {
    world.lease_is_lost = guests->stops > 0;
    return true;
  };
  EXPECT_THROW(world.run(lose_lease), Blocked);
  EXPECT_EQ(guests->stops, 1);
}

TEST(Rollout, AProcessThatHasLostTheLeaseReleasesNoGateAndOpensNoHost) {
  for (const bool holds : {false, true}) {
    World world;
    world.simulated->close("h0");
    world.held = holds;
    world.saved.visits = {{.number = 1, .host = "h0", .stage = VisitRecord::Stage::kRestoring}};
    if (holds) world.saved.visits[0].holds = {"storage"};
    world.lease_is_lost = true;
    EXPECT_THROW(world.run(), Blocked);
    EXPECT_EQ(world.held, holds);
    EXPECT_EQ(world.state_of("h0"), HostState::kMaintenance);
  }
}

// Says that the VM `a` is about to end, which it never does.
class WrongForecast : public PlannedAgenda {
 public:
  using PlannedAgenda::PlannedAgenda;

  Agenda plan(const Snapshot& snapshot, const CampaignProgress& progress,
              const std::set<std::string>& set_aside, Millis now, Reach reach) override {
    Agenda agenda = PlannedAgenda::plan(snapshot, progress, set_aside, now, reach);
    for (NextVisit& next : agenda.due) {
      next.drain.resize(1);
      next.awaited = {"a"};
    }
    return agenda;
  }
};

TEST(Rollout, AVmThatDoesNotEndAsExpectedIsMovedAfterAll) {
  World world;
  world.dir.write("pending.csv", "host,type,version\nh0,nic,7\n");
  world.agenda =
      std::make_unique<WrongForecast>(world.config, world.rollout, nullptr, [](const std::string&) {});
  EXPECT_EQ(world.run().kind, Kind::kComplete);
  const Millis waited = world.plan.applied - kMidnight;
  EXPECT_EQ(world.plan.actions.at(0).action.vm, "a");
  EXPECT_GE(waited, world.rollout.settings.exit_wait_ms);
  EXPECT_LT(waited, world.rollout.settings.exit_wait_ms + 5 * kMinute);
}

TEST(UpgradeJournal, KeepsProgressAndDurations) {
  World world;
  world.meddle = [](World::Job& job) { job.end.status = job.request.host == "h2" ? 1 : 0; };
  world.run();
  Database records(test_place(world.dir));
  Lease lease(records, "lab");
  for (const VisitRecord& visit : world.saved.visits) UpgradeJournal(lease).save(world.saved.state, &visit);

  const CampaignProgress progress = read_progress(records, "lab");
  EXPECT_EQ(progress.done, progress_of(world.saved.visits).done);
  EXPECT_EQ(progress.canaries, progress_of(world.saved.visits).canaries);
  EXPECT_THAT(progress.in_repair, testing::ElementsAre("h2"));
  const std::vector<RecordedDuration> durations = recorded_durations(records, "lab");
  ASSERT_EQ(durations.size(), 8);
  EXPECT_EQ(durations[0].duration_ms, 3 * kMinute);
  EXPECT_THAT(durations[0].features, testing::Contains(testing::Pair("version", "7")));
  EXPECT_TRUE(read_campaign(records, "other").visits.empty());

  // What is read back is enough to mend the host and start its VM.
  world.saved = read_campaign(records, "lab");
  world.meddle = {};
  world.run_to_the_end();
  world.expect_all_done();
}

}  // namespace
}  // namespace berth
