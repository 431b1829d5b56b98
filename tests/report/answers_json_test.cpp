#include <gtest/gtest.h>

#include "report/example_answers.h"
#include "support/json_at.h"

namespace berth {
namespace {

TEST(PlanJson, NumbersActionsFromOneAndNamesThingsByTheirIds) {
  const std::string json = plan_json(example_inquiry(), example_plan());
  EXPECT_EQ(at(json, "/actions/0/type"), R"("close")");
  EXPECT_EQ(at(json, "/actions/1/type"), R"("power_on")");
  EXPECT_EQ(at(json, "/actions/1/host"), R"("c")");
  EXPECT_EQ(at(json, "/actions/2"),
            R"({"after":[1,2],"downtime_s":0.045,"estimate_s":39.25,"from":"a","id":3,"needs_approval":true,)"
            R"("platform_chooses":false,"reason":"a is drained","to":"c","type":"migrate","vm":"101"})");
  EXPECT_EQ(at(json, "/blockers/0/subject"), R"("db")");
  EXPECT_EQ(at(json, "/blockers/0/ruled_out/0/constraint"), R"("missing_tag")");
  EXPECT_EQ(at(json, "/stopped_left"), R"(["golden"])");
}

TEST(PlanJson, SaysWhatWasAskedAndCarriesEveryWarning) {
  Inquiry inquiry = example_inquiry();
  inquiry.warnings = {"odd input"};
  const std::string json = plan_json(inquiry, example_plan());
  EXPECT_EQ(at(json, "/version"), "1");
  EXPECT_EQ(at(json, "/cluster"), R"("lab")");
  EXPECT_EQ(at(json, "/created"), R"("1971-01-01T00:00:00Z")");
  EXPECT_EQ(at(json, "/goal"), R"("relieve")");
  EXPECT_EQ(at(json, "/settings/drain"), R"(["a"])");
  EXPECT_EQ(at(json, "/settings/max_moves"), "null");
  EXPECT_EQ(at(json, "/warnings"), R"(["odd input","no spare room"])");
}

TEST(PlanJson, GivesUnknownUseAsNull) {
  const std::string json = plan_json(example_inquiry(), example_plan());
  EXPECT_EQ(at(json, "/hosts/0/before/cpu_used_share"), "0.4");
  EXPECT_EQ(at(json, "/hosts/0/before/memory_used_share"), "null");
  EXPECT_EQ(at(json, "/hosts/0/after/state"), R"("maintenance")");
}

TEST(PlanJson, KeepsEmptyListsAndSurvivesBadBytes) {
  const std::string json = plan_json(example_inquiry(), {.summary = "Fine \xff."});
  EXPECT_EQ(at(json, "/summary"), "\"Fine \ufffd.\"");
  for (const char* list : {"/actions", "/blockers", "/warnings", "/notes"}) EXPECT_EQ(at(json, list), "[]");
}

TEST(PlacementJson, NamesTheBestHostOrNull) {
  const std::string json = placement_json(example_inquiry(), example_ranking());
  EXPECT_EQ(at(json, "/host"), R"("b")");
  EXPECT_EQ(at(json, "/best/1/keeps_spare"), "false");
  EXPECT_EQ(at(json, "/best/0/terms/0"), R"({"score":1.5,"term":"Fullness"})");
  EXPECT_EQ(at(placement_json(example_inquiry(), {}), "/host"), "null");
}

TEST(ExplanationJson, LeavesOutAnOrderThatOnlyTheWholePlanCouldResolve) {
  const std::string json = explanation_json(example_inquiry(), example_explanation());
  EXPECT_EQ(at(json, "/current/host"), R"("a")");
  EXPECT_EQ(at(json, "/alternatives/best/0/host"), R"("b")");
  EXPECT_EQ(at(json, "/planned/0/to"), R"("c")");
  EXPECT_EQ(json.find("\"after\""), std::string::npos);
}

TEST(CapacityJson, GivesTheSizeTheLimitsAndEachFailure) {
  const std::string json = capacity_json(example_inquiry(), example_capacity(), true);
  EXPECT_EQ(at(json, "/size"), R"({"assumed":true,"cpus":2.0,"memory_gib":0.5})");
  EXPECT_EQ(at(json, "/hosts/1"), R"({"id":"b","limit":"cpus","more_vms":5})");
  EXPECT_EQ(at(json, "/failures/1"),
            R"({"hosts":["a"],"survivable":false,"tied":["db"],"without_room":["101"]})");
  EXPECT_EQ(at(json, "/fatal_combination"), "null");
}

}  // namespace
}  // namespace berth
