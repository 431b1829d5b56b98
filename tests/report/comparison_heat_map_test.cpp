#include "report/comparison/heat_map.h"

#include <gtest/gtest.h>

#include "report/comparison/comparison.h"
#include "report/example_comparison.h"

namespace berth {
namespace {

TEST(HeatMapPacking, ALetterIsTwoPercentAndRepeatsAreCountedAcrossRows) {
  const HeatMap map{
      {{"a", {{.on = 1, .load = 0.5}, {.on = 1, .load = 1}}}, {"b", {{.on = 1, .load = 9}, {}}}}};
  EXPECT_EQ(packed_shares(map, &HeatMap::Cell::on), "q3?");
  EXPECT_EQ(packed_shares(map, &HeatMap::Cell::load), "Xq~?");
  EXPECT_EQ(packed_shares(map, &HeatMap::Cell::failed), "?4");
  EXPECT_EQ(packed_shares({}, &HeatMap::Cell::on), "");
}

TEST(HeatMapPacking, ABriefOverloadIsKept) {
  EXPECT_EQ(packed_shares({{{"a", {{.overloaded = 1e-5F}}}}}, &HeatMap::Cell::overloaded), "@");
}

TEST(HeatMapPacking, SixFullMapsOfRestlessLoadAddLittleToAPage) {
  Comparison comparison = example_energy_comparison();
  comparison.runs.resize(6, comparison.runs.back());
  const std::size_t before = comparison_html(comparison).size();
  HeatMap::Row row{.label = "host"};
  for (int column = 0; column < 360; ++column)
    row.cells.push_back({.on = 1, .load = static_cast<float>(column * 7 % 50) / 50});
  for (RunResult& run : comparison.runs) run.heat_map.rows.assign(HeatMap::kMaxRows, row);
  EXPECT_LT(comparison_html(comparison).size() - before, 300'000U);
}

TEST(HeatMapPacking, ARowsLabelStaysText) {
  Comparison comparison = example_energy_comparison();
  comparison.runs[0].heat_map.rows[0].label = "</script><img src=x>";
  const std::string page = comparison_html(comparison);
  EXPECT_EQ(page.find("<img"), std::string::npos);
  EXPECT_NE(page.find(R"("labels":["\u003c/script>)"), std::string::npos);
}

}  // namespace
}  // namespace berth
