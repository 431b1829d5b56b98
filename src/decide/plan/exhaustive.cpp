#include "decide/plan/exhaustive.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <queue>
#include <unordered_map>
#include <utility>
#include <vector>

#include "decide/plan/costs.h"
#include "decide/plan/move_price.h"

namespace berth {
namespace {

// A state is one word: four bits for each VM's host, then a bit for each host whose power changed.
using State = std::uint64_t;
constexpr std::size_t kMaxVms = 12;
constexpr std::size_t kMaxHosts = 16;
constexpr unsigned kBitsPerVm = 4;
constexpr unsigned kPowerShift = kMaxVms * kBitsPerVm;
constexpr std::size_t kMaxStates = 100'000;

// A waking weighs as much as a move, and loses a tie. After that, cool stops, those that are cool at worst
// too, cheap moves, and roomy and measured targets win.
struct Price {
  int steps = 0;
  int wakings = 0;
  int hot_stops = 0;
  int doubtful_stops = 0;
  Millis disturbance = 0;
  double fullness = 0;

  auto operator<=>(const Price&) const = default;
};

class Search {
 public:
  Search(Draft& draft, std::vector<VmId> vms)
      : draft_(draft),
        fleet_(draft.fleet()),
        vms_(std::move(vms)),
        mark_(draft.mark()),
        start_cost_(full_cost(draft)) {
    for (std::size_t slot = 0; slot < vms_.size(); ++slot)
      start_ = with_host(start_, slot, fleet_.host_of(vms_[slot]));
    best_ = {start_, start_cost_, 0, cpu_excesses()};
    reach(start_, {});
  }

  bool run() {
    while (!open_.empty() && best_.cost != Cost{} && routes_.size() <= kMaxStates) {
      const auto [price, state] = open_.top();
      open_.pop();
      if (routes_[state].price < price ||
          (urgent_part(best_.cost) == Cost{} && price.wakings > best_.wakings))
        continue;
      enter(state);
      consider(state, price);
      expand(state, price);
    }
    const bool complete = open_.empty() || best_.cost == Cost{};
    follow_route_to(complete ? best_.state : first_mended_.value_or(start_));
    return complete;
  }

 private:
  struct Route {
    Price price;
    State previous = 0;
    Change step;
  };
  struct Best {
    State state = 0;
    Cost cost{};
    int wakings = 0;
    std::vector<MilliCpus> cpu_excesses;
    bool doubtful = false;  // A host that got load might be hot, by its unknown use.
  };

  // What a host may be woken for.
  static Cost urgent_part(const Cost& cost) { return terms_before(cost, kSoftRules); }

  static HostId host_in(State state, std::size_t slot) {
    return HostId((state >> (slot * kBitsPerVm)) & (kMaxHosts - 1));
  }
  static State with_host(State state, std::size_t slot, HostId host) {
    return state ^ (State{host_in(state, slot).index() ^ host.index()} << (slot * kBitsPerVm));
  }
  static State power_bit(HostId host) { return State{1} << (kPowerShift + host.index()); }

  // Jumps there, by changes that need not be safe in this order.
  void enter(State state) {
    draft_.undo_to(mark_);
    for (std::size_t slot = 0; slot < vms_.size(); ++slot) {
      if (host_in(state, slot) != host_in(start_, slot)) draft_.move(vms_[slot], host_in(state, slot));
    }
    for (const HostId host : fleet_.hosts()) {
      if ((state & power_bit(host)) == 0) continue;
      draft_.set_state(host, fleet_.state(host) == HostState::kOn ? HostState::kOff : HostState::kOn);
    }
  }

  std::vector<MilliCpus> cpu_excesses() const {
    std::vector<MilliCpus> excesses;
    for (const HostId host : fleet_.hosts()) excesses.push_back(draft_.cpu_excess(host));
    return excesses;
  }

  // No host has cooled by a point, or ceased to be hot, since the best state. That is not worth a move.
  bool barely_cooler() const {
    for (const HostId host : fleet_.hosts()) {
      const MilliCpus gain = best_.cpu_excesses[host.index()] - draft_.cpu_excess(host);
      if (gain > 0 && (draft_.cpu_excess(host) == 0 || 100 * gain >= fleet_.spec(host).size.cpus))
        return false;
    }
    return true;
  }

