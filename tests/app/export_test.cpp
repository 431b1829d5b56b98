#include <fmt/core.h>
#include <gmock/gmock.h>

#include "app/compare_policies.h"
#include "app/export/export_history.h"
#include "base/random.h"
#include "formats/trace/trace_reader.h"
#include "formats/trace/trace_writer.h"
#include "store/recollection.h"
#include "store/retention.h"
#include "support/input_errors.h"
#include "support/watched_cluster.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class FakePlatform : public Inventory, public LoadHistory, public Lifetimes {
 public:
  explicit FakePlatform(const Snapshot& present) : present_(present) {}

  Snapshot snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) override {
    Snapshot seen = present_;
    if (!std::exchange(lists_nothing_once, false)) return seen;
    seen.vms.clear();
    seen.rules.clear();
    seen.created = present_.created.value_or(0) - kSecond;
    return seen;
  }
  std::vector<Diagnosis> diagnose() override { return {}; }
  Deletions deletions(Millis /*since*/) override { return deleted; }
  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& /*snapshot*/, Millis /*from*/,
                                                      Millis /*to*/, Millis /*step_ms*/) override {
    return samples;
  }

  bool lists_nothing_once = false;
  Deletions deleted{.complete_from = kNever};
  std::map<std::string, std::vector<LoadSample>> samples;

 private:
  const Snapshot& present_;
};

class Export : public WatchedCluster {
 protected:
  ExportedHistory export_at(Millis minutes, const ExportRequest& request = {}) {
    present.created = minute(minutes);
    std::vector<std::string> warnings;
    return export_history(cluster, records, request, warnings);
  }

  // As `berth simulate` finds it.
  Trace trace_at(Millis minutes, const ExportRequest& request = {}) {
    const ExportedHistory history = export_at(minutes, request);
    reason = history.reason;
    if (!history.trace) throw std::runtime_error(reason);
    write_trace(*history.trace, dir / "trace");
    std::vector<std::string> warnings;
    Trace trace = read_trace(dir / "trace", warnings);
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_EQ(std::pair(trace.begin, trace.finish), std::pair(history.trace->begin, minute(minutes)));
    return trace;
  }

  void sample(const std::string& id, Millis first, Millis last, Millis step, double cpus) {
    cluster.load_history = platform;
    for (Millis time = first; time <= last; time += step)
      platform->samples[id].push_back({minute(time), {.cpu = from_cpus(cpus), .memory = kGib}});
  }

  void journal_move(const std::string& id, std::string_view from, std::string_view to, Millis minutes,
                    std::string_view state = "succeeded") {
    records.run(
        "INSERT INTO actions (cluster, plan, action, type, vm, source, host, reason, estimate, waits_for, "
        "platform_chooses, "
        "state, detail, attempts, handle, changed, refused) VALUES ('lab', 1, ?, 'migrate', ?, ?, ?, '', 0, "
        "'', 0, ?, '', 1, '', ?, ?)",
        {++actions, id, from, to, state, minute(minutes), std::int64_t{state == "failed" ? 1 : 0}});
  }

  // Between two times, in minutes.
  void change_something(Random& random, Millis before, Millis now) {
    const std::string id = "v" + std::to_string(random.below(6));
    const HostId host(random.below(2));
    const std::size_t change = random.below(6);
    if (std::ranges::none_of(present.vms, [&id](const SnapshotVm& each) { return each.spec.name == id; })) {
      add(id, host.index()).created = minute(before + 1);
    } else if (change == 0) {
      if (random.chance(0.5))
        platform->deleted.vms.push_back({vm(id).spec, "", "h0", vm(id).created.value_or(0), minute(now - 1)});
      remove(id);
    } else if (change == 1) {
      vm(id).spec.state = vm(id).spec.active() ? VmState::kStopped : VmState::kRunning;
    } else if (change == 2) {
      vm(id).spec.size.cpus += kCpu / 10;
    } else if (change == 3) {
      present.hosts.back().state = random.chance(0.3) ? HostState::kFailed : HostState::kOn;
    } else {
      if (change == 4)
        journal_move(id, present.hosts[vm(id).host].spec.name, present.hosts[host].spec.name, now - 1);
      vm(id).host = host;
    }
    sample(id, now, now, 1, 1);
  }

