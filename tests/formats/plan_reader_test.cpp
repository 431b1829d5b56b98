#include "formats/plan_reader.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

NamedPlan plan_with(const std::string& actions, const std::string& more = "") {
  return read_plan(parse_json(
      R"({"cluster": "lab", "created": "2026-03-01T02:00:00Z", "actions": [)" + actions + "]" + more + "}",
      "plan.json", "a plan"));
}

TEST(PlanReader, ActionsWithoutAfterRunOneAtATime) {
  const NamedPlan plan = plan_with(
      R"({"type": "power_on", "host": "c", "reason": "r"}, {"type": "migrate", "vm": 101, "from": "a", "to": "c", "reason": "r"})");
  EXPECT_EQ(plan.actions[1].deed(), "Migrate 101 from a to c");
  EXPECT_THAT(plan.actions[1].after, ElementsAre(0));
  EXPECT_EQ(plan.copying.mode, CopyMode::kPreCopy);
}

TEST(PlanReader, IdsSurviveTheDeletionOfOtherActions) {
  const NamedPlan plan = plan_with(
      R"({"id": 3, "type": "close", "host": "a", "reason": "r", "after": []}, {"id": 7, "type": "close", "host": "b", "reason": "r", "after": [3]})",
      R"(, "settings": {"copy_mode": "hybrid", "spare_hosts": 2})");
  EXPECT_THAT(plan.actions[1].after, ElementsAre(0));
  EXPECT_EQ(plan.copying.mode, CopyMode::kHybrid);
  EXPECT_EQ(plan.spare_hosts, 2);
}

TEST(PlanReader, ItTellsWhoseCpuUseWasKnown) {
  const NamedPlan plan = plan_with("", R"(, "hosts": [{"id": "a", "before": {"cpu_used_share": 0}},
                                                      {"id": "b", "before": {"cpu_used_share": null}}])");
  EXPECT_THAT(plan.measured_hosts, ElementsAre("a"));
}

TEST(PlanReader, ErrorsNameThePlace) {
  const auto refuses = [](const std::string& actions, const std::string& more, const std::string& message) {
    EXPECT_THAT([&] { plan_with(actions, more); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  refuses(R"({"type": "close", "host": "a", "reason": "r", "after": [1]})", "",
          "after[0]: names no earlier action");
  refuses(R"({"type": "close", "host": "a", "reason": "r", "aftr": []})", "", "did you mean after");
  refuses(R"({"type": "migrate", "vm": "v", "from": "a", "reason": "r"})", "", "actions[0]");
  refuses("", R"(, "version": 2)", "version");
  EXPECT_THAT([] { read_plan(parse_json(R"({"hosts": []})", "cluster.json", "a plan")); },
              ThrowsMessage<InputError>(HasSubstr("berth plan --json")));
}

}  // namespace
}  // namespace berth
