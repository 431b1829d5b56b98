#include <fmt/core.h>

#include "app/serve/learning/challenges.h"
#include "app/serve/learning/forecast_review.h"
#include "app/serve/learning/load_forecaster.h"
#include "app/serve/learning/trial.h"
#include "predict/load/quantiles.h"
#include "predict/load/samples.h"

namespace berth::serve {
namespace {

// With the trial's third, a daily pattern has come round twice.
constexpr Millis kLeastLoad = 60 * kHour;
constexpr Millis kLongestTrial = 3 * kDay;
// The errors of outcomes within this time are much alike.
constexpr Millis kGroupSpan = 3 * kHour;
constexpr double kLeastGainShare = 0.02;

Series first_rows(const Series& series, std::size_t rows) {
  Series part = series;
  part.metrics.front().resize(rows);
  return part;
}

double loss_of(const Forecast& forecast, std::size_t step, double outcome) {
  double loss = 0;
  for (std::size_t level = 0; level < kScoredLevels.size(); ++level)
    loss += pinball_loss(kScoredLevels.at(level), forecast.values.front()[level][step], outcome);
  return ratio(loss, kScoredLevels.size());
}

// Both forecast as the service would have: each hour, from the rows before it.
Trial try_forecasters(const Series& series, std::size_t first, Forecaster& challenger, Forecaster& champion,
                      const std::stop_token& stop) {
  const std::vector<double>& loads = series.metrics.front();
  const std::size_t steps = steps_in(kLongestLead, series.step_ms);
  Trial trial;
  for (std::size_t rows = first; rows < loads.size() && !stop.stop_requested();
       rows += steps_in(kForecastEvery, series.step_ms)) {
    const Series seen = first_rows(series, rows);
    const std::optional<Forecast> its = challenger.predict(seen, steps, kScoredLevels);
    const std::optional<Forecast> rival = champion.predict(seen, steps, kScoredLevels);
    if (!its || !rival) continue;
    for (std::size_t step = 0; step < std::min(steps, loads.size() - rows); ++step) {
      const double outcome = loads[rows + step];
      if (is_known(outcome))
        trial.add(series.time_of(rows + step) / kGroupSpan, loss_of(*its, step, outcome),
                  loss_of(*rival, step, outcome));
    }
  }
  return trial;
}

}  // namespace

ChallengeResult challenge_forecaster(const Challenge& challenge) {
  const Series series = recent_peaks(challenge.records, challenge.cluster, challenge.now);
  if (const Millis known = known_span(series); known < kLeastLoad) {
    return {.excuse = fmt::format("There is too little load history yet: {} of the {} that it takes.",
                                  count_text(known / kHour, "hour"), kLeastLoad / kHour)};
  }
  const Millis begin = challenge.trial_begin(series.begin, kLongestTrial);
  const std::size_t rows = std::min(steps_in(begin - series.begin, series.step_ms), series.rows());
  const std::unique_ptr<Forecaster> challenger = new_forecaster();
  challenger->fit(first_rows(series, rows));
  const std::unique_ptr<Forecaster> champion = stored_forecaster(challenge.shelf(), challenge.champion);
  const Trial trial = try_forecasters(series, rows, *challenger, *champion, challenge.stop);
  if (!trial.can_be_judged())
    return {.excuse = "Too little of the recent load is known to test a forecaster on."};

  return {Contender{
      .summary = challenger->choice().value_or(ModelChoice()).model,
      .learned_until = series.time_of(rows),
      .parameters = challenger->parameters(),
      .evidence = trial.evidence(
          "pinball loss", kLeastGainShare,
          "the load of the last " + duration_text(series.time_of(series.rows()) - series.time_of(rows)),
          challenge.champion_name(built_in_name(ModelKind::kForecast)))}};
}

}  // namespace berth::serve