  static std::string minutes_text(std::optional<Millis> time) {
    return time ? std::to_string((*time - kStart) / kMinute) : "-";
  }

  // "id start end: host from to, ...", in minutes.
  static std::vector<std::string> lives(const Trace& trace) {
    std::vector<std::string> rows;
    for (const TraceVm& vm : trace.vms)
      rows.push_back(fmt::format("{} {} {}", vm.spec.name, minutes_text(vm.start), minutes_text(vm.end)));
    for (const auto& [row, start, end, host] : trace.placements)
      rows[row] += fmt::format(", {} {} {}", trace.hosts[host].name, minutes_text(start), minutes_text(end));
    return rows;
  }

  std::shared_ptr<FakePlatform> platform = std::make_shared<FakePlatform>(present);
  Cluster cluster{.inventory = platform};
  std::string reason;
  std::int64_t actions = 0;
};

TEST_F(Export, StartsWherePruningEndedAndHasAllThatCameAfter) {
  add("db", 0);
  add("early", 0);
  add("late", 1);
  look_at(0);
  remove("early");
  vm("db").host = HostId(1);
  look_at(30);
  look_at(60);
  remove("late");
  look_at(90);
  const Trace whole = trace_at(120, {.from = minute(60)});
  prune_history(records, "lab", minute(60));
  EXPECT_EQ(read_sightings(records, "lab").vms.size(), 2);
  const Trace pruned = trace_at(120);
  EXPECT_EQ(pruned.begin, minute(60));
  EXPECT_FALSE(pruned.survivors_only);
  EXPECT_EQ(lives(pruned), lives(whole));
}

TEST_F(Export, StartsWithTheSightingsAndHasTheVmsThatAreGone) {
  add("db", 0).tenant = "shop";
  add("old", 1);
  look_at(0);
  add("ci", 1).created = minute(7);
  look_at(10);
  remove("ci");
  remove("old");
  vm("db").host = HostId(1);
  look_at(20);
  const Trace trace = trace_at(30);
  EXPECT_THAT(lives(trace),
              ElementsAre("ci 7 20, h1 7 20", "db - -, h0 0 20, h1 20 30", "old - 20, h1 0 20"));
  EXPECT_EQ(trace.vms[1].host, HostId(0));
  EXPECT_THAT(trace.traits.at(0).values, ElementsAre("shop"));
  EXPECT_FALSE(trace.survivors_only);
  EXPECT_THAT(reason, AllOf(HasSubstr("2024-10-04T00:00:00Z"), HasSubstr("snapshots")));
  EXPECT_THAT(trace.caveats, ElementsAre(HasSubstr("up to 10m apart"), HasSubstr("no load history")));
}

TEST_F(Export, StartsAfterALongGapEvenIfAskedForMore) {
  add("db", 0);
  for (const Millis time : {0, 60, 300, 330}) look_at(time);
  const ExportedHistory history = export_at(360, {.from = minute(0)});
  EXPECT_TRUE(history.cut_short);
  EXPECT_THAT(history.reason, HasSubstr("no snapshot was taken in the 4h before"));
  EXPECT_THAT(lives(trace_at(360)), ElementsAre("db - -, h0 300 360"));
  const Trace whole = trace_at(360, {.survivors = true});
  EXPECT_THAT(lives(whole), ElementsAre("db - -, h0 0 60, h0 300 360"));
  EXPECT_TRUE(whole.survivors_only);
}

