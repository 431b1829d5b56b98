#include "report/comparison/comparison.h"

#include <gmock/gmock.h>

#include <sstream>

#include "report/comparison/tables.h"
#include "report/comparison/wording.h"
#include "report/example_comparison.h"

namespace berth {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ComparisonReport : public testing::Test {
 protected:
  std::string text() const { return comparison_text(comparison); }

  Comparison comparison = example_comparison();
  RunResult& best_fit = comparison.runs[0];
  RunResult& dvla = comparison.runs[1];
};

TEST_F(ComparisonReport, ListsEachPolicyAndTheLowerBoundAgainstBestFit) {
  EXPECT_THAT(text(), ContainsRegex("\ndvla +90.0 +110 +9,000 +-10.00% +80.00% +1,234 +0\n"));
  EXPECT_THAT(text(), ContainsRegex("\nlower bound +80.0 +95 +8,000 +-20.00%\n"));
}

TEST_F(ComparisonReport, ConcludesWithTheBestPolicyAndWhatItCost) {
  EXPECT_EQ(conclusion(comparison),
            "dvla needed the fewest hosts: 90.0 on average, 10.0% fewer than best-fit and 12.5% above the "
            "lower bound, with 1,234 migrations.");
}

TEST_F(ComparisonReport, SaysThatFiguresAreSimulatedAndWhenTheTraceIsSynthetic) {
  EXPECT_THAT(text(), HasSubstr("simulated"));
  EXPECT_THAT(text(), Not(HasSubstr("synthetic")));
  comparison.trace.synthetic = true;
  EXPECT_THAT(text(), HasSubstr("synthetic"));
  EXPECT_THAT(comparison_html(comparison), HasSubstr("Synthetic trace"));
}

TEST_F(ComparisonReport, ARunThatRejectedVmsIsFlaggedAndNeverTheBest) {
  dvla.rejected = 1;
  EXPECT_THAT(text(), ContainsRegex("\ndvla \\* +90.0 +110 +9,000 +- "));
  EXPECT_THAT(text(), HasSubstr("not comparable"));
  EXPECT_THAT(comparison_html(comparison), HasSubstr(R"("label":"dvla *")"));
  EXPECT_THAT(conclusion(comparison), StartsWith("Only best-fit placed every VM"));
  EXPECT_EQ(hosts_table(comparison).rows[1].kind, RowKind::kFlagged);
}

TEST_F(ComparisonReport, NothingIsMeasuredAgainstABestFitThatRejectedVms) {
  best_fit.rejected = 3;
  EXPECT_THAT(text(), Not(HasSubstr("Against")));
  dvla.rejected = 2;
  EXPECT_EQ(conclusion(comparison), "Every policy rejected at least 2 VMs, so none can be called the best.");
}

TEST_F(ComparisonReport, ATieHasNoSingleWinner) {
  comparison.runs = {example_run("best-fit", 80), example_run("lava", 80)};
  EXPECT_EQ(conclusion(comparison), "Every policy needed 80.0 hosts on average, level with the lower bound.");
  comparison.runs.push_back(example_run("spread", 110));
  EXPECT_THAT(conclusion(comparison), StartsWith("best-fit and lava tied"));
}

TEST_F(ComparisonReport, ALonePolicyIsNotCalledTheBest) {
  comparison.runs = {example_run("lava", 100)};
  EXPECT_EQ(conclusion(comparison), "lava needed 100.0 hosts on average, 25.0% above the lower bound.");
  EXPECT_EQ(hosts_table(comparison).rows[0].kind, RowKind::kPlain);
}

TEST_F(ComparisonReport, AnEmptyReplaySaysThatThereIsNothingToCompare) {
  comparison = {.runs = {{.policy = "best-fit"}}};
  EXPECT_THAT(text(), HasSubstr("nothing to compare"));
  EXPECT_THAT(text(), Not(ContainsRegex("nan|inf|Long-lived|predictions")));
}

TEST_F(ComparisonReport, OracleRunsAreLabelledWhereverTheyAppear) {
  dvla.predictions->oracle = true;
  for (const Table& table : {hosts_table(comparison), long_lived_table(comparison),
                             predictions_table(comparison), notes_table(comparison, 1)}) {
    EXPECT_THAT(table_text(table), HasSubstr("dvla (oracle)"));
  }
  EXPECT_THAT(conclusion(comparison), StartsWith("dvla (oracle)"));
}

TEST_F(ComparisonReport, ShowsOverloadOnlyWhenKnownAndNeverAsAFalseZero) {
  EXPECT_THAT(text(), Not(HasSubstr("Overload")));
  dvla.overload_share = 0.016;
  EXPECT_THAT(text(), ContainsRegex("\nbest-fit [^\n]* -\ndvla [^\n]* 1.60%\n"));
}

TEST_F(ComparisonReport, SaysNothingOfEnergyOrLoadThatTheTraceLacks) {
  EXPECT_THAT(text(), Not(ContainsRegex("kWh|Cost|alerts|paused|Service|Failures")));
  const std::string page = comparison_html(comparison);
  for (const std::string id : {"power-chart", "load-chart", "heat-maps"})
    EXPECT_EQ(page.find("id=\"" + id + '"'), std::string::npos) << id;
}

TEST_F(ComparisonReport, NotesAreDatedWhenTheTraceIsAndCutShortWhenMany) {
  EXPECT_THAT(text(), HasSubstr("3d  the affinity group changed"));
  comparison.trace.dated = true;
  dvla.notes.resize(10);
  EXPECT_THAT(text(), HasSubstr("1970-01-04 00:00  the affinity group changed"));
  EXPECT_THAT(text(), HasSubstr("and 6 more"));
}

TEST_F(ComparisonReport, FitsTheTerminalWithEveryColumnAndALongName) {
  comparison.trace.name = std::string(300, 'x');
  dvla.wait_s = 12345.6;
  dvla.overload_share = 0.01;
  dvla.notes[0].text = std::string(300, 'y');
  std::istringstream lines(text());
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), kTerminalWidth) << line;
}

