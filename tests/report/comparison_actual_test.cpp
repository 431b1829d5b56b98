#include <gmock/gmock.h>

#include "report/comparison.h"
#include "report/comparison_wording.h"
#include "report/example_comparison.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Comparison with_actual(Comparison comparison, RunResult actual, RecordCoverage record = {1, 1, 0}) {
  actual.record = record;
  actual.move_budget = 0;
  comparison.runs.push_back(std::move(actual));
  return comparison;
}

TEST(ActualRow, IsWhatHostsAreComparedWith) {
  const Comparison comparison = with_actual(example_comparison(), example_run("actual", 120));
  EXPECT_THAT(
      conclusion(comparison),
      StartsWith("dvla needed the fewest hosts: 90.0 on average, 25.0% fewer than the fleet really used"));
  EXPECT_THAT(comparison_text(comparison), AllOf(HasSubstr("-25.00%"), Not(HasSubstr("unknown"))));
}

TEST(ActualRow, NeverWinsButIsNotHiddenWhenItDidBetter) {
  EXPECT_THAT(conclusion(with_actual(example_comparison(), example_run("actual", 81))),
              AllOf(StartsWith("dvla needed"), HasSubstr("11.1% more than the fleet really used")));
  EXPECT_THAT(conclusion(with_actual(example_energy_comparison(), example_energy_run("actual", 80, 3, 0, 0))),
              StartsWith("lr-mmt used the least energy: 100.0 kWh, 25.0% more than the fleet really used"));
}

TEST(ActualRow, IsWhatSavingsAreAgainst) {
  const Comparison comparison =
      with_actual(example_energy_comparison(), example_energy_run("actual", 125, 6, 0, 2));
  EXPECT_THAT(conclusion(comparison), HasSubstr("20.0% less than the fleet really used"));
  EXPECT_THAT(comparison_text(comparison), HasSubstr("-60.0%"));
}

TEST(ActualRow, SaysWhatItsRecordDoesNotKnow) {
  Comparison comparison = with_actual(example_comparison(), example_run("actual", 120), {0.75, 0.5, 3});
  comparison.trace.survivors_only = true;
  comparison.trace.caveats = {"From the export."};
  EXPECT_THAT(caveats(comparison),
              Contains(AllOf(HasSubstr("25.0% of VM-hours"), HasSubstr("leaves out 3 VMs"),
                             HasSubstr("50.0% of the hosts' time"))));
  EXPECT_THAT(caveats(comparison), Contains("From the export."));
  EXPECT_THAT(conclusion(comparison), AllOf(HasSubstr("Up to 50% of the actual row is assumed"),
                                            EndsWith("is not the whole history.")));
  EXPECT_THAT(comparison_json(comparison),
              AllOf(HasSubstr(R"("record_placed_share": 0.75)"), HasSubstr(R"("rejected": null)")));
}

TEST(EstimatedWatts, LabelEnergyAndSavingsInEveryForm) {
  Comparison comparison = example_energy_comparison();
  EXPECT_THAT(comparison_text(comparison), Not(HasSubstr("stimated")));
  comparison.trace.watts_estimated = true;
  EXPECT_THAT(conclusion(comparison), HasSubstr("an estimated 100.0 kWh"));
  EXPECT_THAT(comparison_text(comparison), HasSubstr("savings are estimated"));
  EXPECT_THAT(comparison_html(comparison), HasSubstr("Estimated energy"));
  EXPECT_THAT(comparison_json(comparison), HasSubstr(R"("watts_estimated": true)"));
}

}  // namespace
}  // namespace berth