  // States come cheapest first, so a later one must be strictly better.
  void consider(State state, const Price& price) {
    const auto beats_best = [&](Cost cost) {
      if (cost[kOverCpu] < best_.cost[kOverCpu] && barely_cooler()) cost[kOverCpu] = best_.cost[kOverCpu];
      return urgent_part(cost) < urgent_part(best_.cost) ||
             (cost < best_.cost && price.wakings <= best_.wakings);
    };
    if (required_part(best_.cost) < required_part(quick_cost(draft_)) ||
        !beats_best(cost_with_spares(draft_, 0)))
      return;
    const bool had_to = terms_before(quick_cost(draft_), kOverCpu) < terms_before(start_cost_, kOverCpu);
    if (!draft_.harmless_since(mark_, had_to ? Caution::kKnownUse : Caution::kWorstUse)) return;
    const Cost cost = full_cost(draft_);
    const bool doubtful = had_to && !draft_.harmless_since(mark_, Caution::kWorstUse);
    if (doubtful && !best_.doubtful && required_part(cost) == required_part(best_.cost)) return;
    // No host sleeps while room for failures is lacking.
    if (!beats_best(cost) ||
        (cost[kMissingSpares] > 0 && std::ranges::any_of(draft_.changes(mark_), &Change::powers_off)))
      return;
    if (required_part(cost) == Cost{} && required_part(best_.cost) != Cost{}) first_mended_ = state;
    best_ = {state, cost, price.wakings, cpu_excesses(), doubtful};
  }

  void expand(State state, const Price& price) {
    const bool may_move = static_cast<std::size_t>(price.steps - price.wakings) < moves_left_;
    for (const HostId host : fleet_.hosts()) {
      if ((state & power_bit(host)) == 0) expand_power(state, price, host);
      for (std::size_t slot = 0; may_move && slot < vms_.size(); ++slot) {
        const VmId vm = vms_[slot];
        if (host == host_in(state, slot) || !draft_.movable(vm) ||
            draft_.step_misfit(vm, host) != Misfit::kNone)
          continue;
        const Misfit heat = draft_.heat_misfit(vm, host, Caution::kWorstUse);
        const Price next{price.steps + 1,
                         price.wakings,
                         price.hot_stops + static_cast<int>(heat == Misfit::kHot),
                         price.doubtful_stops + static_cast<int>(heat == Misfit::kUseUnknown),
                         price.disturbance + price_of(slot, host),
                         price.fullness + fullness_with(vm, host) + unknown_share(host)};
        reach(with_host(state, slot, host), {next, state, {.vm = vm, .to = host}});
      }
    }
  }

  // Every state asks for much the same moves.
  Millis price_of(std::size_t slot, HostId to) {
    const std::size_t from = fleet_.host_of(vms_[slot]).index();
    std::optional<Millis>& price = move_prices_[(slot * kMaxHosts + from) * kMaxHosts + to.index()];
    if (!price) price = move_price(draft_, vms_[slot], to);
    return *price;
  }

  double fullness_with(VmId vm, HostId host) const {
    const Mebibytes left = fleet_.free(host).memory - fleet_.spec(vm).held().memory;
    return 1 - ratio(left, std::max<Mebibytes>(fleet_.capacity(host).memory, 1));
  }

  double unknown_share(HostId host) const {
    const UseBook& use = fleet_.use();
    if (!use.knows_any_cpu()) return 0;
    return ratio(use.most_cpu(host) - use.least_cpu(host),
                 std::max<MilliCpus>(fleet_.spec(host).size.cpus, 1));
  }

  void expand_power(State state, Price price, HostId host) {
    if (draft_.can_wake(host)) {
      ++price.steps;
      ++price.wakings;
      reach(state | power_bit(host), {price, state, {.to = host, .becomes = HostState::kOn}});
    } else if (draft_.settings().goal == Goal::kPack && draft_.can_sleep(host)) {
      ++price.disturbance;
      reach(state | power_bit(host), {price, state, {.to = host, .becomes = HostState::kOff}});
    }
  }

  void reach(State state, const Route& route) {
    const auto [known, added] = routes_.try_emplace(state, route);
    if (!added && known->second.price <= route.price) return;
    known->second = route;
    open_.emplace(route.price, state);
  }

  void follow_route_to(State state) {
    std::vector<Change> steps;
    for (; state != start_; state = routes_[state].previous) steps.push_back(routes_[state].step);
    std::ranges::reverse(steps);
    draft_.replace_since(mark_, steps);
  }

  using Open = std::pair<Price, State>;

  Draft& draft_;
  const Fleet& fleet_;
  std::vector<VmId> vms_;
  Draft::Mark mark_;
  std::size_t moves_left_ = draft_.moves_left();
  Cost start_cost_;
  State start_ = 0;
  Best best_;
  std::optional<State> first_mended_;
  std::array<std::optional<Millis>, kMaxVms * kMaxHosts * kMaxHosts> move_prices_{};
  std::unordered_map<State, Route> routes_;
  std::priority_queue<Open, std::vector<Open>, std::greater<>> open_;
};

}  // namespace

bool search_exhaustively(Draft& draft) {
  if (draft.fleet().host_count() > kMaxHosts) return false;
  std::vector<VmId> vms;
  for (const VmId vm : draft.fleet().vms()) {
    if (draft.movable(vm)) vms.push_back(vm);
    if (vms.size() > kMaxVms) return false;
  }
  return Search(draft, std::move(vms)).run();
}

}  // namespace berth
