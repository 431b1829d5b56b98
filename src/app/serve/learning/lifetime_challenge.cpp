#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/serve/learning/challenges.h"
#include "app/serve/learning/lifetime_guide.h"
#include "app/serve/learning/trial.h"
#include "decide/pack/lasting.h"

namespace berth::serve {
namespace {

constexpr Millis kLongestTrial = 7 * kDay;
constexpr std::size_t kLeastEndingsToLearn = 30;
constexpr std::size_t kLeastEndingsToJudge = 10;
constexpr std::size_t kMostVmsTried = 20'000;
constexpr double kLeastGainShare = 0.02;

std::size_t endings_within(const Lives& lives, Millis after, Millis until) {
  return std::ranges::count_if(lives.stints, [=](const Stint& stint) {
    return stint.life.finish > after && stint.life.finish <= until;
  });
}

// Each VM is asked about once: as the trial begins, or as it arrives.
Trial try_guides(const Lives& lives, Millis begin, const LifetimeGuide& challenger,
                 const std::optional<LifetimeGuide>& champion) {
  Trial trial;
  const std::size_t stride = lives.stints.size() / kMostVmsTried + 1;
  for (std::size_t index = 0; index < lives.stints.size(); index += stride) {
    const Period& life = lives.stints[index].life;
    const VmFacts vm = VmFacts::of(lives.stints[index]);
    const Millis asked = std::max(life.begin, begin);
    if (life.finish <= asked) continue;
    const Millis age = asked - (life.begin == -kNever ? lives.record.begin : life.begin);
    const Lasting its = Lasting::of(challenger.remaining_life(vm, asked));
    const Lasting rival =
        champion ? Lasting::of(champion->remaining_life(vm, asked)) : Lasting::at_age(std::max(age, kMinute));
    // VMs that begin together tend to end together.
    const std::int64_t group = life.begin == -kNever ? -static_cast<std::int64_t>(index) : life.begin / kHour;
    for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
      const Millis then = asked + kHorizons.at(horizon);
      // Later outcomes are known only of VMs that ended, which would favour the gloomier model.
      if (then > lives.record.finish) break;
      const double outlasted = life.finish > then ? 1 : 0;
      trial.add(group, std::pow(its.chance(horizon) - outlasted, 2),
                std::pow(rival.chance(horizon) - outlasted, 2));
    }
  }
  return trial;
}

}  // namespace

ChallengeResult challenge_lifetimes(const Challenge& challenge, const Lives& lives) {
  const Millis begin = challenge.trial_begin(lives.record.begin, kLongestTrial);
  const std::size_t to_learn = endings_within(lives, -kNever, begin);
  const std::size_t to_judge = endings_within(lives, begin, challenge.now);
  if (to_learn < kLeastEndingsToLearn || to_judge < kLeastEndingsToJudge) {
    return {.excuse = fmt::format(
                "Too few VMs have ended yet: there are {} to learn from and {} later ones to test "
                "on, and it takes {} and {}.",
                to_learn, to_judge, kLeastEndingsToLearn, kLeastEndingsToJudge)};
  }
  const LifetimeGuide challenger(lives, begin);
  std::optional<LifetimeGuide> champion;
  if (challenge.champion) champion.emplace(challenge.shelf().parameters(challenge.champion->id));
  const Trial trial = try_guides(lives, begin, challenger, champion);
  if (!trial.can_be_judged())
    return {.excuse = "The VMs began at too few different times to test a model on."};

  return {
      Contender{.summary = fmt::format("learned from {} in {}", count_text(to_learn, "ended VM"),
                                       duration_text(begin - lives.record.begin)),
                .learned_until = begin,
                .parameters = challenger.parameters(),
                .evidence = trial.evidence("Brier score", kLeastGainShare,
                                           "the VMs of the last " + duration_text(challenge.now - begin),
                                           challenge.champion_name(built_in_name(ModelKind::kLifetime)))}};
}

}  // namespace berth::serve
