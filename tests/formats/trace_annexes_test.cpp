// A trace's tags, rules, record and labels.
#include <gtest/gtest.h>

#include "formats/trace/trace_writer.h"
#include "formats/trace_rig.h"
#include "support/input_errors.h"
#include "support/same_trace.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class TraceAnnexes : public TraceFolders {
 protected:
  Trace read_everything() {
    dir.write("hosts.csv",
              "id,cpus,memory_gib,rack,tags,keep_on,watts,watts_estimated\n"
              "a,16,64,r1,\"zone:hall%201, ssd ssd 5%25\",yes,100 200,true\nb,16,64,r2,,,100 200,\n");
    dir.write(
        "vms.csv",
        "id,start,end,cpus,memory_gib,requires,automation\nv1,100,200,2,4,ssd,Advise\n\"v,\"\"2\",,,1,1,,\n");
    dir.write("rules.json", R"({"rules": [
        {"type": "apart", "vms": ["v,\"2", "v1"], "level": "rack", "max": 2},
        {"id": "pair", "type": "together", "vms": ["v1"], "soft": true},
        {"type": "on_hosts", "vms": ["v1"], "hosts": ["b"]}]})");
    dir.write("placements.csv", "vm,start,end,host\nv1,150,200,b\nv1,100,150,a\nv1,150,150,a\n");
    dir.write("host_states.csv", "host,start,end,state\nb,50,300,ON\na,50,60,failed\n");
    dir.write("caveats.txt", "One.\n\nTwo.\n");
    return read_with("survivors.txt", "");
  }

  auto reading_placements(const std::string& rows) {
    return reading("placements.csv", "vm,start,end,host\n" + rows);
  }
};

TEST_F(TraceAnnexes, AreRead) {
  const Trace trace = read_everything();
  const HostSpec& host = trace.hosts.front();
  EXPECT_THAT(host.tags, ElementsAre("5%", "ssd", "zone:hall 1"));
  EXPECT_TRUE(host.keep_on && host.watts_estimated && trace.survivors_only);
  EXPECT_THAT(trace.vms[0].spec.needs->tags, ElementsAre("ssd"));
  EXPECT_EQ(trace.vms[0].spec.automation, Automation::kAdvise);
  EXPECT_THAT(trace.traits, IsEmpty());
  ASSERT_EQ(trace.rules.size(), 3);
  EXPECT_THAT(trace.rules[0], FieldsAre("rule-1", RuleType::kApart, ElementsAre(VmId(0), VmId(1)), IsEmpty(),
                                        RuleLevel::kRack, 2, false));
  EXPECT_THAT(trace.placements, ElementsAre(FieldsAre(0, 100'000, 150'000, HostId(0)),
                                            FieldsAre(0, 150'000, 150'000, HostId(0)),
                                            FieldsAre(0, 150'000, 200'000, HostId(1))));
  EXPECT_EQ(trace.host_periods.front().state, RecordedState::kFailed);
  EXPECT_EQ(std::pair(trace.begin, trace.finish), std::pair(50 * kSecond, 300 * kSecond));
  EXPECT_THAT(trace.caveats, ElementsAre("One.", "Two."));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(TraceAnnexes, SurviveTheWriterAndGoWhenAnotherTraceReplacesThem) {
  const Trace plain = read();
  const Trace trace = read_everything();
  const TempDir copy;
  write_trace(trace, copy.path());
  expect_same_trace(read_trace(copy.path(), warnings), trace);
  write_trace(plain, copy.path());
  expect_same_trace(read_trace(copy.path(), warnings), plain);
}

TEST_F(TraceAnnexes, BadCellsAreRefusedByPlace) {
  const std::string vms = "id,start,end,cpus,memory_gib,requires,automation\nv1,1,2,1,1,";
  EXPECT_THAT(reading("vms.csv", vms + ",manual\n"),
              refuses("vms.csv:2: automation", "auto, advise or never"));
  EXPECT_THAT(reading("vms.csv", vms + "5%z,\n"), refuses("vms.csv:2: requires", "%25"));
  EXPECT_THAT(reading("vms.csv", vms + std::string(4097, 'x') + ",\n"), refuses("requires", "4096 bytes"));
  std::string tags;
  while (tags.size() <= 20'000) tags += "t ";
  EXPECT_THAT(reading("hosts.csv", "id,cpus,memory_gib,tags\na,1,1," + tags),
              refuses("hosts.csv:2: tags", "10000"));
  EXPECT_THAT(reading("hosts.csv", "id,cpus,memory_gib,watts_estimated\na,1,1,yes"),
              refuses("hosts.csv:2", "no watts"));
}

TEST_F(TraceAnnexes, BadRulesAreRefusedByPlace) {
  EXPECT_THAT(reading("rules.json", R"({"rules": [{"type": "apart", "vms": ["v1", "web"]}]})"),
              refuses("rules.json: rules[0].vms[1]", "nothing in vms.csv"));
  EXPECT_THAT(reading("rules.json", "[]"), refuses("rules.json", R"({"rules")"));
  EXPECT_THAT(reading("rules.json", R"({"version": 2})"), refuses("upgrade Berth"));
}

TEST_F(TraceAnnexes, ABadRecordIsRefusedByPlace) {
  EXPECT_THAT(reading_placements("v9,100,200,a\n"), refuses("placements.csv:2: vm", "unknown VM"));
  EXPECT_THAT(reading_placements("v1,100,200,c\n"), refuses("placements.csv:2: host", "unknown host"));
  EXPECT_THAT(reading_placements("v1,100,200,\n"), refuses("placements.csv:2: host", "empty"));
  EXPECT_THAT(reading_placements("v1,100,201,a\n"), refuses("placements.csv:2", "outside"));
  EXPECT_THAT(reading_placements("v1,150,140,a\n"), refuses("placements.csv:2: end", "before"));
  EXPECT_THAT(reading_placements("v1,140,200,a\nv2,0,900,a\nv1,100,150,b\n"),
              refuses("placements.csv:2", "line 4"));
  dir.write("placements.csv", "vm,start,end,host\n");
  EXPECT_THAT(reading("host_states.csv", "host,start,end,state\na,1,2,up\n"),
              refuses("host_states.csv:2: state", "write one of: on, off"));
}

TEST_F(TraceAnnexes, WhatIsProbablyNotMeantGetsAWarning) {
  dir.write("vms.csv", "id,start,end,cpus,memory_gib,requires\nv1,1,2,1,1,gpu\nv2,1,2,1,1,fpga\n");
  dir.write("host_states.csv", "host,start,end,state\na,1,2,on\n");
  read_with("rules.json", R"({"rules": [{"type": "apart", "vms": ["v1"], "level": "rack"}]})");
  EXPECT_THAT(warnings,
              UnorderedElementsAre(HasSubstr("vms.csv:2: requires the tag \"gpu\""),
                                   HasSubstr("without placements.csv"), HasSubstr("count as one rack")));
}

}  // namespace
}  // namespace berth
