#include "decide/tune/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/parallel.h"
#include "decide/tune/rehearsal.h"
#include "fleet/fit.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

constexpr std::int64_t kStep = 4;
constexpr std::size_t kRetrials = 6;
// Student's t for six samples: luck alone passes it one time in twenty.
constexpr double kStandardErrors = 2.02;
// However steady, a smaller gain on the past says little about the future.
constexpr double kLeastGain = 0.0015;
// A small fleet's replays are quick and noisy, so it gets as many as make up this many requests.
constexpr double kScreeningRequests = 10'000;
constexpr double kMostRepeats = 4;

std::vector<Challenger> challengers_of(const PackWeights& present, bool any_unmovable) {
  std::vector<Challenger> challengers;
  for (std::size_t term = 0; term < present.size(); ++term) {
    if (present.at(term) == 0 || (static_cast<PackTerm>(term) == PackTerm::kPinning && !any_unmovable))
      continue;
    for (const bool up : {true, false}) {
      PackWeights weights = present;
      weights.at(term) = std::clamp<std::int64_t>(up ? weights.at(term) * kStep : weights.at(term) / kStep, 1,
                                                  kMaxPackWeight);
      if (weights == present) continue;
      challengers.push_back(
          {fmt::format("{} {}{}", kPackTermNames.at(term), up ? 'x' : '/', kStep), weights});
    }
  }
  return challengers;
}

class Tuner {
 public:
  Tuner(const Past& past, const TuningSettings& settings, std::uint64_t seed)
      : past_(past),
        window_(past),
        threads_(settings.threads),
        random_(Random(seed, "tuning").for_item(past.now)) {
    const double sampled = std::max(static_cast<double>(window_.requests) * window_.fleet_share, 1.0);
    repeats_ = settings.effort *
               static_cast<std::size_t>(std::clamp(kScreeningRequests / sampled, 1.0, kMostRepeats));
    retrials_ = kRetrials * (repeats_ / 2 + (repeats_ == 1 ? 1 : 0));
    any_unmovable_ = std::ranges::any_of(
        window_.entries, [&](const DiaryEntry& entry) { return !may_migrate(past.fleet.spec(entry.vm)); });
  }

  TuningRound hold_round(const PackWeights& present) {
    TuningRound round{.from = window_.entries.empty() ? past_.now : window_.entries.front().time,
                      .to = past_.now,
                      .requests = window_.requests,
                      .fleet_share = window_.fleet_share,
                      .present = present};
    if (round.requests < TuningRound::kLeastRequests) return round;
    screen(round);
    const bool promising = !round.challengers.empty() && round.challengers.front().gain > kLeastGain &&
                           !round.challengers.front().rejects_more;
    round.verdict = promising ? retry_best(round) : TuningRound::Verdict::kNoneBetter;
    return round;
  }

 private:
  // For each fresh sample, how each of the weights did.
  std::vector<std::vector<Performance>> replay(std::size_t samples, const std::vector<PackWeights>& weights) {
    std::vector<std::optional<Rehearsal>> rehearsals(samples);
    parallel_for(samples, threads_, [&](std::size_t sample) {
      rehearsals[sample].emplace(past_, window_, random_.for_item(samples_drawn_ + sample));
    });
    samples_drawn_ += samples;
    std::vector results(samples, std::vector<Performance>(weights.size()));
    parallel_for(samples * weights.size(), threads_, [&](std::size_t task) {
      const std::size_t sample = task / weights.size();
      if (const std::optional<Rehearsal>& rehearsal = rehearsals[sample])
        results[sample][task % weights.size()] = rehearsal->replay(weights[task % weights.size()]);
    });
    return results;
  }

  static std::vector<double> gains_of(const std::vector<std::vector<Performance>>& results,
                                      std::size_t column) {
    std::vector<double> gains;
    gains.reserve(results.size());
    for (const auto& sample : results) gains.push_back(sample[column].density - sample.front().density);
    return gains;
  }

  static bool rejects_more(const std::vector<std::vector<Performance>>& results, std::size_t column) {
    std::size_t its = 0;
    std::size_t present = 0;
    for (const auto& sample : results) {
      its += sample[column].rejected;
      present += sample.front().rejected;
    }
    return its > present;
  }

  void screen(TuningRound& round) {
    round.challengers = challengers_of(round.present, any_unmovable_);
    round.screening_samples = repeats_;
    std::vector weights{round.present};
    for (const Challenger& challenger : round.challengers) weights.push_back(challenger.weights);
    const auto results = replay(repeats_, weights);
    for (const auto& sample : results)
      round.density += sample.front().density / static_cast<double>(repeats_);
    for (std::size_t index = 0; index < round.challengers.size(); ++index) {
      round.challengers[index].gain = sample_mean(gains_of(results, index + 1));
      round.challengers[index].rejects_more = rejects_more(results, index + 1);
    }
    std::ranges::stable_sort(round.challengers, {}, [](const Challenger& challenger) {
      return std::pair(challenger.rejects_more, -challenger.gain);
    });
  }

  TuningRound::Verdict retry_best(TuningRound& round) {
    const auto results = replay(retrials_, {round.present, round.challengers.front().weights});
    round.retrial_gains = gains_of(results, 1);
    round.gain = sample_mean(round.retrial_gains);
    double squares = 0;
    for (const double gain : round.retrial_gains) squares += (gain - round.gain) * (gain - round.gain);
    const auto count = static_cast<double>(retrials_);
    round.noise = std::max(kStandardErrors * std::sqrt(squares / (count - 1) / count), kLeastGain);
    if (rejects_more(results, 1)) return TuningRound::Verdict::kRejectsMore;
    return round.gain > round.noise ? TuningRound::Verdict::kAdopted : TuningRound::Verdict::kWithinNoise;
  }

  const Past& past_;
  Window window_;
  unsigned threads_;
  Random random_;
  std::size_t repeats_ = 1;
  std::size_t retrials_ = kRetrials;
  bool any_unmovable_ = false;
  std::size_t samples_drawn_ = 0;
};

}  // namespace

std::vector<TuningRound> tune_weights(const Past& past, const PackWeights& present,
                                      const TuningSettings& settings, std::uint64_t seed) {
  Tuner tuner(past, settings, seed);
  std::vector rounds{tuner.hold_round(present)};
  while (rounds.back().verdict == TuningRound::Verdict::kAdopted && std::ssize(rounds) < settings.rounds)
    rounds.push_back(tuner.hold_round(rounds.back().winner()));
  return rounds;
}

}  // namespace berth
