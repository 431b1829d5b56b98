// Berth's own policy. It packs by a weighted sum that it tunes itself. Where load or power is known,
// forecasts and risks decide the moves and which hosts sleep.
#include <algorithm>
#include <limits>
#include <utility>

#include "decide/policies/each_policy.h"
#include "decide/power/hosts.h"
#include "decide/power/power_policy.h"
#include "decide/risk/consolidation.h"
#include "decide/tune/tuned_packing.h"

namespace berth {
namespace {

// Placing a VM may add this much risk, in watts, before a looser fit is preferred.
constexpr double kNegligibleWatts = 1;
// Below that, each watt weighs this much in the sum.
constexpr double kWeightPerWatt = 100;

class PackingPolicy : public Policy {
 public:
  explicit PackingPolicy(const PolicyContext& context) : packing_(context) {}

  void meet(VmId vm, Millis now) override { packing_.meet(vm, now); }
  HostId place(VmId vm, Millis /*now*/) override { return packing_.best_host(vm); }
  void host_changed(HostId host, const Event& cause) override { packing_.observe(host, cause); }
  Plan review(Millis now, std::size_t max_moves) override { return packing_.review(now, max_moves); }
  void exchange_state(StateArchive& archive) override { packing_.exchange_state(archive); }

 private:
  TunedPacking packing_;
};

class RiskPolicy : public PowerPolicy {
 public:
  explicit RiskPolicy(const PolicyContext& context)
      : PowerPolicy(context),
        packing_(context),
        bursts_(context.fleet),
        levels_(context.fleet),
        outlook_(context.fleet, levels_, settings().power.forecaster),
        risks_(context.fleet, levels_, outlook_, settings().power.overload_watts_per_cpu) {}

  void meet(VmId vm, Millis now) override {
    packing_.meet(vm, now);
    levels_.meet(vm);
    if (reviewed_) bursts_.count(vm, +1, now);
  }

  HostId place(VmId vm, Millis /*now*/) override {
    if (std::exchange(stale_, false)) recount_all();
    const auto risk = [&](HostId host) { return risks_.cost_of_adding(vm, host); };
    const auto in_use = [&](HostId host) { return fleet().occupied(host) && !is_emptying(fleet(), host); };
    const HostId safe = packing_.best_host(
        vm,
        {.allowed = [&](HostId host) { return in_use(host) && risk(host) <= kNegligibleWatts; },
         .cost =
             [&](HostId host) { return static_cast<float>(kWeightPerWatt * std::max(risk(host), 0.0)); }});
    if (safe) return safe;

    const HostId least_risky = lowest_of(vm, in_use, risk);
    // An empty host that takes a VM can no longer sleep, which may cost more than some risk elsewhere.
    if (least_risky && risk(least_risky) <= watts_for(fleet().spec(least_risky), 0)) return least_risky;
    const HostId empty = lowest_of(
        vm, [&](HostId host) { return !fleet().occupied(host) && risk(host) <= kNegligibleWatts; },
        [&](HostId host) { return wake_rank(fleet().spec(host)); });
    return empty ? empty : best_host(vm, risk);
  }

  void host_changed(HostId host, const Event& cause) override {
    packing_.observe(host, cause);
    outlook_.observe(cause);
    if (cause.type == EventType::kExit && host == cause.host) bursts_.count(cause.vm, -1, cause.time);
    risks_.recount(host);
  }

  void use_sampled(std::span<const VmId> vms, Millis /*now*/) override {
    levels_.add_samples(vms);
    stale_ = true;
  }

  std::optional<Millis> checkpoint_interval(VmId vm, HostId host) const override {
    return young_interval(fleet().spec(vm).profile(), fleet().spec(host));
  }

  Plan review(Millis now, std::size_t max_moves) override {
    std::vector<std::string> notes = packing_.review(now, 0).notes;
    Plan plan = decide(now, max_moves);
    std::ranges::move(notes, std::back_inserter(plan.notes));
    if (!std::exchange(reviewed_, true) && settings().power.spare_hosts > 0)
      plan.notes.push_back(spare_note());
    return plan;
  }

  void exchange_state(StateArchive& archive) override {
    archive.field("reviewed", reviewed_);
    packing_.exchange_state(archive);
    bursts_.exchange_state(archive);
    levels_.exchange_state(archive);
    outlook_.exchange_state(archive);
    archive.field("offered_since", offered_since_);
    archive.field("consolidation_due", consolidation_due_);
  }

 private:
  HostId lowest_of(VmId vm, const HostFilter& wanted, const HostRank& rank) const {
    const HostId host = best_host(
        vm, [&](HostId each) { return wanted(each) ? rank(each) : std::numeric_limits<double>::max(); });
    return host && wanted(host) ? host : HostId();
  }

  Plan decide(Millis now, std::size_t max_moves) {
    bursts_.advance(now);
    const bool new_moment = !awaiting_samples() && outlook_.advance(now);
    recount_all();
    stale_ = true;
    PowerDraft draft =
        begin_draft(now, max_moves, [this](VmId vm, HostId from, HostId to) { risks_.move(vm, from, to); });
    const RiskReview review{draft, risks_, outlook_.reliable_hours()};
    const SpareRoom spare(review, outlook_, bursts_);
    wake_for_waiting(draft, [&](HostId host) { return review.wake_rank(host); });
    if (awaiting_samples() && draft.failing_hosts().empty()) return draft.plan();

    spare.keep_refuge(draft.open_hosts(), false);
    relieve_hosts(review);
    wake_for_risk(review);
    spare.restore();
    consolidation_due_ = consolidation_due_ || new_moment;
    if (consolidation_due_ && draft.settled() && !draft.booting() && draft.mark() == 0) {
      const bool on_offer = consolidate(review, spare, to_hours(now - std::min(offered_since_, now)));
      offered_since_ = on_offer ? std::min(offered_since_, now) : kNever;
      consolidation_due_ = draft.mark() > 0;
    }
    return draft.plan();
  }

  std::string spare_note() const {
    const std::size_t spares = settings().power.spare_hosts;
    const std::string failures = count_text(spares, "host failure");
    if (spares >= fleet().host_count())
      return "cannot have room for " + failures + ", so it switches no host off";
    return "keeps room for " + failures +
           ", as no other policy does; --spare-hosts 0 compares like with like";
  }

  void recount_all() {
    for (const HostId host : fleet().hosts()) risks_.recount(host);
  }

  TunedPacking packing_;
  Bursts bursts_;
  VmLevels levels_;
  Outlook outlook_;
  HostRisks risks_;
  Millis offered_since_ = kNever;
  bool consolidation_due_ = false;
  bool reviewed_ = false;  // The VMs that it meets before were found running.
  bool stale_ = true;      // The risks are of older levels, or of moves that may not have been taken up.
};

std::unique_ptr<Policy> make_berth(const PolicyContext& context) {
  const bool has_watts = !context.fleet.spec(HostId(0)).watts.empty();
  return context.samples_come || has_watts ? make_policy<RiskPolicy>(context)
                                           : make_policy<PackingPolicy>(context);
}

}  // namespace

PolicyInfo berth_policy() {
  return {.name = "berth",
          .summary = "tunes its packing to the fleet, and weighs power against overload and moves",
          .make = make_berth,
          .main = true,
          .main_with_load = true,
          // For running VMs, the survival tables do as well as trees, in a fraction of the time.
          .predicts = Predicts::kOnce,
          .own_edges = {kHorizons.begin(), kHorizons.end()},
          .move_budget = kUsualMoveBudget,
          .watches_load = true,
          .relearning_growth = 0.25};
}

}  // namespace berth
