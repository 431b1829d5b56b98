#include "formats/trace/trace_reader.h"

#include <gtest/gtest.h>

#include "formats/trace_rig.h"
#include "support/input_errors.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

TEST_F(TraceFolders, GiveHostsTheirSettingsOrTheDefaults) {
  const Trace trace = read_with(
      "hosts.csv",
      "id,cpus,memory_gib,rack,reserved_memory_gib,cpu_overcommit,memory_overcommit,boot_s,link_gbps,watts\n"
      "a,5.32,64,r1,512MiB,4,1.5,2m,25,100  150.5 200\nb,8,32,,,,,,,90 180\n");
  const HostSpec& given = trace.hosts.front();
  EXPECT_EQ(given.size, (Resources{5320, 64 * kGib}));
  EXPECT_EQ(given.rack, "r1");
  EXPECT_EQ(given.allocatable(), (Resources{21'280, (64 * kGib - 512) * 3 / 2}));
  EXPECT_EQ(given.boot_ms, 2 * kMinute);
  EXPECT_EQ(given.link_gbps, 25);
  EXPECT_THAT(given.watts, ElementsAre(100, 150.5, 200));
  const HostSpec& plain = trace.hosts.back();
  EXPECT_EQ(plain.allocatable(), plain.size);
  EXPECT_EQ(plain.boot_ms, 300 * kSecond);
  EXPECT_EQ(plain.link_gbps, 10);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TraceFolders, WarnOfVmsThatNoHostIsLargeEnoughFor) {
  read_with("vms.csv", "id,start,end,cpus,memory_gib\nv1,0,9,16,64\nv2,0,9,4,8192\nv3,0,9,17,1\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(for 2 VMs, starting with "v2", of 4 cpus and 8192 GiB)")));
}

TEST_F(TraceFolders, WarnOfMuchTimeBeforeTheFirstSamples) {
  dir.write("vms.csv", "id,start,end,cpus,memory_gib\nv1,0,1000,1,1\nv2,0,1000,1,1\n");
  read_with("cpu.csv", "time,v1,v2\n0,90,\n50,,90\n");
  EXPECT_THAT(warnings, IsEmpty());
  read_with("cpu.csv", "time,v1,v2\n500,90,\n750,90,\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("75% of the VMs' time is before their first sample")));
}

TEST_F(TraceFolders, GiveHostsTheirDelaysReliabilityAndCost) {
  const Trace trace = read_with(
      "hosts.csv",
      "id,cpus,memory_gib,rack,shutdown_s,create_s,migration_overhead_s,uplink_gbps,availability,mtbf_s,"
      "cost_per_hour\na,2,4,r1\nb,1,1,r1,0,20,1m,40,87.5%,30d,0.25\nc,1,1,r2\n");
  const HostSpec& given = trace.hosts[HostId(1)];
  EXPECT_EQ(given.shutdown_ms(), 0);
  EXPECT_EQ(given.create_ms, 20 * kSecond);
  EXPECT_EQ(given.migration_overhead_ms, kMinute);
  EXPECT_EQ(given.availability, 0.875);
  EXPECT_EQ(given.mtbf_ms, 30 * kDay);
  EXPECT_EQ(given.cost_per_hour, 0.25);
  EXPECT_EQ(trace.hosts.front().shutdown_ms(), kMinute);
  EXPECT_EQ(trace.hosts.front().uplink_gbps, 40);
  EXPECT_EQ(trace.hosts.back().uplink_gbps, std::nullopt);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TraceFolders, RefuseUplinksAndReliabilityThatCannotBe) {
  const auto reading_hosts = [this](const std::string& rows) {
    return reading("hosts.csv", "id,cpus,memory_gib,rack,uplink_gbps,availability,mtbf_s\n" + rows);
  };
  EXPECT_THAT(reading_hosts("a,1,1,,40\n"), refuses("hosts.csv:2: uplink_gbps:", "needs a rack"));
  EXPECT_THAT(reading_hosts("a,1,1,r,40\nb,1,1,r,25\n"), refuses("hosts.csv:3: uplink_gbps:", "host \"a\""));
  EXPECT_THAT(reading_hosts("a,1,1,,,99.9\n"), refuses("hosts.csv:2: availability:", "95%"));
  EXPECT_THAT(reading_hosts("a,1,1,,,101%\n"), refuses("hosts.csv:2: availability:"));
  EXPECT_THAT(reading_hosts("a,1,1,,,,0\n"), refuses("hosts.csv:2: mtbf_s:", "above zero"));
}

constexpr const char* kProfileHeader =
    "id,start,end,cpus,memory_gib,Service class,importance,declared_run_s,deadline_s,checkpoint_s,"
    "dirty_mib_per_s,working_set_gib,application,service\n";

TEST_F(TraceFolders, ShareEqualProfilesAndKeepSomeColumnsAsFeatures) {
  const Trace trace = read_with("vms.csv", std::string(kProfileHeader) +
                                               "a,1,2,1,4,Batch,80%,2h,1d,30,12.5,512MiB,etl,mail\n"
                                               "b,1,2,1,8,batch,0.8,7200,24h,30s,12.5,0.5,etl,dns\n"
                                               "c,1,2,1,4,,0.5\nd,1,2,1,4,web\n");
  EXPECT_EQ(trace.vms[0].spec.profile(),
            (VmProfile{Service::kBatch, 0.8, 2 * kHour, kDay, 30 * kSecond, 12.5, 512, "etl"}));
  EXPECT_EQ(trace.vms[0].spec.given_profile, trace.vms[1].spec.given_profile);
  EXPECT_EQ(trace.vms[2].spec.given_profile, nullptr);
  EXPECT_EQ(trace.vms[3].spec.profile().service, Service::kWeb);

  const auto named = [](const char* name) { return testing::Field(&TraitColumn::name, name); };
  ASSERT_THAT(trace.traits, ElementsAre(named("service"), named("service_class"), named("declared_run_s"),
                                        named("application")));
  EXPECT_THAT(trace.traits[1].values, ElementsAre("batch", "web"));
  EXPECT_THAT(trace.traits[2].numbers, ElementsAre(7200));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TraceFolders, NameTheLineOfABadProfile) {
  const auto reading_profile = [this](const std::string& cells) {
    return reading("vms.csv", std::string(kProfileHeader) + "a,1,2,1,4," + cells);
  };
  EXPECT_THAT(reading_profile("mail"), refuses("vms.csv:2: Service class:", "batch, web"));
  EXPECT_THAT(reading_profile(",5"), refuses("vms.csv:2: importance:"));
  EXPECT_THAT(reading_profile(",,soon"), refuses("vms.csv:2: declared_run_s:"));
  EXPECT_THAT(reading_profile("web,,,1h"), refuses("vms.csv:2: deadline_s:", "only a batch VM"));
  EXPECT_THAT(reading_profile(",,,,0"), refuses("vms.csv:2: checkpoint_s:", "stateless"));
  EXPECT_THAT(reading_profile(",,,,,-1"), refuses("vms.csv:2: dirty_mib_per_s:", "negative"));
  EXPECT_THAT(reading_profile(",,,,,,5"), refuses("vms.csv:2: working_set_gib:", "memory_gib"));
}

TEST_F(TraceFolders, KeepTheHostOnlyOfVmsThatAreAlreadyRunning) {
  const Trace trace = read_with("vms.csv",
                                "id,start,end,cpus,memory_gib,host,migratable\n"
                                "old,,50,0.5,1.75,b,FALSE\nnew,20.5,NULL,0,0,a,\nhuge,30,30,999,9999\n");
  EXPECT_EQ(trace.vms[0].host, HostId(1));
  EXPECT_EQ(trace.vms[0].start, std::nullopt);
  EXPECT_EQ(trace.vms[0].spec.size, (Resources{500, 1792}));
  EXPECT_FALSE(trace.vms[0].spec.migratable);
  EXPECT_FALSE(trace.vms[1].host);
  EXPECT_EQ(trace.vms[1].end, std::nullopt);
  EXPECT_TRUE(trace.vms[1].spec.migratable);
  EXPECT_EQ(trace.vms[2].spec.size.cpus, 999 * kCpu);
  EXPECT_EQ(trace.begin, 20'500);
  EXPECT_EQ(trace.finish, 50'000);
  EXPECT_FALSE(trace.dated);
}

TEST_F(TraceFolders, TurnOtherColumnsIntoTraits) {
  const Trace trace =
      read_with("vms.csv",
                "id;start;end;cpus;memory_gib;Tenant;Disk GB;quota\n"
                "a;2024-02-13;;1;1;acme;1,125;1,200\nb;;;1;1;;0,5;900\nc;;;1;1;acme;ssd;900\n");
  ASSERT_EQ(trace.traits.size(), 3);
  EXPECT_EQ(trace.traits[0].name, "tenant");
  EXPECT_THAT(trace.traits[0].values, ElementsAre("acme"));
  EXPECT_THAT(trace.traits[0].cells, ElementsAre(0, TraitColumn::kEmptyCell, 0));
  EXPECT_EQ(trace.traits[1].name, "disk gb");
  EXPECT_THAT(trace.traits[1].numbers, ElementsAre(1.125, 0.5, IsNan()));
  EXPECT_THAT(trace.traits[2].numbers, ElementsAre(IsNan(), 900));
  EXPECT_TRUE(trace.dated);
}

TEST_F(TraceFolders, NameTheLineOfABadVm) {
  EXPECT_THAT(reading_vms("v,1,2,1,1\n\nv,1,2,1,1\n"), refuses("vms.csv:4: id:", "duplicate", "line 2"));
  EXPECT_THAT(reading_vms("v,5,4,1,1\n"), refuses("vms.csv:2: end: 4 is before the start, 5"));
  EXPECT_THAT(reading_vms("v,1,2,1,1,z\n"), refuses("vms.csv:2: host: \"z\" is an unknown host"));
  EXPECT_THAT(reading_vms("v,1,2,-1,1\n"), refuses("vms.csv:2: cpus: -1 is negative"));
  EXPECT_THAT(reading_vms("v,1,2,1,\n"), refuses("vms.csv:2: memory_gib: is empty"));
  EXPECT_THAT(reading_vms(",1,2,1,1\n"), refuses("vms.csv:2: id: is empty"));
  EXPECT_THAT(reading_vms("v,1,2,NaN,1\n"), refuses("vms.csv:2: cpus:", "not a number"));
  EXPECT_THAT(reading_vms("v,1,inf,1,1\n"), refuses("vms.csv:2: end:"));
  EXPECT_THAT(reading_vms("v,1,2,1,1e18\n"), refuses("vms.csv:2: memory_gib:", "above the limit"));
  EXPECT_THAT(reading_vms("v,1,2,1,1,,maybe\n"), refuses("vms.csv:2: migratable:"));
  EXPECT_THAT(reading_vms("v,0,2592000000,1,1\n"), refuses("vms.csv:2: end:", "years", "milliseconds"));
  EXPECT_THAT(reading_vms("v,300,\"1,200\",1,1\n"), refuses("vms.csv:2: end:", "could mean 1200"));
}

TEST_F(TraceFolders, NameTheLineOfABadHost) {
  const auto reading_hosts = [this](const std::string& rows) {
    return reading("hosts.csv", "id,cpus,memory_gib,reserved_memory_gib,cpu_overcommit,watts\n" + rows);
  };
  EXPECT_THAT(reading_hosts("a,1,1\na,1,1\n"), refuses("hosts.csv:3: id:", "duplicate"));
  EXPECT_THAT(reading_hosts("a,0,1\n"), refuses("hosts.csv:2: cpus:"));
  EXPECT_THAT(reading_hosts("a,1,0.0001\n"), refuses("hosts.csv:2: memory_gib:"));
  EXPECT_THAT(reading_hosts("a,1,4,4\n"), refuses("hosts.csv:2: reserved_memory_gib:"));
  EXPECT_THAT(reading_hosts("a,1,4,,0\n"), refuses("hosts.csv:2: cpu_overcommit:"));
  EXPECT_THAT(reading_hosts("a,1,4,,,200\n"), refuses("hosts.csv:2: watts:", "idle"));
  EXPECT_THAT(reading_hosts("a,1,4,,,1 2\nb,1,4\n"), refuses("hosts.csv:3: watts:", "for all or for none"));
  EXPECT_THAT(reading_hosts(""), refuses("lists no hosts"));
}

TEST_F(TraceFolders, NeedVmsAndSomeTime) {
  EXPECT_THAT(reading_vms(""), refuses("lists no VMs"));
  EXPECT_THAT(reading_vms("v,,,1,1\n"), refuses("vms.csv", "no time to replay"));
}

TEST_F(TraceFolders, WarnOfColumnsThatLookMisspelt) {
  dir.write("hosts.csv", "id,cpus,memory_gib,cpu_overcomit,vendor\na,1,1,4,x\n");
  read_with("vms.csv", "id,start,end,cpus,memory_gib,migrateable,image\nv,1,2,1,1,no,x\n");
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("did you mean cpu_overcommit?"), HasSubstr("\"vendor\" is ignored"),
                          AllOf(HasSubstr("vms.csv:1"), HasSubstr("did you mean migratable?"))));
}

TEST_F(TraceFolders, SortUsageAndRepeatItsLastValues) {
  const Trace trace = read_with("CPU.csv", "Time,V2,v1\n600,,30%\n0,10,\n300,20,\n");
  EXPECT_THAT(trace.usage.times, ElementsAre(0, 300'000, 600'000));
  EXPECT_THAT(trace.usage.vms, ElementsAre(1, 0));
  EXPECT_THAT(trace.usage.percents, ElementsAre(10, IsNan(), 20, IsNan(), 20, 30));
  EXPECT_EQ(trace.usage.end, 900'000);
  EXPECT_EQ(trace.begin, 0);
  EXPECT_EQ(trace.finish, 900'000);
}

TEST_F(TraceFolders, WarnOfUsageThatDoesNotMatchTheVms) {
  read_with("cpu.csv", "time,v1,gone\n0,250,1\n300,260,1\n");
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("\"gone\""), HasSubstr("cpu.csv:2: v1: 250"), HasSubstr("\"v2\"")));
}

TEST_F(TraceFolders, RefuseUsageThatCannotBeReplayed) {
  EXPECT_THAT(reading("cpu.csv", "time,v1\n0,1\n"), refuses("two rows"));
  EXPECT_THAT(reading("cpu.csv", "time,v1\n0,1\n0,2\n"), refuses("cpu.csv:3: time:", "line 2"));
  EXPECT_THAT(reading("cpu.csv", "time,v1\n0,-1\n"), refuses("cpu.csv:2: v1:", "negative"));
  EXPECT_THAT(reading("cpu.csv", "time,v1,v1\n"), refuses("two columns"));
  EXPECT_THAT(reading("cpu.csv", "time,vm,percent\n"), refuses("one column per id"));
  EXPECT_THAT(reading("cpu.csv", "time,v1\n0,1\n300000000,1\n"), refuses("last row's step", "years"));
}

TEST_F(TraceFolders, NeedExactlyOneOfEachFile) {
  EXPECT_THAT(reading("vms.csv.gz", ""), refuses("both vms.csv and vms.csv.gz"));
  EXPECT_THAT([&] { read_trace(dir / "vms.csv", warnings); }, refuses("is a file"));
  EXPECT_THAT([&] { read_trace(dir / "absent", warnings); }, refuses("absent: cannot be read"));
  std::filesystem::remove(dir / "hosts.csv");
  EXPECT_THAT([&] { read(); }, refuses("hosts.csv: is missing"));
}

TEST_F(TraceFolders, WarnOfAFileThatIsNearlyNamedRight) {
  for (const char* name :
       {"cpu.csv.txt", "CPU (1).csv", "cpus.csv", "failure.csv", "Host-States.csv", "rules.txt"}) {
    warnings.clear();
    read_with(name, "");
    EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr(std::string(name) + ": is ignored")));
    std::filesystem::remove(dir / name);
  }
  warnings.clear();
  dir.write("gpu.csv", "");
  read_with("vms.xlsx", "");
  EXPECT_THAT(warnings, testing::IsEmpty());
  std::filesystem::remove(dir / "vms.csv");
  EXPECT_THAT([this] { read(); }, refuses("vms.csv: is missing", "vms.xlsx"));
}

