#include "decide/pack/rectifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "decide/rebalance/empty_hosts.h"

namespace berth {
namespace {

// How many moves freeing a host is worth, for each saved move per occupied host. So the budget waits for
// falling demand, which leaves cheap hosts to empty, unless it keeps growing.
constexpr double kEmptyingPrice = 100;
constexpr double kMendingPrice = 400;
// However many are saved, a move has to earn this much of a host.
constexpr double kLeastGain = 0.003;
// What a host's being free counts for, at each horizon. The far future is less sure to be gained.
constexpr std::array<double, kHorizons.size()> kHorizonWorth{0.1, 0.15, 0.25, 0.5};
constexpr std::size_t kMendingHorizon = 2;
// Making room usable gains nothing where plenty is.
constexpr double kMostSlackToMend = 0.15;
constexpr int kMaxFailures = 100;
constexpr std::size_t kMaxChainAttempts = 2;

struct Emptying {
  double moves_per_gain = 0;
  HostId host;
  std::size_t moves = 0;
  double gain = 0;  // In hosts that would otherwise last past every horizon.
};

class Rectifier {
 public:
  Rectifier(Fleet& fleet, PackScorer& scorer, std::size_t saved_moves, const RectifySettings& settings)
      : fleet_(fleet),
        scorer_(scorer),
        settings_(settings),
        room_(*scorer.room()),
        per_host_(1 / static_cast<double>(std::max<std::size_t>(scorer.occupied_hosts(), 1))),
        evacuation_(fleet, saved_moves, [&scorer](VmId vm, const HostFilter& allowed) {
          return scorer.best_occupied_host(vm, {.allowed = allowed});
        }) {}

  Plan plan() {
    if (settings_.emptying) empty_hosts();
    if (settings_.mending && scorer_.slack() < kMostSlackToMend) mend_hosts();
    return evacuation_.plan();
  }

 private:
  std::size_t moves_left() { return evacuation_.draft().moves_left(); }

  double moves_a_host_is_worth(double price) {
    const double saved = static_cast<double>(moves_left()) * per_host_;
    return settings_.saving ? std::min(price * saved, 1 / kLeastGain) : 1 / kLeastGain;
  }

  // A host that is about to fall empty anyway gains nothing.
  std::optional<Emptying> assess(HostId host, double worth) {
    const auto most_moves = std::min(moves_left(), static_cast<std::size_t>(worth));
    std::size_t moves = 0;
    std::array<double, kHorizons.size()> all_ended{1, 1, 1, 1};
    for (const VmId vm : fleet_.vms_on(host)) {
      if (!fleet_.spec(vm).holds_room()) continue;
      if (scorer_.is_unmovable(vm) || ++moves > most_moves) return std::nullopt;
      for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon)
        all_ended.at(horizon) *= 1 - scorer_.lasting(vm).chance(horizon);
    }
    double gain = 0;
    for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon)
      gain += kHorizonWorth.at(horizon) * (1 - all_ended.at(horizon));
    if (moves == 0 || static_cast<double>(moves) > gain * worth) return std::nullopt;
    return Emptying{static_cast<double>(moves) / gain, host, moves, gain};
  }

  bool try_emptying(const Emptying& emptying, int evictions) {
    const HostId host = emptying.host;
    const double most_moves = emptying.gain * moves_a_host_is_worth(kEmptyingPrice);
    const std::vector<VmId> vms = largest_first(fleet_, host);
    const std::size_t before = evacuation_.draft().moves();
    const auto moves = [&] { return evacuation_.draft().moves() - before; };
    const auto reason = [&] {
      return fmt::format("empties {} in {}", fleet_.spec(host).name, count_text(moves(), "move"));
    };
    const bool was_closing = scorer_.is_closing(host);
    scorer_.set_closing(host, true);
    const bool emptied = evacuation_.try_clear(
        host, vms, reason, [&] { return static_cast<double>(moves()) <= most_moves; }, evictions);
    if (!emptied) scorer_.set_closing(host, was_closing);
    return emptied;
  }

