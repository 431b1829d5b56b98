#include "report/forecast/terminal_plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "report/forecast/wording.h"
#include "report/terminal.h"

namespace berth {
namespace {

constexpr std::size_t kLines = 11;
constexpr std::size_t kForecastColumns = 12;
constexpr std::size_t kHistoryColumns = 60;
constexpr std::size_t kAxisColumns = 12;

// What one column of the plot shows. A sample has no band.
struct Mark {
  double lower = 0;
  double value = 0;
  double upper = 0;
};

std::vector<std::optional<Mark>> marks_of(const ForecastResult& result, std::size_t rows_per_column) {
  const Samples samples{result.samples()};
  const std::size_t room = std::min(kHistoryColumns, text_width() - kAxisColumns - kForecastColumns);
  std::vector<std::optional<Mark>> marks;
  for (std::size_t left = std::min(room, (samples.size() - 1) / rows_per_column + 1); left > 0; --left) {
    const double sample = samples.aged((left - 1) * rows_per_column);
    marks.push_back(is_known(sample) ? std::optional(Mark{sample, sample, sample}) : std::nullopt);
  }
  for (std::size_t lead = rows_per_column; lead <= result.forecast.size(); lead += rows_per_column) {
    const LoadPoint& point = result.forecast[lead - 1];
    marks.emplace_back(Mark{point.lower, point.median, point.upper});
  }
  return marks;
}

// The line for values from `bottom` up to `top`.
std::string plot_line(const std::vector<std::optional<Mark>>& marks, std::size_t history, double bottom,
                      double top) {
  std::string line;
  for (std::size_t column = 0; column < marks.size(); ++column) {
    const std::optional<Mark>& mark = marks[column];
    if (!mark || mark->upper < bottom || mark->lower >= top) {
      line += ' ';
    } else if (mark->value < bottom || mark->value >= top) {
      line += ':';
    } else {
      line += column < history ? '*' : 'o';
    }
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

std::string terminal_plot(const ForecastResult& result) {
  using forecast_wording::amount_text;
  const std::size_t rows_per_column = (result.forecast.size() + kForecastColumns - 1) / kForecastColumns;
  const std::vector<std::optional<Mark>> marks = marks_of(result, rows_per_column);
  const std::size_t history = marks.size() - result.forecast.size() / rows_per_column;
  double least = result.forecast.back().median;
  double most = least;
  for (const std::optional<Mark>& mark : marks) {
    if (!mark) continue;
    least = std::min(least, mark->lower);
    most = std::max(most, mark->upper);
  }
  if (least == most) return "";

  const double typical = std::max(std::abs(least), std::abs(most));
  const auto height = [&](double line) { return std::lerp(least, most, line / (kLines - 1)); };
  const std::size_t margin = std::max(amount_text(least, typical).size(), amount_text(most, typical).size());
  std::string text = "\n";
  for (std::size_t left = kLines; left > 0; --left) {
    const auto line = static_cast<double>(left - 1);
    text +=
        fmt::format("{:>{}} |{}\n", (left - 1) % (kLines / 2) == 0 ? amount_text(height(line), typical) : "",
                    margin, plot_line(marks, history, height(line - 0.5), height(line + 0.5)));
  }
  return text +
         fmt::format("{0:{1}} +{0:-<{2}}\n{0:{1}}  * sample   o median   : {3} band   one column is {4}\n",
                     "", margin, marks.size(), forecast_wording::level_text(kBandShare),
                     duration_text(static_cast<Millis>(rows_per_column) * result.history.step_ms));
}

}  // namespace berth
