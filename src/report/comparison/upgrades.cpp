#include "report/comparison/upgrades.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/comparison/metrics.h"
#include "report/comparison/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

using Run = const RunResult&;

Metric count_metric(std::string heading, std::size_t UpgradeResult::* count) {
  return {std::move(heading),
          [count](Run run) { return run.upgrades ? whole_text(*run.upgrades.*count) : kAbsent; }};
}

}  // namespace

Table upgrades_table(const Comparison& comparison) {
  return table_of_known(
      comparison, {{"Scheduled by", [](Run run) { return run.upgrades ? run.upgrades->method : kAbsent; }},
                   count_metric("Completed", &UpgradeResult::completed),
                   count_metric("Cancelled", &UpgradeResult::cancelled),
                   count_metric("Still pending", &UpgradeResult::pending),
                   count_metric("Overruns", &UpgradeResult::overruns),
                   count_metric("Visits", &UpgradeResult::visits),
                   count_metric("Without moves", &UpgradeResult::visits_without_moves),
                   count_metric("Drain migrations", &UpgradeResult::drain_migrations)});
}

std::vector<std::string> upgrade_caveats(const Comparison& comparison) {
  for (Run run : comparison.runs) {
    if (!run.upgrades) continue;
    return {std::string("Migrations include the drains for upgrades, which ") +
            (run.upgrades->drains_capped ? "spent from the same budget." : "had no cap.")};
  }
  return {};
}

std::string upgrade_conclusion(const Comparison& comparison) {
  std::vector<std::size_t> counts;
  for (Run run : comparison.runs) {
    if (run.upgrades) counts.push_back(run.upgrades->completed);
  }
  if (counts.empty()) return "";
  const auto [fewest, most] = std::ranges::minmax(counts);
  std::vector<std::string> best;
  for (Run run : comparison.runs) {
    if (run.upgrades && run.upgrades->completed == most) best.push_back(run_label(run));
  }
  if (fewest == most) {
    return fmt::format(" {} completed {}.", best.size() == 1 ? best.front() : "Every policy",
                       quantity_text(most, "upgrade"));
  }
  return fmt::format(" {} completed the most upgrades: {}, where the fewest were {}.", list_text(best),
                     whole_text(most), whole_text(fewest));
}

}  // namespace berth