TEST_F(Export, LoadAloneIsNoHistoryUnlessSurvivorsAreAskedFor) {
  add("db", 0);
  add("new", 1);
  sample("db", 30, 600, 30, 1);
  sample("new", 330, 600, 30, 2);
  const ExportedHistory refused = export_at(600);
  EXPECT_FALSE(refused.trace);
  EXPECT_THAT(refused.reason,
              AllOf(HasSubstr("berth snapshot"), HasSubstr("--survivors"), HasSubstr("past load")));

  const Trace trace = trace_at(600, {.survivors = true});
  EXPECT_TRUE(trace.survivors_only);
  EXPECT_THAT(lives(trace), ElementsAre("db - -, h0 600 600", "new 300 -, h1 600 600"));
  EXPECT_EQ(trace.begin, minute(0));
  EXPECT_EQ(trace.usage.times.size(), 20);
  EXPECT_THAT(trace.caveats,
              ElementsAre(HasSubstr("only the VMs that survived"), HasSubstr("means over 30m")));
}

TEST_F(Export, ThePlatformsDeletionsReachBeforeTheSightingsAndMakeTimesExact) {
  cluster.lifetimes = platform;
  const auto deleted = [](const char* id, const char* host, Millis from, Millis to) {
    return DeletedVm{.spec = {.name = id, .size = size_of(1, 1)},
                     .host = host,
                     .created = minute(from),
                     .deleted = minute(to)};
  };
  platform->deleted = {.vms = {deleted("early", "h1", -50, 20), deleted("lost", "gone", 30, 40),
                               deleted("purged", "h0", -50, -5), deleted("seen", "h0", 50, 104)},
                       .complete_from = minute(0)};
  add("db", 0).created = minute(10);
  add("seen", 0).created = minute(50);
  look_at(100);
  remove("seen");
  const Trace trace = trace_at(110);
  EXPECT_THAT(lives(trace), ElementsAre("db 10 -, h0 10 110", "early - 20, h1 20 20", "lost 30 40",
                                        "seen 50 104, h0 50 104"));
  EXPECT_THAT(reason, HasSubstr("the platform's record"));
  EXPECT_THAT(trace.caveats, Not(Contains(HasSubstr("apart"))));
}

TEST_F(Export, AVmCountsWhileItHoldsRoomAtOneSize) {
  add("a", 0);
  add("never", 0).spec.state = VmState::kStopped;
  add("nova", 1).spec.reserved = true;
  add("time", 1);
  present.rules = {{.name = "apart", .vms = {VmId(0), VmId(1), VmId(2)}}, {.name = "idle", .vms = {VmId(1)}}};
  look_at(0);
  vm("a").spec.state = vm("nova").spec.state = VmState::kStopped;
  look_at(10);
  vm("a").spec.state = VmState::kRunning;
  look_at(20);
  vm("a").spec.size = size_of(8, 8);
  look_at(30);
  sample("nova", 5, 10, 5, 2);
  const Trace trace = trace_at(40);
  EXPECT_THAT(lives(trace), ElementsAre("a - 10, h0 0 10", "a#2 20 30, h0 20 30", "a#3 30 -, h0 30 40",
                                        "nova - -, h1 0 40", "time#1 - -, h1 0 40"));
  ASSERT_EQ(trace.rules.size(), 1);
  EXPECT_THAT(trace.rules[0].vms, ElementsAre(VmId(0), VmId(1), VmId(2), VmId(3)));
  EXPECT_EQ(trace.usage.percents[trace.vms.size() * 1 + 3], 50);
  EXPECT_EQ(trace.usage.percents[trace.vms.size() * 2 + 3], 0);
}

TEST_F(Export, AnUnmovableVmKeepsItsHostThroughRestartsAndResizes) {
  add("free", 1);
  add("tied", 1).spec.migratable = false;
  add("user", 0);
  look_at(0);
  vm("tied").spec.state = VmState::kStopped;
  remove("free");
  look_at(10);
  vm("tied").spec.state = VmState::kRunning;
  look_at(20);
  vm("tied").spec.size = vm("user").spec.size = size_of(2, 2);
  add("young", 1).spec.migratable = false;
  look_at(30);
  const Trace trace = trace_at(40);
  ASSERT_EQ(trace.rules.size(), 1);
  EXPECT_THAT(trace.rules[0].vms, ElementsAre(VmId(2), VmId(3)));
  EXPECT_THAT(trace.rules[0].hosts, ElementsAre(HostId(1)));
  // It has h1 in use for 30 minutes, and h0 until `user` is resized and joins it.
  const RunResult run = compare_policies(trace, {.policies = {&find_policy("first-fit")}}).runs.front();
  EXPECT_NEAR(run.host_hours, 1, 1e-9);
  EXPECT_EQ(run.breach_vm_hours, 0);
}