  void empty_hosts() {
    std::vector<Emptying> options;
    const double worth = moves_a_host_is_worth(kEmptyingPrice);
    for (const HostId host : fleet_.hosts()) {
      if (!fleet_.occupied(host)) continue;
      if (const auto emptying = assess(host, worth)) options.push_back(*emptying);
    }
    std::ranges::stable_sort(options, {}, &Emptying::moves_per_gain);

    std::vector<Emptying> blocked;
    std::size_t work_lost = 0;
    for (const Emptying& emptying : options) {
      if (emptying.moves_per_gain > moves_a_host_is_worth(kEmptyingPrice)) break;
      if (emptying.moves > moves_left()) continue;
      const ChangeList::Revision before = fleet_.changes().revision();
      if (try_emptying(emptying, 0)) continue;
      blocked.push_back(emptying);
      // A host whose largest VM fits nowhere has cost next to nothing.
      if (fleet_.changes().revision() != before && ++work_lost == kMaxFailures) break;
    }
    if (!settings_.chains) return;
    blocked.resize(std::min(blocked.size(), kMaxChainAttempts));
    for (const Emptying& emptying : blocked) try_emptying(emptying, 1);
  }

  // What the host's usable room gains, as a share of all that it can have, if this much is freed.
  // The freed room itself is no gain, since it is taken elsewhere.
  double mended_share(HostId host, const Resources& freed) const {
    const Resources& free = fleet_.free(host);
    const double gain = room_.in(free + freed) - room_.in(free) - static_cast<double>(freed.cpus);
    return gain /
           std::max<double>(room_.in(fleet_.capacity(host)), ratio(fleet_.capacity(host).cpus, 100) + 1);
  }

  void try_mending(VmId vm, int& failures) {
    const HostId host = fleet_.host_of(vm);
    const Resources size = scorer_.size(vm);
    const double at_source = mended_share(host, size);
    const double least_gain =
        1 / (moves_a_host_is_worth(kMendingPrice) * scorer_.lasting(vm).chance(kMendingHorizon));
    const std::size_t before = evacuation_.draft().moves();
    const auto earns_enough = [&] {
      if (evacuation_.draft().moves() == before + 1 &&
          at_source - mended_share(fleet_.host_of(vm), size) >= least_gain)
        return true;
      ++failures;
      return false;
    };
    const auto reason = [&] {
      return fmt::format("leaves room on {} that suits this fleet's requests", fleet_.spec(host).name);
    };
    if (at_source >= least_gain) evacuation_.try_clear(host, std::span(&vm, 1), reason, earns_enough);
  }

  void mend_hosts() {
    const double worth = moves_a_host_is_worth(kMendingPrice);
    std::vector<std::pair<double, VmId>> options;
    for (const HostId host : fleet_.hosts()) {
      const Resources& free = fleet_.free(host);
      const double wasted = static_cast<double>(free.cpus) - room_.in(free);
      if (wasted * worth < room_.in(fleet_.capacity(host)) || scorer_.is_closing(host)) continue;
      for (const VmId vm : fleet_.vms_on(host)) {
        if (scorer_.is_unmovable(vm)) continue;
        const double gain =
            mended_share(host, scorer_.size(vm)) * scorer_.lasting(vm).chance(kMendingHorizon);
        if (gain * worth >= 1) options.emplace_back(-gain, vm);
      }
    }
    std::ranges::sort(options);
    int failures = 0;
    for (const auto& [loss, vm] : options) {
      if (moves_left() == 0 || failures == kMaxFailures) return;
      try_mending(vm, failures);
    }
  }

  Fleet& fleet_;
  PackScorer& scorer_;
  const RectifySettings& settings_;
  const UsableRoom& room_;
  double per_host_;
  PolicyEvacuation evacuation_;
};

}  // namespace

Plan rectify_packing(Fleet& fleet, PackScorer& scorer, std::size_t saved_moves,
                     const RectifySettings& settings) {
  // A host stays closing only while all that is on it is on its way out.
  const auto stays = [&](VmId vm) { return !fleet.target_of(vm); };
  for (const HostId host : fleet.hosts()) {
    if (scorer.is_closing(host) && std::ranges::any_of(fleet.vms_on(host), stays))
      scorer.set_closing(host, false);
  }
  return saved_moves == 0 ? Plan() : Rectifier(fleet, scorer, saved_moves, settings).plan();
}

}  // namespace berth
