#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ImportCommand : public testing::Test {
 protected:
  CliResult run_import(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"import", "huawei", source, trace});
    return run_berth(flags);
  }

  TempDir dir;
  std::string source =
      dir.write("log.csv", "vmid,cpu,memory,time,type\n1,2,4,0,0\n1,2,4,5,0\n1,2,4,3600,1\n");
  std::string trace = dir / "trace";
};

TEST_F(ImportCommand, WritesATraceThatReplaysAndSaysWhatItLeftOut) {
  const CliResult result = run_import();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("Wrote 1 VM and 2 hosts, spanning 1h"),
                                HasSubstr("already running: 1"), HasSubstr("The source lists no hosts")));
  EXPECT_EQ(run_berth({"simulate", trace, "--policy", "best-fit"}).status, 0);
}

TEST_F(ImportCommand, TakesHostsFromFlagsAndReportsAsJson) {
  const CliResult result =
      run_import({"--hosts", "1", "--host-cpus", "8", "--host-memory", "512MiB", "--json"});
  EXPECT_THAT(result.out,
              AllOf(testing::StartsWith("{"), HasSubstr("\"hosts\": 1"), HasSubstr("\"count\": 1")));
  EXPECT_EQ(dir.read("trace/hosts.csv"), "id,cpus,memory_gib\nhost-0000,8,0.5\n");
}

TEST_F(ImportCommand, ReplacesATraceOnlyWhenForced) {
  run_import();
  const CliResult refused = run_import();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(run_import({"--force"}).status, 0);
}

TEST_F(ImportCommand, NamesTheFlagThatIsWrong) {
  for (const char* flag : {"--hosts", "--host-cpus", "--host-memory", "--machine"}) {
    const CliResult result = run_import({flag, "0"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(flag));
  }
}

TEST_F(ImportCommand, ListsTheFormatsAfterAnUnknownOne) {
  const CliResult result = run_berth({"import", "google", source, trace});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("azure-packing"));
}

}  // namespace
}  // namespace berth
