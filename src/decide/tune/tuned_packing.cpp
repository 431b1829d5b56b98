#include "decide/tune/tuned_packing.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "decide/pack/rectifier.h"
#include "decide/policies/each_policy.h"
#include "decide/tune/rehearsal.h"
#include "decide/tune/tuning.h"

namespace berth {
namespace {

// Tuning comes each time that the history has doubled, within these bounds.
constexpr Millis kFirstTuningMs = kDay;
constexpr Millis kLongestUntunedMs = 14 * kDay;
// Replaying more moves than this would cost much, and tell little more about placement.
constexpr double kMostRehearsedBudget = 5 * kUsualMoveBudget;

// What a VM's age says of it changes as that doubles, and what its owner declared as its end nears.
Millis next_question(const VmSpec& vm, Millis age) {
  const Millis declared_left = vm.profile().declared_run_ms.value_or(kNever) - age;
  return std::clamp(declared_left > 0 ? std::min(age, declared_left / 4) : age, 15 * kMinute, kDay);
}

// A declared run time is finer than the classes that are learned, and is known from the first day.
Lasting lasting_of(const VmSpec& vm, Millis age, const SurvivalCurve& curve) {
  const std::optional<Millis> declared = vm.profile().declared_run_ms;
  if (!declared || *declared <= age) return Lasting::of(curve);
  return Lasting::by([&](Millis horizon) {
    return std::midpoint(curve.chance_of_outlasting(horizon),
                         ratio(*declared - age, *declared - age + horizon));
  });
}

}  // namespace

TunedPacking::TunedPacking(const PolicyContext& context)
    : fleet_(context.fleet),
      predictor_(context.predictor),
      settings_(context.settings.pack),
      seed_(context.seed),
      rehearsed_budget_(std::min(context.move_budget.value_or(kUsualMoveBudget), kMostRehearsedBudget)),
      scorer_(context.fleet, settings_.weights, context.settings.search) {}

void TunedPacking::meet(VmId vm, Millis now) {
  scorer_.set_lasting(vm, lasting_of(fleet_.spec(vm), 0, predictor_.predict(vm, now)));
  tally_.add(scorer_.size(vm));
  watched_.push_back({vm, now, now + next_question(fleet_.spec(vm), 0)});
}

void TunedPacking::learn_shapes() {
  met_at_last_shapes_ = fleet_.vm_count();
  scorer_.set_room(std::make_shared<UsableRoom>(tally_.commonest(), fleet_));
}

HostId TunedPacking::best_host(VmId vm, const HostWishes& wishes) {
  if (fleet_.vm_count() >= 2 * met_at_last_shapes_) learn_shapes();
  return scorer_.best_host(vm, wishes);
}

void TunedPacking::observe(HostId host, const Event& cause) {
  if (!settings_.tuning.on || host != cause.host) return;
  if (cause.type == EventType::kMigrateStart || cause.type == EventType::kMigrateAbort) return;
  const Stay stay{fleet_.host_of(cause.vm), scorer_.lasting(cause.vm)};
  cause.found_running ? diary_.add_standing(cause.vm, stay) : diary_.add({cause.time, cause.vm, stay});
}

void TunedPacking::ask_again(Millis now) {
  std::erase_if(watched_, [&](const Watched& watched) {
    return watched.ask_at <= now && !fleet_.host_of(watched.vm) && !fleet_.is_waiting(watched.vm);
  });
  for (auto& [vm, met, ask_at] : watched_) {
    if (ask_at > now) continue;
    ask_at = now + next_question(fleet_.spec(vm), now - met);
    const Lasting lasting = lasting_of(fleet_.spec(vm), now - met, predictor_.predict(vm, now));
    if (lasting == scorer_.lasting(vm)) continue;
    scorer_.set_lasting(vm, lasting);
    if (settings_.tuning.on && fleet_.host_of(vm)) diary_.add({now, vm, {fleet_.host_of(vm), lasting}});
  }
}

std::vector<std::string> TunedPacking::tune(Millis now) {
  next_tuning_ = settings_.tuning.only_at ? kNever : now + std::min(now - begin_, kLongestUntunedMs);
  const Past past{fleet_, diary_, scorer_.room(), slack_, now, rehearsed_budget_, settings_.rectify};
  std::vector<std::string> notes;
  for (const TuningRound& round : tune_weights(past, scorer_.weights(), settings_.tuning, seed_)) {
    if (settings_.tuning.on_round) settings_.tuning.on_round(round);
    if (round.verdict != TuningRound::Verdict::kAdopted) continue;
    scorer_.set_weights(round.winner());
    notes.push_back(
        fmt::format("tuned its weights, as {} packed the last {} better by {:.2f} points; they are now {}",
                    round.challengers.front().change, duration_text(round_down(round.to - round.from, kHour)),
                    100 * round.gain, weights_text(round.winner())));
  }
  return notes;
}

Plan TunedPacking::review(Millis now, std::size_t max_moves) {
  if (begin_ == kNever) {
    begin_ = now;
    next_day_ = now + kDay;
    if (settings_.tuning.on) next_tuning_ = settings_.tuning.only_at.value_or(now + kFirstTuningMs);
    learn_shapes();
  }
  ask_again(now);
  if (now >= next_day_) {
    next_day_ = now + kDay;
    learn_shapes();
    tally_.fade();
    diary_.forget_old(now);
  }
  const std::vector<std::string> notes = now >= next_tuning_ ? tune(now) : std::vector<std::string>();
  if (now < next_hour_) return {.notes = notes};

  next_hour_ = now + kHour;
  slack_.measure(fleet_, *scorer_.room());
  scorer_.set_slack(slack_.share());
  Plan plan = rectify_packing(fleet_, scorer_, max_moves, settings_.rectify);
  plan.notes = notes;
  return plan;
}

void TunedPacking::exchange_state(StateArchive& archive) {
  tally_.exchange_state(archive);
  diary_.exchange_state(archive);
  archive.column("watched.vms", watched_, &Watched::vm);
  archive.column("watched.met", watched_, &Watched::met);
  archive.column("watched.ask_at", watched_, &Watched::ask_at);
  archive.field("slack.usable", slack_.usable);
  archive.field("slack.occupied", slack_.occupied);
  archive.field("met_at_last_shapes", met_at_last_shapes_);
  archive.field("packing_begin", begin_);
  archive.field("next_hour", next_hour_);
  archive.field("next_day", next_day_);
  archive.field("next_tuning", next_tuning_);
  scorer_.exchange_state(archive);
  scorer_.set_slack(slack_.share());
}

}  // namespace berth