TEST_F(ComparisonReport, ThePageKeepsUsersTextAsText) {
  const std::string markup = "</script><img src=x onerror=alert(1)><!--\xff";
  comparison.trace.name = comparison.trace.lifetimes[0].label = dvla.policy = dvla.notes[0].text = markup;
  const std::string page = comparison_html(comparison);
  EXPECT_EQ(page.find("<img"), std::string::npos);
  EXPECT_EQ(page.find("<!--"), std::string::npos);
  EXPECT_NE(page.find("<h1>&#60;/script&#62;&#60;img"), std::string::npos);
  EXPECT_NE(page.find(R"("name":"\u003c/script>)"), std::string::npos);
}

TEST_F(ComparisonReport, ThePageLoadsNothingAndCreditsItsChartLibrary) {
  const std::string page = comparison_html(comparison);
  for (const char* reference : {" src=", " href=", "@import", "url("}) {
    EXPECT_EQ(page.find(reference), std::string::npos) << reference;
  }
  for (const char* notice : {"default-src 'none'", "Chart.js Contributors", "MIT License"}) {
    EXPECT_NE(page.find(notice), std::string::npos) << notice;
  }
}

TEST_F(ComparisonReport, ThePageHasEveryElementThatItsScriptLooksUp) {
  const std::string page = comparison_html(comparison);
  for (const std::string id :
       {"page-data", "policies", "timeline-legend", "hosts-chart", "excess-chart", "density-chart",
        "debt-chart", "lifetimes-chart", "lifetimes-legend", "predictions-chart", "predictions-legend"}) {
    EXPECT_NE(page.find("id=\"" + id + '"'), std::string::npos) << id;
    EXPECT_NE(page.find("(\"" + id + "\")"), std::string::npos) << id;
  }
}

}  // namespace
}  // namespace berth
