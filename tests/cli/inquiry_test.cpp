// The commands that ask about a snapshot. What the planner decides is tested with the planner.
#include <gmock/gmock.h>

#include "config/location.h"
#include "support/json_at.h"
#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kCluster = R"({
  "version": 1, "cluster": "lab", "created": "2025-03-01T12:00:00Z",
  "hosts": [{"id": "alder", "cpus": 16, "memory_gib": 64, "tags": ["ssd"]},
            {"id": "birch", "cpus": 16, "memory_gib": 64, "devices": {"gpu": 2}},
            {"id": "cedar", "cpus": 16, "memory_gib": 64, "devices": {}}],
  "vms": [{"id": "101", "name": "mail", "host": "alder", "cpus": 4, "memory_gib": 16, "requires": ["ssd"]},
          {"id": "102", "name": "web", "host": "birch", "cpus": 2, "memory_gib": 4},
          {"id": "103", "name": "web", "host": "cedar", "cpus": 2, "memory_gib": 4}],
  "rules": [{"id": "webs", "type": "apart", "vms": ["102", "103"]}]})";

class InquiryCommands : public testing::Test {
 protected:
  CliResult ask(const std::string& command, std::vector<std::string> words) const {
    words.insert(words.begin(), {command, cluster});
    return run_berth(words);
  }

  CliResult place(std::vector<std::string> flags) const {
    flags.insert(flags.end(), {"--cpus", "2", "--memory", "4G", "--json"});
    return ask("place", flags);
  }

  static void expect_refusal(const CliResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(cause));
  }

  TempDir dir;
  std::string cluster = dir.write("cluster.json", kCluster);
};

TEST_F(InquiryCommands, PlanExitsWithOneExactlyWhenSomethingIsBlocked) {
  const CliResult done = ask("plan", {"--drain", "birch"});
  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.out, HasSubstr("Migrate 102 (web) from birch to alder"));
  const CliResult blocked = ask("plan", {"--drain", "alder", "--json"});
  EXPECT_EQ(blocked.status, 1);
  EXPECT_EQ(at(blocked.out, "/blockers/0/subject"), R"("101")");
}

TEST_F(InquiryCommands, PlanTakesEveryFlagAndTheSnapshotsTime) {
  const CliResult result = ask(
      "plan", {"--goal",        "pack",  "--drain",        "birch",       "--drain",    "birch",
               "--spare-hosts", "0",     "--max-moves",    "3",           "--cooldown", "30m",
               "--hot-cpu",     "70%",   "--move-stopped", "--copy-mode", "hybrid",     "--downtime-limit",
               "50ms",          "--json"});
  EXPECT_EQ(at(result.out, "/goal"), R"("pack")");
  EXPECT_EQ(at(result.out, "/created"), R"("2025-03-01T12:00:00Z")");
  EXPECT_EQ(at(result.out, "/settings"),
            R"({"cooldown_s":1800.0,"copy_mode":"hybrid","downtime_limit_s":0.05,"drain":["birch"],)"
            R"("hot_cpu":0.7,"max_moves":3,"move_stopped":true,"spare_hosts":0,"tolerance":0.1})");
}

TEST_F(InquiryCommands, ToleranceIsInPointsWithOrWithoutAPercentSign) {
  for (const auto& [points, share] : {std::pair("2", "0.02"), {"2%", "0.02"}, {"0.5", "0.005"}}) {
    const CliResult result = ask("plan", {"--goal", "even", "--tolerance", points, "--json"});
    EXPECT_EQ(at(result.out, "/settings/tolerance"), share);
    EXPECT_THAT(result.err, Not(HasSubstr("--tolerance")));
  }
}

