#include <gmock/gmock.h>

#include "report/comparison/comparison.h"
#include "report/comparison/wording.h"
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

Comparison with_breach_by(Comparison comparison, std::string_view policy) {
  for (RunResult& run : comparison.runs) {
    run.breaches_more = !run.record && (policy.empty() || run.policy == policy);
    run.breach_vm_hours = run.breaches_more ? 12.5 : 2;
  }
  return comparison;
}

TEST(Breaches, BarARowFromTheHeadlineAndShowInEveryForm) {
  const Comparison hosts =
      with_breach_by(with_actual(example_comparison(), example_run("actual", 120)), "dvla");
  EXPECT_THAT(conclusion(hosts),
              AllOf(Not(HasSubstr("dvla")), HasSubstr("kept the rules as well as the fleet")));
  const Comparison energy = with_breach_by(
      with_actual(example_energy_comparison(), example_energy_run("actual", 125, 6, 0, 2)), "lr-mmt");
  EXPECT_THAT(conclusion(energy),
              AllOf(Not(HasSubstr("lr-mmt")), HasSubstr("for 2.0 VM-hours (actual: 2.0)")));
  for (const std::string& form :
       {comparison_text(hosts), comparison_html(hosts), comparison_text(energy), comparison_html(energy)})
    EXPECT_THAT(form, AllOf(HasSubstr("breach"), HasSubstr("12.5"), HasSubstr("! Broke hard rules")));
  EXPECT_THAT(comparison_text(energy), HasSubstr("lr-mmt !"));
  EXPECT_THAT(comparison_json(hosts), AllOf(HasSubstr(R"("breach_vm_hours": 12.5)"),
                                            HasSubstr(R"("breaches_more_than_actual": true)")));
  EXPECT_THAT(conclusion(with_breach_by(energy, "")), HasSubstr("so none can be called the best"));
}

TEST(KeptOnHosts, AreWhyTheHeadlineHasNoSaving) {
  Comparison comparison = example_energy_comparison();
  EXPECT_THAT(conclusion(comparison), Not(HasSubstr("keep_on")));
  comparison.trace.all_kept_on = true;
  EXPECT_THAT(conclusion(comparison), HasSubstr("Every host is marked keep_on"));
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
