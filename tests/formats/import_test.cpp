#include "formats/import/import.h"

#include <gtest/gtest.h>
#include <sqlite3.h>

#include <algorithm>

#include "formats/trace/trace_reader.h"
#include "support/input_errors.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Importers : public testing::Test {
 protected:
  // Also checks that the result loads with no warning but those expected.
  ImportSummary convert(std::string_view format) {
    ImportSummary summary =
        import_trace(*std::ranges::find(import_formats(), format, &ImportFormat::name), request);
    std::vector<std::string> warnings;
    trace = read_trace(request.dir, warnings);
    EXPECT_THAT(warnings, testing::ElementsAreArray(expected_warnings));
    EXPECT_EQ(trace.vms.size(), summary.vms);
    EXPECT_EQ(trace.hosts.size(), summary.hosts);
    EXPECT_EQ(trace.finish - trace.begin, summary.span_ms);
    return summary;
  }

  ImportSummary convert(std::string_view format, const std::string& content) {
    dir.write("source", content);
    return convert(format);
  }

  void run_sql(const std::string& sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(request.source.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  void write_packing_trace() const {
    run_sql(
        "CREATE TABLE vmType(id, vmTypeId, machineId, core, memory, hdd, ssd, nic);"
        "CREATE TABLE vm(vmId, tenantId, vmTypeId, priority, starttime, endtime);"
        "INSERT INTO vmType VALUES (1, 1, 3, 0.5, 0.5, 0, 0, 0), (2, 2, 3, 1, 1, 0, 0, 0),"
        "  (3, 1, 7, 0.0208333333, 0.25, NULL, 0, 0), (4, 3, 7, 0.25, 0.125, 0, 0, 0);"
        "INSERT INTO vm VALUES (10, 5, 1, 0, -3.5, 0.5), (11, 5, 3, 1, 1, NULL), (12, 6, 3, 0, 2, 60),"
        "  (13, 6, 2, 0, 2, 3), (14, 6, 1, 0, -2, -1);");
  }

  std::string vms() const { return dir.read("trace/vms.csv"); }

  TempDir dir;
  ImportRequest request{.source = dir / "source", .dir = dir / "trace"};
  Trace trace;
  std::vector<testing::Matcher<std::string>> expected_warnings;
};

TEST_F(Importers, AzureKeepsOnlyWhatIsKnownAtCreation) {
  const ImportSummary summary = convert("azure",
                                        "Exported 2024-02-13\n"
                                        "a+/=,s1,d1,0,900,99.3,3.4,10.1,Interactive,1,1.75\n"
                                        "b,s1,d2,300,2591400,50,3,10,Unknown,>24,>64\n"
                                        "c,s2,d3,600,300,50,3,10,Unknown,2,4\n");
  EXPECT_EQ(vms(),
            "id,start,end,cpus,memory_gib,tenant,deployment\na+/=,,900,1,1.75,s1,d1\nb,300,,30,70,s1,d2\n");
  EXPECT_EQ(summary.already_running, 1);
  EXPECT_EQ(summary.still_running, 1);
  EXPECT_THAT(summary.skipped, ElementsAre(Pair("VMs that end before they start", 1)));
}

TEST_F(Importers, AzurePackingChoosesTheMachineThatRunsTheMostRequests) {
  write_packing_trace();
  const ImportSummary summary = convert("azure-packing");
  EXPECT_EQ(vms(),
            "id,start,end,cpus,memory_gib,tenant,vm_type,priority\n10,,43200,1,96,5,type-1,0\n"
            "11,86400,,12,48,5,type-3,1\n12,172800,,12,48,6,type-3,0\n");
  EXPECT_THAT(summary.skipped,
              ElementsAre(Pair(HasSubstr("machine type 7"), 1), Pair(HasSubstr("before"), 1)));
}

TEST_F(Importers, AzurePackingScalesVmsToTheChosenMachineAndHost) {
  write_packing_trace();
  request.machine = 3;
  request.host_cpus = 10 * kCpu;
  EXPECT_EQ(convert("azure-packing").vms, 2);
  EXPECT_EQ(trace.vms.front().spec.size.cpus, 5 * kCpu);
  EXPECT_EQ(trace.vms.back().spec.size, trace.hosts.front().size);
  request.machine = 4;
  EXPECT_THAT([&] { convert("azure-packing"); }, refuses("--machine", "it has 3, 7"));
}

TEST_F(Importers, AzurePackingNamesWhatIsWrongWithTheDatabase) {
  write_packing_trace();
  run_sql("UPDATE vm SET starttime = NULL WHERE vmId = 11");
  EXPECT_THAT([&] { convert("azure-packing"); }, refuses("table vm, row 2: starttime: is empty"));
  run_sql("DROP TABLE vm");
  EXPECT_THAT([&] { convert("azure-packing"); }, refuses("no such table: vm"));
  EXPECT_THAT([&] { convert("azure-packing", std::string(200, 'x')); }, refuses("unpack it first"));
}

TEST_F(Importers, HuaweiPairsCreationsWithDeletions) {
  const ImportSummary summary = convert("huawei",
                                        "vmid,cpu,memory,time,type\n1,2,4,10,0\n1,2,4,11,0\n9,1,1,15,1\n"
                                        "1,2,4,20,1\n1,8,16,20,0\n2,1,2,30,1\n2,1,2,30,0\n9,1,1,40,1\n");
  EXPECT_EQ(vms(), "id,start,end,cpus,memory_gib\n1,10,20,2,4\n9,,15,1,1\n1#2,20,,8,16\n2,30,30,1,2\n");
  EXPECT_THAT(summary.skipped, ElementsAre(Pair(HasSubstr("Creations"), 1), Pair(HasSubstr("Deletions"), 1)));
  EXPECT_THAT([&] { convert("huawei", "vmid,cpu,memory,time,type\n1,2,4,10,2\n"); },
              refuses("source:2: type:"));
}

TEST_F(Importers, AlibabaLeavesOutTheSchedulingTime) {
  convert("alibaba",
          "instance_sn,role,app_name,cpu_request,memory_request,creation_time,scheduled_time,deletion_time\n"
          "i0,HN,app_0,12,120.0,,,90.0\ni1,CN,app_1,64,320.0,75.0,80.0,NaN\n");
  EXPECT_EQ(vms(),
            "id,start,end,cpus,memory_gib,tenant,role\ni0,,90,12,120,app_0,HN\ni1,75,,64,320,app_1,CN\n");
}

TEST_F(Importers, PlanetLabUsesTheSizesAndHostsOfCloudSim) {
  dir.write("source/node_a", "24\n34\n");
  dir.write("source/node_b", "0\n100\n");
  dir.write("source/node_c", "");
  dir.write("source/.hidden", "x");
  const ImportSummary summary = convert("planetlab");
  EXPECT_EQ(dir.read("trace/cpu.csv"), "time,node_a,node_b\n0,24,0\n300,34,100\n");
  EXPECT_EQ(trace.vms.front().spec.size, (Resources{2500, 870}));
  EXPECT_EQ(summary.hosts, 800);
  EXPECT_EQ(trace.vms.back().host, HostId(1));
  EXPECT_EQ(trace.hosts.back().watts.back(), 135);
  EXPECT_THAT(summary.skipped, ElementsAre(Pair("Files without samples", 1)));
}

TEST_F(Importers, BitbrainsResamplesUnevenRowsAgainstTheLargestSize) {
  const std::string header =
      "Timestamp [ms];\tCPU cores;\tCPU usage [%];\tMemory capacity provisioned [KB]\n";
  dir.write("source/2.csv", header +
                                "3010;\t4;\t10;\t8388608.0\n3290;\t4;\t30;\t8388608.0\n3310;\t0;\t0;\t0\n"
                                "3610;\t2;\t104;\t4194304.0\n4510;\t4;\t1;\t8388608.0\n");
  dir.write("source/10.csv", header + "3600;\t1;\t5;\t1.048576E6\n");
  dir.write("source/11.csv", header + "3600;\t0;\t0;\t0\n");
  const ImportSummary summary = convert("bitbrains");
  EXPECT_EQ(vms(), "id,start,end,cpus,memory_gib\nvm2,,,4,8\nvm10,3600,3900,1,1\n");
  EXPECT_EQ(dir.read("trace/cpu.csv"),
            "time,vm2,vm10\n3000,20,\n3300,,\n3600,50,5\n3900,,\n4200,,\n4500,1,\n");
  EXPECT_THAT(summary.skipped, ElementsAre(Pair(HasSubstr("Files"), 1), Pair("Samples with 0 cores", 2)));
}

TEST_F(Importers, BitbrainsKeepsUsedMemoryWhereItIsKnown) {
  const std::string header = "Timestamp [ms];CPU cores;CPU usage [%];Memory capacity provisioned [KB]";
  dir.write("source/1.csv", header +
                                ";Memory usage [KB]\n0;1;5;4194304;1048576\n100;1;5;4194304;2097152\n"
                                "300;1;5;4194304;\n600;1;5;4194304;9999999\n");
  dir.write("source/2.csv", header + "\n0;1;5;4194304\n600;1;5;4194304\n");
  convert("bitbrains");
  EXPECT_EQ(dir.read("trace/memory.csv"), "time,vm1,vm2\n0,1.5,\n300,,\n600,4,\n");
}

TEST_F(Importers, PointToOneOfSeveralDays) {
  dir.write("source/20110303/node", "1\n");
  EXPECT_THAT([&] { convert("planetlab"); }, refuses("one at a time", "source/20110303"));
}

TEST_F(Importers, SizeHostsForThePeakAndTheLargestVm) {
  // Two run at once, since an exit makes room for a request at the same instant.
  const std::string log = "vmid,cpu,memory,time,type\n1,64,1,0,0\n2,64,1,0,0\n3,64,1,5,0\n1,64,1,5,1\n";
  EXPECT_EQ(convert("huawei", log).hosts, 4);
  EXPECT_EQ(trace.hosts.front().size, (Resources{64 * kCpu, 90 * kGib}));

  request.hosts = 7;
  request.host_cpus = 32 * kCpu;
  expected_warnings = {HasSubstr("no host is large enough for 3 VMs")};
  EXPECT_THAT(convert("huawei").assumptions, Contains(HasSubstr("fit no host")));
  EXPECT_EQ(trace.hosts.size(), 7);
}

TEST_F(Importers, ChangeNothingWhenTheyFail) {
  const std::string row = "a,s,d,300,900,1,1,1,Unknown,1,1\n";
  EXPECT_THAT([&] { convert("azure", row + row); }, refuses("source:2:", "duplicate"));
  EXPECT_FALSE(std::filesystem::exists(request.dir));

  convert("azure", row);
  const std::string before = vms();
  EXPECT_THAT([&] { convert("azure", ""); }, refuses("no usable VMs"));
  EXPECT_EQ(vms(), before);
}

TEST_F(Importers, NeverWriteOverTheirSource) {
  const std::string source = "vmid,cpu,memory,time,type\n1,2,4,0,0\n";
  request.source = dir.write("trace/vms.csv", source);
  EXPECT_THAT([this] { convert("huawei"); }, refuses("written over it"));
  request.source = request.dir;
  EXPECT_THAT([this] { convert("planetlab"); }, refuses("written over it"));
  EXPECT_EQ(vms(), source);
}

}  // namespace
}  // namespace berth
