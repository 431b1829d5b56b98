#include <gmock/gmock.h>

#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;

class SimulateCommand : public testing::Test {
 protected:
  void SetUp() override {
    dir.write("hosts.csv", "id,cpus,memory_gib\na,8,32\nb,8,32\n");
    dir.write("vms.csv", "id,start,end,cpus,memory_gib\nweb,0,3600,6,8\ndb,0.5,7200,4,8\nhuge,10,20,64,8\n");
  }

  CliResult simulate(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"simulate", dir.path()});
    return run_berth(flags);
  }

  TempDir dir;
};

TEST_F(SimulateCommand, WritesTheEventLogAndTheReport) {
  const CliResult result =
      simulate({"--policy", "best-fit", "--events", dir / "log.csv", "--report", dir / "page.html"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("lower bound"));
  EXPECT_EQ(dir.read("log.csv"),
            "time,event,vm,host\n0,place,web,a\n0.5,place,db,b\n10,reject,huge,\n3600,exit,web,a\n7200,exit,"
            "db,b\n");
  EXPECT_THAT(dir.read("page.html"), HasSubstr("best-fit"));
}

TEST_F(SimulateCommand, LabelsOracleRuns) {
  EXPECT_THAT(simulate({"--policy", "dvla", "--predictions", "oracle"}).out, HasSubstr("dvla (oracle)"));
}

TEST_F(SimulateCommand, StillAcceptsThePartThatEarlierReleasesHad) {
  EXPECT_EQ(simulate({"--policy", "berth", "--without", "patience"}).status, 0);
}

TEST_F(SimulateCommand, WarnsOfHostsThatStartOverfull) {
  dir.write("vms.csv", "id,start,end,cpus,memory_gib,host\nx,,10,6,8,a\ny,,20,6,8,a\n");
  EXPECT_THAT(simulate({}).err, HasSubstr("overfill 1 host, such as a"));
}

TEST_F(SimulateCommand, NamesWhatIsWrongWithAFlag) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--policy", "bestfit"}, "--policy: 'bestfit' is not best-fit"},
      {{"--events", dir / "log.csv"}, "--events: logs one policy"},
      {{"--policy", "spread", "--events", dir / "vms.csv"}, "--events: '"},
      {{"--policy", "spread", "--events", dir / "out", "--report", dir / "out"}, "would replace a file"},
      {{"--class-edges", "1d,1h"}, "--class-edges: the edges must be above zero and rising"},
      {{"--without", "luck"}, "--without: unknown part"},
      {{"--recall", "40%"}, "needs --predictions oracle"},
      {{"--move-budget", "lots"}, "--move-budget"}};
  for (const auto& [flags, message] : cases) {
    const CliResult result = simulate(flags);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(GenerateCommand, WritesASeededTraceThatReplaysAlikeOnAnyThreadCount) {
  const TempDir dir;
  const auto generate = [&](const std::string& name, const std::string& seed) {
    return run_berth({"generate", dir / name, "--hosts", "20", "--days", "2", "--seed", seed}).status;
  };
  ASSERT_EQ(generate("a", "1") + generate("b", "1") + generate("c", "2"), 0);
  EXPECT_EQ(dir.read("a/vms.csv"), dir.read("b/vms.csv"));
  EXPECT_NE(dir.read("a/vms.csv"), dir.read("c/vms.csv"));
  EXPECT_EQ(generate("a", "3"), 2);

  const auto simulate = [&](const std::string& threads) {
    return run_berth({"simulate", dir / "a", "--policy", "all", "--json", "--threads", threads}).out;
  };
  EXPECT_EQ(simulate("1"), simulate("4"));
  EXPECT_THAT(simulate("1"), HasSubstr("\"synthetic\": true"));
}

}  // namespace
}  // namespace berth