TEST_F(Export, APassingStateAtTheExportLeavesThePastAlone) {
  const auto hold = [this](const std::string& id, const char* obstacle) {
    vm(id).spec.migratable = false;
    vm(id).spec.needs = std::make_shared<const VmNeeds>(VmNeeds{.obstacle = obstacle});
  };
  present.hosts.front().spec.tags = present.hosts.back().spec.tags = {"ssd"};
  for (const auto& [id, host] : {std::pair("backed-up", 0), {"cut-off", 1}, {"tied", 0}})
    add(id, host).spec.needs = std::make_shared<const VmNeeds>(VmNeeds{.tags = {"ssd"}});
  look_at(0);
  present.hosts.back().state = HostState::kFailed;
  add("unseen", 0);
  hold("backed-up", "is locked (backup)");
  hold("cut-off", "");
  hold("tied", "has a local disk");
  hold("unseen", "is locked (backup)");
  const Trace trace = trace_at(20);
  ASSERT_EQ(trace.vms.size(), 4);
  for (const TraceVm& row : std::span(trace.vms).first(2)) {
    EXPECT_TRUE(row.spec.migratable);
    EXPECT_TRUE(row.spec.needs && row.spec.needs->tags == std::vector<std::string>{"ssd"});
  }
  EXPECT_FALSE(trace.vms[2].spec.migratable || trace.vms[3].spec.migratable);
  EXPECT_THAT(trace.caveats, Contains(HasSubstr("hides whether 1 VM can move")));
  hold("tied", "is locked (backup)");
  EXPECT_THAT(trace_at(40).caveats,
              Contains(HasSubstr("2 VMs can move. Such a VM was unmovable before, or")));
}

TEST_F(Export, AWronglyShortListOfVmsEndsNone) {
  add("a", 0);
  add("b", 1);
  present.rules = {{.name = "apart", .vms = {VmId(0), VmId(1)}}};
  const auto all = present.vms;
  const auto list_only = [&](std::size_t count, std::initializer_list<Millis> times) {
    present.vms.resize(count);
    for (const Millis time : times) look_at(time);
    present.vms = all;
  };
  list_only(2, {0});
  list_only(0, {5, 10});
  list_only(2, {15});
  list_only(1, {20});
  list_only(2, {25});
  platform->lists_nothing_once = true;
  const Trace trace = trace_at(30);
  EXPECT_THAT(lives(trace), ElementsAre("a - -, h0 0 30", "b - -, h1 0 30"));
  EXPECT_THAT(trace.rules.at(0).vms, ElementsAre(VmId(0), VmId(1)));
  EXPECT_THAT(trace.caveats, Contains(HasSubstr("In 5 cases, a VM was briefly missing")));
}

TEST_F(Export, ALongerAbsenceEndsARowAndOnlyItsCreationShowsThatAVmIsTheSame) {
  add("pool", 0);
  add("shelved", 1).created = minute(-9);
  present.rules = {{.name = "apart", .vms = {VmId(0), VmId(1)}}};
  look_at(0);
  const auto all = std::exchange(present.vms, {});
  for (const Millis time : {10, 20}) look_at(time);
  present.vms.push_back(all.front());
  for (const Millis time : {30, 100}) look_at(time);
  present.vms = all;
  look_at(110);
  const Trace trace = trace_at(120);
  EXPECT_THAT(lives(trace), ElementsAre("pool - 10, h0 0 10", "pool#2 30 -, h0 30 120",
                                        "shelved - 10, h1 0 10", "shelved#2 110 -, h1 110 120"));
  EXPECT_THAT(trace.rules.at(0).vms, ElementsAre(VmId(1), VmId(2), VmId(3)));
}