TEST_F(TraceFolders, WarnOfWhatWasProbablyNotMeant) {
  dir.write("hosts.csv", "id,cpus,memory_gib,rack\na,16,64,r1\nb,16,64,R 1\n");
  dir.write("vms.csv", "id,start,end,cpus,memory_gib\nv1,45335,45400,2,4\n");
  std::string usage = "time,v1\n";
  for (int day = 45'335; day < 45'365; ++day) usage += std::to_string(day) + ",0.4\n";
  read_with("cpu.csv", usage);
  EXPECT_THAT(warnings,
              testing::ElementsAre(testing::HasSubstr("two racks"), testing::HasSubstr("is a percent"),
                                   testing::HasSubstr("day numbers")));
}

TEST_F(TraceFolders, WarnOfTagsThatDifferOnlyInCase) {
  read_with("hosts.csv", "id,cpus,memory_gib,tags\na,16,64,ssd\nb,16,64,SSD\n");
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("two tags")));
}

TEST_F(TraceFolders, PartTagsAtNoBreakSpaces) {
  const Trace trace = read_with("hosts.csv", "id,cpus,memory_gib,tags\na,16,64,gpu\u00a0ssd\n");
  EXPECT_THAT(trace.hosts.front().tags, testing::ElementsAre("gpu", "ssd"));
}

TEST_F(TraceFolders, SuggestTheHostThatDiffersInCase) {
  EXPECT_THAT(reading_vms("v,,5,1,1,B,\n"), refuses("unknown host", "did you mean \"b\"?"));
}

}  // namespace
}  // namespace berth
