#include "report/comparison/energy.h"

#include <gmock/gmock.h>

#include <sstream>

#include "report/comparison/comparison.h"
#include "report/comparison/operations.h"
#include "report/comparison/wording.h"
#include "report/example_comparison.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class EnergyReport : public testing::Test {
 protected:
  std::string text() const { return comparison_text(comparison); }
  bool page_has(const std::string& id) const {
    return comparison_html(comparison).find("id=\"" + id + '"') != std::string::npos;
  }

  Comparison comparison = example_energy_comparison();
  RunResult& best_fit = comparison.runs[0];
  RunResult& lr_mmt = comparison.runs[1];
  RunResult& berth = comparison.runs[2];
};

TEST_F(EnergyReport, LeadsWithEnergyAndCostAgainstTheRunThatLeftEveryHostOn) {
  EXPECT_THAT(text(), ContainsRegex("seed 7.\n\n[^\n]*\nPolicy +\\(kWh\\) +saved +Cost +saved"));
  EXPECT_THAT(text(), ContainsRegex("\nbest-fit +200.0 +- +40.00 +- +10.0 +0.00% +0 +0 +0\n"));
  EXPECT_THAT(text(), ContainsRegex("\nberth +120.0 +40.0% +24.00 +40.0% +5.0 +0.50% +300 +0 +0\n"));
  EXPECT_THAT(text(), HasSubstr("Savings are against best-fit, which left every host on."));
  EXPECT_THAT(text(), HasSubstr("Cost is energy at 0.2 per kWh."));
  EXPECT_THAT(text(), HasSubstr("lr-mmt and berth had no cap on migrations."));
}

TEST_F(EnergyReport, TheLeastEnergyIsToldWithItsOverloadAndAGentlerRun) {
  EXPECT_EQ(conclusion(comparison),
            "lr-mmt used the least energy: 100.0 kWh, 50.0% less than best-fit with every host on, at a cost "
            "of 20.00 against 40.00. It made 9,000 migrations, was overloaded for 6.00% of its host-hours "
            "(best-fit: none) and kept no VM waiting. berth had less overload (0.50%), for 120.0 kWh.");
  for (const Row& row : energy_table(comparison).rows) EXPECT_EQ(row.kind, RowKind::kPlain);
}

TEST_F(EnergyReport, ASavingIsNeverToldWithoutWhatItDidToVms) {
  lr_mmt.waited = 12;
  lr_mmt.wait_s = 1800;
  lr_mmt.batch = {.missed_deadlines = 3};
  lr_mmt.web = {.vm_hours = 200, .very_slow_hours = 50};
  lr_mmt.failures = {.crashed_vms = 2, .lost_work_hours = 4};
  EXPECT_THAT(conclusion(comparison),
              HasSubstr("kept 12 VMs waiting for 30m in all, missed 3 deadlines, left web VMs very slow for "
                        "25.0% of their time, had 2 VMs crash on failed hosts and lost 4h of work."));
}

TEST_F(EnergyReport, ALittleOverloadDoesNotReadAsNone) {
  lr_mmt.overload_share = 1e-6;
  EXPECT_THAT(text(), HasSubstr(" <0.01% "));
  EXPECT_THAT(conclusion(comparison), HasSubstr("overloaded for under 0.01%"));
  berth.overload_share = 1e-7;
  EXPECT_THAT(conclusion(comparison), Not(HasSubstr("less overload")));
}

TEST_F(EnergyReport, ARunThatRejectedVmsIsCreditedWithNoSaving) {
  lr_mmt.rejected = 1;
  EXPECT_THAT(text(), ContainsRegex("\nlr-mmt \\* +100.0 +- +20.00 +- "));
  EXPECT_THAT(conclusion(comparison),
              StartsWith("berth used the least energy of those that placed every VM"));
  best_fit.rejected = berth.rejected = 2;
  EXPECT_EQ(conclusion(comparison), "Every policy rejected at least 1 VM, so none can be called the best.");
}

TEST_F(EnergyReport, PenaltiesCanMakeAnotherRunTheCheapest) {
  EXPECT_THAT(text(), Not(HasSubstr("Cost in parts")));
  lr_mmt.money = {.energy = 20, .hosts = 1, .penalties = 29};
  EXPECT_THAT(text(), ContainsRegex("\nlr-mmt +100.0 +50.0% +50.00 +-25.0% "));
  EXPECT_THAT(text(), ContainsRegex("\nlr-mmt +20.00 +1.00 +29.00 +50.00\n"));
  EXPECT_THAT(conclusion(comparison), EndsWith("berth cost the least: 24.00."));
}

TEST_F(EnergyReport, NoSavingIsClaimedWithoutARunThatLeftEveryHostOn) {
  best_fit.least_hosts_on = 9;
  EXPECT_THAT(text(), AllOf(Not(HasSubstr("saved")), HasSubstr("no saving is shown")));
  EXPECT_THAT(conclusion(comparison),
              StartsWith("lr-mmt used the least energy: 100.0 kWh, at a cost of 20.00."));
}