TEST_F(Export, ASurvivorWithoutLoadCountsOnlyFromWhenItWasSeen) {
  add("db", 0);
  add("silent", 0);
  sample("db", 30, 600, 30, 1);
  look_at(540);
  const Trace trace = trace_at(600, {.survivors = true});
  EXPECT_THAT(lives(trace), ElementsAre("db - -, h0 540 600", "silent 540 -, h0 540 600"));
  EXPECT_THAT(trace.caveats, Contains(HasSubstr("leaves out 1 VM until the first snapshot")));
}

TEST_F(Export, AHostThatWasFirstSeenOffStartsOffInEveryRow) {
  for (SnapshotHost& host : present.hosts) host.spec.watts = {100, 100};
  present.hosts.back().state = HostState::kOff;
  add("db", 0);
  sample("db", 30, 600, 30, 1);
  const Trace trace = trace_at(600, {.survivors = true});
  for (const RunResult& run : compare_policies(trace, {.policies = {&find_policy("best-fit")}}).runs)
    EXPECT_NEAR(run.energy_kwh.value_or(0), 1, 1e-9) << run.policy;
}

TEST_F(Export, ABreachThatTheFleetMendedCountsAgainstAPolicyThatLeavesIt) {
  add("a", 0);
  add("b", 0);
  present.rules = {{.name = "pair", .vms = {VmId(0), VmId(1)}}};
  look_at(0);
  vm("b").host = HostId(1);
  look_at(30);
  const Trace trace = trace_at(120);
  const ComparisonRequest request{.policies = {&find_policy("best-fit")}};
  EXPECT_THAT(comparison_warnings(trace, request), ElementsAre(HasSubstr("break the rule pair")));
  const Comparison comparison = compare_policies(trace, request);
  EXPECT_TRUE(comparison.trace.starts_in_breach);
  EXPECT_NEAR(comparison.runs[0].breach_vm_hours.value_or(0), 2, 1e-9);
  EXPECT_NEAR(comparison.runs[1].breach_vm_hours.value_or(0), 0.5, 1e-9);
  EXPECT_TRUE(comparison.runs[0].breaches_more);
  EXPECT_FALSE(comparison.runs[1].breaches_more);
}

TEST_F(Export, AnIdThatIsUsedAgainIsAnotherVm) {
  add("100", 0).created = minute(-9);
  look_at(0);
  vm("100").created = minute(4);
  present.rules = {{.name = "pin", .type = RuleType::kOnHosts, .vms = {VmId(0)}, .hosts = {HostId(0)}}};
  const Trace trace = trace_at(10);
  EXPECT_THAT(lives(trace), ElementsAre("100 - 4, h0 0 4", "100#2 4 -, h0 4 10"));
  EXPECT_THAT(trace.rules.at(0).vms, ElementsAre(VmId(1)));
}

TEST_F(Export, TheJournalDatesMovesAndShowsThoseBetweenSnapshots) {
  add("back", 0);
  add("db", 0);
  look_at(0);
  journal_move("db", "h0", "h1", 12);
  journal_move("db", "h1", "h0", 14, "failed");
  journal_move("back", "h0", "h1", 5);
  journal_move("back", "h1", "h0", 8);
  vm("db").host = HostId(1);
  look_at(30);
  recollect(records, present);
  ASSERT_THAT(present.rules, IsEmpty());  // A refusal is no rule, whereas a rule may have any name.
  present.rules = {{.name = "lately-refused-db", .vms = {VmId(0), VmId(1)}}};
  const Trace trace = trace_at(60);
  EXPECT_THAT(lives(trace), ElementsAre("back - -, h0 0 5, h1 5 8, h0 8 60", "db - -, h0 0 12, h1 12 60"));
  EXPECT_EQ(trace.rules.size(), 1);
}

