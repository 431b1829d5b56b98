#include "app/serve/learning/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace berth::serve {
namespace {

// Student's t for the fewest groups: luck alone passes it at most one time in twenty.
constexpr double kStandardErrors = 2.02;

}  // namespace

void Trial::add(std::int64_t group, double challenger_loss, double champion_loss) {
  Group& sums = groups_[group];
  sums.cases += 1;
  sums.challenger += challenger_loss;
  sums.champion += champion_loss;
}

Evidence Trial::evidence(const std::string& measure, double least_share, const std::string& data,
                         const std::string& champion) const {
  ensure(can_be_judged(), "a trial has enough groups");
  Group all;
  for (const auto& [key, group] : groups_)
    all = {all.cases + group.cases, all.challenger + group.challenger, all.champion + group.champion};
  Evidence found{.measure = measure,
                 .challenger = all.challenger / all.cases,
                 .champion = all.champion / all.cases,
                 .cases = std::llround(all.cases)};
  const double gain = found.champion - found.challenger;
  double squares = 0;
  for (const auto& [key, group] : groups_)
    squares += std::pow(group.champion - group.challenger - group.cases * gain, 2);
  const double standard_error = std::sqrt(squares * ratio(groups_.size(), groups_.size() - 1)) / all.cases;
  found.margin = std::max(kStandardErrors * standard_error, least_share * found.champion);

  const char* const no_win =
      gain > 0 ? "that gain could be luck, or is too small to matter" : "it is no better";
  found.text = fmt::format(
      "On {}, which neither had learned from, its {} was {:.3g} against {:.3g} for {}, so {}.", data, measure,
      found.challenger, found.champion, champion, challenger_won(found) ? "it wins" : no_win);
  return found;
}

}  // namespace berth::serve
