#include "decide/risk/consolidation.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "decide/power/hosts.h"

namespace berth {
namespace {

// When the first host in line cannot be emptied, so many others are tried alone.
constexpr std::size_t kAlternatives = 2;
constexpr double kLongRunHours = to_hours(Outlook::kLongRun);
// Switching a host off and on again is priced at this many times the energy that it takes.
constexpr double kWearFactor = 6;
// An idle VM with many cpus is still hard to place.
constexpr double kBurstShare = 0.1;
constexpr double kHungrier = 1.5;

class Consolidation {
 public:
  Consolidation(const RiskReview& review, const SpareRoom& spare, double hours)
      : review_(review),
        draft_(review.draft),
        spare_(spare),
        hours_(hours),
        start_(draft_.mark()),
        watts_before_(watts()) {}

  bool run() {
    const std::vector<HostId> line = hosts_in_line();
    if (line.empty()) return false;
    consider_fronts_of(line);
    for (std::size_t index = 1; best_.gain <= 0 && index < std::min(line.size(), kAlternatives + 1); ++index)
      consider({.leaving = {line[index]}});
    consider_hungriest(line);
    if (best_.gain <= 0) return on_offer_;
    carry_out(best_);
    draft_.explain(fmt::format("switching off {} saves {:.0f} W, net of the added risk",
                               count_text(best_.leaving.size(), "host"), watts_before_ - watts()));
    return false;
  }

 private:
  struct Option {
    std::vector<HostId> leaving;
    HostId woken;     // To take their place.
    double gain = 0;  // In watt-hours.
  };

  const Fleet& fleet() const { return draft_.fleet(); }

  // What the open hosts draw, and their risk.
  double watts() const {
    double total = 0;
    for (const HostId host : draft_.open_hosts()) {
      if (fleet().state(host) == HostState::kOn)
        total += watts_for(fleet().spec(host), review_.risks.level(host)) + review_.risks.cost(host);
    }
    return total;
  }

  // By what leaving each on would waste, less what emptying it would cost.
  std::vector<HostId> hosts_in_line() const {
    std::vector<std::pair<double, HostId>> ranked;
    for (const HostId host : draft_.open_hosts()) {
      if (fleet().occupied(host) ? !draft_.may_empty(host) : !draft_.draft().may_sleep(host)) continue;
      double price = 0;
      for (const VmId vm : fleet().vms_on(host)) price += review_.move_price(vm, host, host);
      const double cpus = to_cpus(fleet().spec(host).size.cpus);
      ranked.emplace_back(price / (kLongRunHours * cpus) - review_.wake_rank(host), host);
    }
    std::ranges::sort(ranked);
    std::vector<HostId> line;
    line.reserve(ranked.size());
    for (const auto& [rank, host] : ranked) line.push_back(host);
    return line;
  }

  // The gain rises with the number of hosts and then falls, so the step doubles and then halves.
  void consider_fronts_of(std::span<const HostId> line) {
    const auto improves = [&](std::size_t count) {
      const auto front = line.first(std::min(count, line.size()));
      return count == front.size() && consider({.leaving = {front.begin(), front.end()}});
    };
    std::size_t step = 1;
    while (improves(best_.leaving.size() + step)) step *= 2;
    for (step /= 2; step > 0; step /= 2) {
      const std::size_t count = best_.leaving.size();
      if (!improves(count + step) && count > step) improves(count - step);
    }
  }

  // A large host may be the most frugal per cpu, and yet waste the most when there is little to do.
  void consider_hungriest(std::span<const HostId> line) {
    const auto idle_watts = [this](HostId host) { return watts_for(fleet().spec(host), 0); };
    const HostId hungriest = std::ranges::max(line, {}, idle_watts);
    const auto is_far_below = [&](HostId host) {
      return host && kHungrier * idle_watts(host) < idle_watts(hungriest);
    };
    if (is_far_below(line.front())) consider({.leaving = {hungriest}});
    if (const HostId sleeper = draft_.best_sleeper({}, idle_watts); best_.gain <= 0 && is_far_below(sleeper))
      consider({.leaving = {hungriest}, .woken = sleeper});
  }

  // Returns whether it is the best so far.
  bool consider(Option option) {
    if (carry_out(option)) {
      const double saving = watts_before_ - watts();
      const bool offered = saving > 0 && spare_.suffices();
      on_offer_ = on_offer_ || offered;
      if (offered)
        option.gain = saving * hours_ - review_.price_of_moves(start_) - switching_watt_hours(option.leaving);
    }
    draft_.undo_to(start_);
    if (option.gain <= best_.gain) return false;
    best_ = std::move(option);
    return true;
  }

  bool carry_out(const Option& option) {
    if (option.woken && !draft_.wake(option.woken)) return false;
    if (option.woken) draft_.explain("it draws far less than " + fleet().spec(option.leaving.front()).name);
    return spare_.enough_in_total(option.leaving) && switch_off(option.leaving);
  }

  double switching_watt_hours(std::span<const HostId> hosts) const {
    double total = 0;
    for (const HostId host : hosts) {
      const HostSpec& spec = fleet().spec(host);
      total += watts_for(spec, 0) * kWearFactor * to_hours(spec.boot_ms + spec.shutdown_ms());
    }
    return total;
  }

  bool switch_off(std::span<const HostId> leaving) {
    IdVector<HostId, bool> leaves(fleet().host_count());
    std::vector<VmId> vms;
    for (const HostId host : leaving) {
      leaves[host] = true;
      std::ranges::copy(draft_.movable_on(host), std::back_inserter(vms));
    }
    std::vector<HostId> staying;
    std::ranges::copy_if(draft_.open_hosts(), std::back_inserter(staying),
                         [&](HostId host) { return !leaves[host]; });
    spare_.keep_refuge(staying, true);

    // The VMs that are hardest to place choose first.
    const auto bulk = [&](VmId vm) {
      const HostSpec& host = fleet().spec(fleet().host_of(vm));
      const Resources& size = fleet().spec(vm).size;
      return std::max(
          ratio(size.memory, fleet().capacity(fleet().host_of(vm)).memory),
          (review_.risks.level_of(vm) + kBurstShare * to_cpus(size.cpus)) / to_cpus(host.size.cpus));
    };
    std::ranges::stable_sort(vms, std::greater(), bulk);
    const bool emptied = std::ranges::all_of(vms, [&](VmId vm) {
      if (!leaves[fleet().host_of(vm)]) return true;
      const HostId target = review_.safest_target(vm, staying).second;
      return target && draft_.move(vm, target);
    });
    draft_.draft().keep_room({});
    return emptied && std::ranges::all_of(leaving, [&](HostId host) { return draft_.sleep(host); });
  }

  const RiskReview& review_;
  PowerDraft& draft_;
  const SpareRoom& spare_;
  double hours_;
  Draft::Mark start_;
  double watts_before_;
  Option best_;
  bool on_offer_ = false;
};

}  // namespace

bool consolidate(const RiskReview& review, const SpareRoom& spare, double on_offer_hours) {
  review.draft.draft().keep_room({});
  return Consolidation(review, spare, std::min(review.payback_hours + on_offer_hours, kLongRunHours)).run();
}

}  // namespace berth