TEST_F(EnergyReport, AHostThatFailedWasNotSwitchedOff) {
  best_fit.least_hosts_on = 9;
  best_fit.failures = {.host_failures = 1};
  best_fit.heat_map.rows[0].cells = {{.on = 1}, {.on = 0.25, .failed = 0.75}};
  EXPECT_EQ(reference_run(comparison), &best_fit);
  best_fit.heat_map.rows[0].cells[0].on = 0.9F;
  EXPECT_EQ(reference_run(comparison), nullptr);
}

TEST_F(EnergyReport, ALoneRunOrATieIsNotCalledTheLeast) {
  berth.energy_kwh = 100;
  EXPECT_THAT(conclusion(comparison), StartsWith("lr-mmt tied for the least energy"));
  best_fit.energy_kwh = 100;
  EXPECT_THAT(conclusion(comparison), StartsWith("Every policy used as much energy as best-fit: 100.0 kWh"));
  comparison.runs.resize(1);
  EXPECT_EQ(conclusion(comparison),
            "best-fit used 100.0 kWh, at a cost of 40.00. It moved no VM, overloaded no host and kept no VM "
            "waiting.");
}

TEST_F(EnergyReport, PackingAndLifetimesAreLeftOutUnlessVmsArrive) {
  berth.long_lived_density = 0.5;
  EXPECT_THAT(text(), Not(ContainsRegex("lower bound|density|Long-lived")));
  for (const char* id : {"hosts-chart", "debt-chart", "lifetimes", "predictions"})
    EXPECT_FALSE(page_has(id)) << id;
  ++comparison.trace.vms;
  EXPECT_THAT(text(), AllOf(HasSubstr("lower bound"), HasSubstr("Long-lived")));
  for (const char* id : {"hosts-chart", "debt-chart", "lifetimes"}) EXPECT_TRUE(page_has(id)) << id;
}

TEST_F(EnergyReport, ShowsAlertsMigrationTimeServiceAndFailures) {
  EXPECT_THAT(text(), Not(ContainsRegex("Failing|Service|Failures")));
  berth.alerts = {.failing = {1, 0.5}, .hot = {7, 2.5}, .idle = {3, 40}};
  berth.power_ons = 6;
  berth.migration_s = 7200;
  berth.migration_downtime_s = 0.25;
  berth.batch = {.finished = 90, .missed_deadlines = 2, .delay_hours = 3};
  berth.web = {.vm_hours = 200, .slow_hours = 20, .very_slow_hours = 2, .down_hours = 1};
  berth.failures = {
      .host_failures = 1, .crashed_vms = 4, .checkpoints = 8, .outage_s = 600, .lost_work_hours = 5};
  EXPECT_THAT(text(), ContainsRegex("\nberth +5 +6 +40.0% +7 +2.5 +3 +40.0 +1 +0.5\n"));
  EXPECT_THAT(text(), ContainsRegex("\nberth +0 +2h +250ms +0\n"));
  EXPECT_THAT(text(), ContainsRegex("\nberth +90 +2 +3h +10.00% +1.00% +0.50%\n"));
  EXPECT_THAT(text(), ContainsRegex("\nberth +1 +4 +8 +10m +5h\n"));
}

TEST_F(EnergyReport, LoadWithoutPowerKeepsTheHostsFirstAndAddsTheHeatMap) {
  for (RunResult& run : comparison.runs) {
    run.energy_kwh.reset();
    run.money.reset();
  }
  EXPECT_THAT(text(),
              AllOf(HasSubstr("lower bound"), HasSubstr("alerts"), Not(ContainsRegex("kWh|Power-ons"))));
  EXPECT_TRUE(page_has("heat-map-0"));
  EXPECT_FALSE(page_has("power-chart"));
}

TEST_F(EnergyReport, FitsTheTerminalForALargeFleet) {
  berth.policy = "gp-threshold";
  best_fit.energy_kwh = 2'000'000;
  best_fit.money = {.energy = 400'000};
  berth.energy_kwh = 1'234'567;
  berth.money = {.energy = 246'913};
  berth.mean_hosts_on = 9000;
  berth.wait_s = 1e6;
  berth.alerts = {.failing = {1000, 1e4}, .hot = {100'000, 1e5}, .idle = {100'000, 1e6}};
  std::istringstream lines(text());
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), kTerminalWidth) << line;
}

TEST_F(EnergyReport, ThePageHasEveryElementThatItsScriptLooksUp) {
  const std::string page = comparison_html(comparison);
  for (const std::string id : {"hosts-on-chart", "power-chart", "load-chart", "overload-chart", "heat-key"}) {
    EXPECT_TRUE(page_has(id)) << id;
    EXPECT_NE(page.find("(\"" + id + "\")"), std::string::npos) << id;
  }
  EXPECT_TRUE(page_has("heat-map-2"));
}

}  // namespace
}  // namespace berth
