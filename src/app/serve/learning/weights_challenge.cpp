#include <fmt/core.h>

#include <algorithm>

#include "app/serve/learning/challenges.h"
#include "app/serve/learning/relived_past.h"
#include "app/serve/learning/trial.h"
#include "decide/tune/tuning.h"
#include "store/tuned_weights.h"

namespace berth::serve {
namespace {

constexpr Millis kLongestTrial = 7 * kDay;
constexpr Millis kLongestTuning = 14 * kDay;
constexpr std::size_t kLeastRequestsToJudge = 100;
// Tuning cannot be interrupted, so this bounds how long a shutdown waits.
constexpr std::size_t kMostRequestsReplayed = 4000;
constexpr std::size_t kSampledHosts = 150;
constexpr int kTrialSamples = 12;
constexpr double kLeastGainShare = 0.01;

std::span<const Stint> requests_within(const Lives& lives, const Period& period) {
  const auto after = [&lives](Millis time) {
    return std::ranges::upper_bound(lives.stints, time, {},
                                    [](const Stint& stint) { return stint.life.begin; });
  };
  return {after(std::min(period.begin, period.finish)), after(period.finish)};
}

// The end of the period, as far back as can be afforded. Only a sample of a large fleet is replayed.
Period affordable(const Lives& lives, Period period, std::size_t hosts) {
  const std::size_t most = kMostRequestsReplayed * std::max(hosts, kSampledHosts) / kSampledHosts;
  const std::span<const Stint> requests = requests_within(lives, period);
  if (requests.size() > most) period.begin = requests.last(most).front().life.begin;
  return period;
}

ChallengeResult try_weights(const Challenge& challenge, const Past& past, const TuningRound& round) {
  const Window window(past);
  const Random random = Random(0, "trial of weights").for_item(past.now);
  Trial trial;
  std::size_t its_rejections = 0;
  std::size_t rival_rejections = 0;
  for (int sample = 0; sample < kTrialSamples; ++sample) {
    if (challenge.stop.stop_requested()) return {};
    const Rehearsal rehearsal(past, window, random.for_item(sample));
    const Performance its = rehearsal.replay(round.winner());
    const Performance rival = rehearsal.replay(round.present);
    trial.add(sample, 1 - its.density, 1 - rival.density);
    its_rejections += its.rejected;
    rival_rejections += rival.rejected;
  }
  const std::string& change = round.challengers.front().change;
  if (its_rejections > rival_rejections)
    return {.excuse = fmt::format("The best change, {}, left more of the later VMs without room.", change)};
  return {Contender{.summary = weights_text(round.winner()),
                    .learned_until = round.to,
                    .parameters = {round.winner().begin(), round.winner().end()},
                    .evidence = trial.evidence("share of occupied hosts' cpus left free", kLeastGainShare,
                                               fmt::format("replays of the last {} with {}",
                                                           count_text(window.requests, "new VM"), change),
                                               challenge.champion_name(built_in_name(ModelKind::kWeights)))}};
}

}  // namespace

ChallengeResult challenge_weights(const Challenge& challenge, const Lives& lives) {
  // `berth tune --save` may have learned the present weights from anything before this.
  const Millis saved = when_weights_were_saved(challenge.records, challenge.cluster).value_or(-kNever);
  const Millis begin =
      std::min(std::max(challenge.trial_begin(lives.record.begin, kLongestTrial), saved), challenge.now);
  const std::size_t hosts = challenge.snapshot.hosts.size();
  const Period earlier =
      affordable(lives, {std::max(lives.record.begin, begin - kLongestTuning), begin}, hosts);
  const Period later = affordable(lives, {begin, challenge.now}, hosts);
  const std::size_t to_tune = requests_within(lives, earlier).size();
  const std::size_t to_judge = requests_within(lives, later).size();
  if (to_tune < TuningRound::kLeastRequests || to_judge < kLeastRequestsToJudge) {
    return {.excuse =
                fmt::format("Too few VMs have arrived yet: there are {} to tune on and {} later ones to test "
                            "on, and it takes {} and {}.",
                            to_tune, to_judge, TuningRound::kLeastRequests, kLeastRequestsToJudge)};
  }
  // The adopted lifetime model may have learned from the trial's VMs, so one that has not stands in for it.
  std::unique_ptr<const LifetimeGuide> guide;
  if (challenge.shelf().in_use(ModelKind::kLifetime)) guide = std::make_unique<LifetimeGuide>(lives, begin);
  if (challenge.stop.stop_requested()) return {};

  const TuningRound round =
      tune_weights(RelivedPast(challenge.snapshot, lives, earlier, guide.get()).past(),
                   tuned_weights(challenge.records, challenge.cluster), {.rounds = 1, .threads = 1}, 0)
          .front();
  if (round.verdict != TuningRound::Verdict::kAdopted) {
    return {.excuse = fmt::format("No change of one weight packed {} clearly better than the weights in use.",
                                  count_text(round.requests, "past VM"))};
  }
  return try_weights(challenge, RelivedPast(challenge.snapshot, lives, later, guide.get()).past(), round);
}

}  // namespace berth::serve
