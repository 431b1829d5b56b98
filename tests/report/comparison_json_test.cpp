#include "report/comparison/comparison_json.h"

#include <gtest/gtest.h>

#include "report/comparison/comparison.h"
#include "report/example_comparison.h"
#include "support/json_at.h"

namespace berth {
namespace {

TEST(ComparisonJson, GivesMetricsFlatWithSharesAsFractionsAndTimesInSeconds) {
  const std::string json = comparison_json(example_comparison());
  EXPECT_EQ(at(json, "/version"), "1");
  EXPECT_EQ(at(json, "/trace/finish_s"), "360000.0");
  EXPECT_EQ(at(json, "/lower_bound/peak_hosts"), "95");
  EXPECT_EQ(at(json, "/runs/1/policy"), R"("dvla")");
  EXPECT_EQ(at(json, "/runs/1/packing_density"), "0.8");
  EXPECT_EQ(at(json, "/runs/1/migrations"), "1234");
  EXPECT_EQ(at(json, "/runs/1/remaining_accuracy"), "0.92");
  EXPECT_EQ(at(json, "/runs/1/notes/0/time_s"), "259200.0");
  EXPECT_EQ(json.find("timeline"), std::string::npos);
}

TEST(ComparisonJson, AbsentMetricsAreNull) {
  const std::string json = comparison_json(example_comparison());
  for (const std::string key :
       {"energy_kwh", "overload_share", "predictions", "initial_scored", "money", "money_hosts", "mean_load",
        "alerts_hot", "batch_finished", "web_vm_hours", "outage_s"}) {
    EXPECT_EQ(at(json, "/runs/0/" + key), "null") << key;
  }
}

TEST(ComparisonJson, GivesMoneyAlertsServiceAndFailuresFlatAndNoHeatMap) {
  Comparison comparison = example_energy_comparison();
  RunResult& run = comparison.runs[1];
  run.money = {.energy = 20, .hosts = 2, .penalties = 0.5};
  run.alerts = {.hot = {.count = 7, .host_hours = 2.5}};
  run.batch = {.missed_deadlines = 3};
  run.web = {.very_slow_hours = 1.5};
  run.failures = {.crashed_vms = 4};
  const std::string json = comparison_json(comparison);
  for (const auto& [key, value] : {std::pair<std::string, std::string>("money", "22.5"),
                                   {"money_penalties", "0.5"},
                                   {"alerts_hot", "7"},
                                   {"alerts_hot_host_hours", "2.5"},
                                   {"batch_missed_deadlines", "3"},
                                   {"web_very_slow_hours", "1.5"},
                                   {"crashed_vms", "4"},
                                   {"move_budget", "null"}}) {
    EXPECT_EQ(at(json, "/runs/1/" + key), value) << key;
  }
  EXPECT_EQ(at(json, "/runs/0/move_budget"), "0.0");
  EXPECT_EQ(at(json, "/price_per_kwh"), "0.2");
  EXPECT_EQ(json.find("heat_map"), std::string::npos);
}

TEST(ComparisonJson, SaysWhereEachRunsPredictionsCameFrom) {
  Comparison comparison = example_comparison();
  EXPECT_EQ(at(comparison_json(comparison), "/runs/1/predictions"), R"("learned")");
  comparison.runs[1].predictions->oracle = true;
  EXPECT_EQ(at(comparison_json(comparison), "/runs/1/predictions"), R"("oracle")");
}

TEST(ComparisonJson, BrokenTextIsReplacedAndTheDocumentStaysValid) {
  Comparison comparison = example_comparison();
  comparison.trace.name = "caf\xe9";
  EXPECT_EQ(at(comparison_json(comparison), "/trace/name"), "\"caf\ufffd\"");
}

TEST(ComparisonJson, ChartsGetRoundedTimelinesWithGapsForWhatIsUnknown) {
  const std::string json = comparison_chart_json(example_comparison());
  EXPECT_EQ(at(json, "/runs/0/timeline/time_s"), "[180000.0,360000.0]");
  EXPECT_EQ(at(json, "/runs/0/timeline/packing_density"), "[0.1235,null]");
  EXPECT_EQ(at(json, "/lower_bound/timeline"), "[80.0,80.0]");
}

}  // namespace
}  // namespace berth