TEST_F(InquiryCommands, AToleranceThatDoesNothingIsAWarningInBothStreams) {
  const CliResult result = ask("plan", {"--tolerance", "5", "--json"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("warning: --tolerance has no effect"));
  EXPECT_THAT(at(result.out, "/warnings"), HasSubstr("--tolerance has no effect"));
}

TEST_F(InquiryCommands, BadPlanFlagsAreNamed) {
  expect_refusal(ask("plan", {"--drain", "brich"}),
                 R"(--drain: the snapshot has no host "brich"; did you mean "birch"?)");
  expect_refusal(ask("plan", {"--drain", "oak"}), "it has alder, birch, cedar");
  expect_refusal(ask("plan", {"--goal", "fast"}), "relieve, even or pack");
  expect_refusal(ask("plan", {"--tolerance", "101"}), "--tolerance");
  expect_refusal(ask("plan", {"--hot-cpu", "0"}), "--hot-cpu");
  expect_refusal(ask("plan", {"--copy-mode", "warm"}), "pre, post or hybrid");
  expect_refusal(ask("plan", {"--downtime-limit", "0"}), "--downtime-limit: must be at least 1ms");
}

TEST_F(InquiryCommands, PlanWarnsOfALongPauseUnderPreCopyAndOfTheRiskOfPostCopy) {
  // 16 cpus are taken to dirty 160 MiB a second, within 1 GiB. The link sends 119 MiB a second.
  cluster = dir.write("slow.json", R"({"version": 1,
    "hosts": [{"id": "a", "cpus": 16, "memory_gib": 64, "link_gbps": 1}, {"id": "b", "cpus": 16, "memory_gib": 64}],
    "vms": [{"id": "db", "host": "a", "cpus": 16, "memory_gib": 10}]})");
  const CliResult pre = ask("plan", {"--drain", "a"});
  EXPECT_EQ(pre.status, 0);
  EXPECT_THAT(pre.out, HasSubstr("; 8.6s pause"));
  EXPECT_THAT(pre.err, HasSubstr("not converge within the downtime limit of 300ms"));
  EXPECT_THAT(pre.err, HasSubstr("pause db for 8.6s"));
  EXPECT_THAT(pre.err, Not(HasSubstr("is lost")));

  const CliResult hybrid = ask("plan", {"--drain", "a", "--copy-mode", "hybrid", "--json"});
  EXPECT_EQ(at(hybrid.out, "/actions/1/downtime_s"), "0.03");
  EXPECT_THAT(at(hybrid.out, "/warnings"), HasSubstr("is lost if either host"));
  EXPECT_THAT(hybrid.err, HasSubstr("at risk: db for 8.6s"));
  EXPECT_THAT(hybrid.err, Not(HasSubstr("converge")));

  EXPECT_THAT(ask("plan", {"--drain", "a", "--downtime-limit", "9s"}).err, Not(HasSubstr("-copy")));
}

TEST_F(InquiryCommands, EachPointsAtTheExamplesWithoutASnapshot) {
  // With a berth.toml on this machine, it would ask a real cluster.
  if (!find_config({})) expect_refusal(run_berth({"plan"}), "examples/");
  expect_refusal(run_berth({"place", "--cpus", "1", "--memory", "1"}), "examples/");
  expect_refusal(run_berth({"explain", "101"}), "examples/");
  expect_refusal(run_berth({"capacity"}), "examples/");
}

TEST_F(InquiryCommands, PlaceHonoursTagsRulesAndDevices) {
  EXPECT_EQ(at(place({"--requires", "ssd"}).out, "/host"), R"("alder")");
  EXPECT_EQ(at(place({"--rule", "webs", "--rule", "webs"}).out, "/fitting"), "1");
  EXPECT_EQ(at(place({"--device", "gpu=2"}).out, "/host"), R"("birch")");
  EXPECT_THROW(at(place({"--top", "1"}).out, "/best/1"), nlohmann::json::out_of_range);
}

TEST_F(InquiryCommands, PlaceExitsWithOneWhenNothingFits) {
  EXPECT_EQ(place({}).status, 0);
  const CliResult result = place({"--requires", "tape"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(at(result.out, "/ruled_out/0/detail"), R"("tape")");
}

TEST_F(InquiryCommands, BadVmFlagsAreNamed) {
  expect_refusal(place({"--rule", "web"}), R"(did you mean "webs"?)");
  expect_refusal(place({"--hugepages", "3M"}), "--hugepages");
  for (const char* device : {"gpu=0", "gpu=1.5", "gpu=", "=2"})
    expect_refusal(place({"--device", device}), "--device");
  expect_refusal(ask("place", {"--cpus", "0", "--memory", "1"}), "--cpus");
  expect_refusal(ask("place", {"--cpus", "1", "--memory", "0"}), "--memory");
  expect_refusal(ask("capacity", {"--cpus", "1"}), "needs --memory");
}

TEST_F(InquiryCommands, ExplainFindsAVmByIdOrUniqueNameInEitherOrder) {
  EXPECT_EQ(at(run_berth({"explain", "mail", cluster, "--json"}).out, "/vm"), R"("101")");
  EXPECT_EQ(at(ask("explain", {"102", "--drain", "birch", "--json"}).out, "/planned/0/to"), R"("alder")");
  expect_refusal(ask("explain", {"web"}), "give one of their ids: 102, 103");
  expect_refusal(ask("explain", {"Mail"}), R"(did you mean "mail"?)");
  expect_refusal(ask("explain", {"104"}), "did you mean one of 101, 102, 103?");
  expect_refusal(ask("explain", {}), "name a VM");
}

TEST_F(InquiryCommands, CapacityCountsTheCommonestSizeUnlessGivenOne) {
  EXPECT_THAT(ask("capacity", {}).out, HasSubstr("commonest"));
  EXPECT_EQ(at(ask("capacity", {"--json"}).out, "/size"), R"({"assumed":true,"cpus":2.0,"memory_gib":4.0})");
  EXPECT_EQ(at(ask("capacity", {"--cpus", "1", "--memory", "30G", "--json"}).out, "/more_vms"), "5");
  cluster = dir.write("empty.json", R"({"hosts": [{"id": "a", "cpus": 1, "memory_gib": 1}], "vms": []})");
  expect_refusal(ask("capacity", {}), "give --cpus and --memory");
}

}  // namespace
}  // namespace berth
