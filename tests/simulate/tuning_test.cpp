#include "decide/tune/tuning.h"

#include <gmock/gmock.h>

#include "simulate/generate/each_scenario.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

using Verdict = TuningRound::Verdict;

struct Tuned {
  std::vector<TuningRound> rounds;
  Outcome outcome;
};

// True lifetimes keep learning out of the tests' time.
Tuned tuned(const Trace& trace, const PackWeights& weights, unsigned threads = 1) {
  Tuned result;
  const TuningSettings tuning{
      .only_at = 9 * kDay, .rounds = 1, .threads = threads, .on_round = [&](const TuningRound& round) {
        result.rounds.push_back(round);
      }};
  result.outcome = replayed(
      trace, "berth",
      {.move_budget = 0, .oracle = true, .policy = {.pack = {.weights = weights, .tuning = tuning}}});
  return result;
}

// Where lifetimes are known, a quarter as much weight on fit is plainly better.
constexpr PackWeights kTooMuchFit{1000, 0, 1, 0, 0, 0};

TEST(Tuning, AdoptsAClearWinnerAndSaysSoOnAnyThreadCount) {
  const Trace trace = generate_bursty({.hosts = 30, .days = 10});
  const Tuned alone = tuned(trace, kTooMuchFit);
  ASSERT_EQ(alone.rounds.size(), 1);
  const TuningRound& round = alone.rounds.front();
  EXPECT_EQ(round.verdict, Verdict::kAdopted);
  EXPECT_GT(round.gain, round.noise);
  EXPECT_THAT(round.challengers.front().change, testing::AnyOf("fit /4", "extension x4"));
  EXPECT_EQ(round.challengers.size(), 3) << "a term without weight stays off";
  EXPECT_THAT(alone.outcome.result.notes.at(0).text, testing::HasSubstr(weights_text(round.winner())));

  const Tuned shared = tuned(trace, kTooMuchFit, 3);
  EXPECT_EQ(shared.rounds.at(0).retrial_gains, round.retrial_gains);
  EXPECT_EQ(shared.outcome.log, alone.outcome.log);
}

TEST(Tuning, KeepsWeightsThatNoChangeImproves) {
  const Tuned result = tuned(generate_bursty({.hosts = 30, .days = 10}), {100, 0, 0, 0, 0, 0});
  EXPECT_EQ(result.rounds.at(0).verdict, Verdict::kNoneBetter);
  EXPECT_THAT(result.outcome.result.notes, testing::IsEmpty());
}

TEST(Tuning, HoldsStillOnAFewRequests) {
  const Tuned result =
      tuned(trace_of(2, 10 * kDay, {vm("a", 0, kOpen, 2), vm("b", kDay, kOpen, 2)}), kTooMuchFit);
  EXPECT_EQ(result.rounds.at(0).verdict, Verdict::kTooFewRequests);
  EXPECT_EQ(result.rounds.at(0).winner(), kTooMuchFit);
}

}  // namespace
}  // namespace berth