TEST_F(Export, MissingLoadIsNeverIdleAndIsSaid) {
  add("gappy", 0);
  add("silent", 0);
  look_at(0);
  sample("gappy", 1, 5, 1, 1);
  sample("gappy", 11, 15, 1, 3);
  sample("stranger", 1, 15, 1, 1);
  const Trace trace = trace_at(15);
  EXPECT_THAT(trace.usage.percents, ElementsAre(25, 100, 50, 100, 75, 100));
  EXPECT_EQ(trace.usage.memory_gib.front(), 1);
  EXPECT_THAT(trace.caveats,
              AllOf(Contains(HasSubstr("no load for 1 VM, with 50.0% of VM-hours")),
                    Contains(HasSubstr("cover 16.67%")), Contains(HasSubstr("leaves out the load of 1 VM"))));
}

TEST_F(Export, HostsKeepTheirSettingsAndTheirStatesAreTheBaseline) {
  present.hosts.add({.spec = {.name = "retired", .size = size_of(8, 32)}});
  for (SnapshotHost& host : present.hosts) host.spec.watts = {100, 100};
  HostSpec& first = present.hosts.front().spec;
  first.tags = {"ssd"};
  first.reserved_memory = 4 * kGib;
  add("db", 0).spec.needs = std::make_shared<const VmNeeds>(VmNeeds{.tags = {"ssd"}});
  look_at(0);
  present.hosts.pop_back();
  look_at(30);
  present.hosts.back().state = HostState::kOff;
  look_at(60);
  const Trace trace = trace_at(120);
  EXPECT_EQ(trace.hosts.front().reserved_memory, 4 * kGib);
  EXPECT_THAT(trace.vms.at(0).spec.needs->tags, ElementsAre("ssd"));
  EXPECT_TRUE(trace.hosts.back().watts_estimated);
  EXPECT_THAT(trace.caveats, Contains(HasSubstr("(\"retired\") belonged to the cluster for only part")));

  const RunResult actual = compare_policies(trace, {.policies = {&find_policy("best-fit")}}).runs.at(1);
  EXPECT_NEAR(actual.energy_kwh.value_or(0), 0.1 * (2 + 1 + 0.5), 1e-9);
  EXPECT_THAT(actual.record, testing::Optional(FieldsAre(1, 1, 0)));
}

TEST_F(Export, RefusesWhatCannotBeMet) {
  add("db", 0);
  look_at(0);
  EXPECT_THAT([this] { export_at(60, {.from = minute(55)}); }, refuses("--from", "two steps"));
  EXPECT_THAT([this] { export_at(60, {.from = 0}); }, refuses("--from", "10 years"));
  EXPECT_THAT([this] { export_at(-600); }, refuses("clock"));
  cluster.load_history = platform;
  for (int count = 0; count < 20; ++count) add("web" + std::to_string(count), 1).created = minute(61);
  cluster.lifetimes = platform;
  platform->deleted.complete_from = 0;
  EXPECT_THAT([this] { export_at(60 * 24 * 100, {.step_ms = kSecond}); }, refuses("longer --step"));
}

TEST_F(Export, AnyHistoryGivesATraceThatReadsBackAndReplays) {
  Random random(1, "cluster history");
  cluster.lifetimes = platform;
  Millis now = 0;
  add("anchor", 0);
  for (int turn = 0; turn < 300; ++turn) {
    const Millis before =
        std::exchange(now, now + (random.chance(0.02) ? 200 : 2 + static_cast<Millis>(random.below(20))));
    change_something(random, before, now);
    sample("anchor", now, now, 1, 1);
    if (random.chance(0.7)) look_at(now);
    if (turn < 20 || turn % 10 != 0) continue;
    const Trace trace =
        trace_at(now, {.from = minute(static_cast<Millis>(random.below(now / 2))), .survivors = true});
    EXPECT_GT(compare_policies(trace, {.policies = {&find_policy("best-fit")}}).runs.at(1).host_hours, 0);
  }
}

}  // namespace
}  // namespace berth
