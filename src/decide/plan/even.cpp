#include "decide/plan/even.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "decide/plan/balance.h"
#include "decide/plan/costs.h"
#include "decide/plan/move_price.h"

namespace berth {
namespace {

// Few partners nearly always do, and looking at all would make a large cluster slow.
constexpr std::size_t kNearPartners = 12;
constexpr std::size_t kFarPartners = 96;
// Pairs of hosts and VMs to weigh in wider searches and swaps, in one round.
constexpr std::int64_t kWideWork = 1'000'000;
constexpr std::size_t kMaxHostsToSearchWidely = 1000;
constexpr int kMaxRefusals = 8;

// A VM, with the members of its hard groups that would follow it.
struct Parcel {
  VmId vm;
  Load load{};
  int moves = 0;
  Millis price = 0;
};

struct Transfer {
  double worth = 0;  // Gain per move.
  Millis price = 0;
  HostId from;
  HostId to;
  VmId vm;
  VmId back;  // In a swap, the VM that goes the other way.

  bool operator<(const Transfer& other) const {
    return std::tie(worth, other.price, other.vm, other.to, other.back) <
           std::tie(other.worth, price, vm, to, back);
  }
};

class Leveller {
 public:
  Leveller(Mover& mover, const Then& keep)
      : mover_(mover),
        draft_(mover.draft()),
        fleet_(draft_.fleet()),
        keep_(keep),
        balance_(fleet_, draft_.settings().tolerance),
        parcels_(fleet_.host_count()) {}

  // The bands follow the shares, so a further round may find more.
  void run() {
    for (Draft::Mark before = draft_.mark(); level() > before; before = draft_.mark())
      balance_.choose_bands();
  }

 private:
  Draft::Mark level() {
    wide_work_left_ = fleet_.host_count() <= kMaxHostsToSearchWidely ? kWideWork : 0;
    worst_ = {};
    for (const HostId host : fleet_.hosts()) enqueue(host);
    while (!worst_.empty() && !balance_.within_tolerance() && draft_.moves_left() > 0) {
      const auto [distance, host] = worst_.top();
      worst_.pop();
      if (distance == balance_.distance(host)) improve(host);
    }
    return draft_.mark();
  }

  void enqueue(HostId host) {
    if (balance_.distance(host) > kShareSlack) worst_.emplace(balance_.distance(host), host);
  }

  void improve(HostId host) {
    if (make_best(single_moves(host, kNearPartners)) || wide_work_left_ <= 0) return;
    if (!make_best(single_moves(host, kFarPartners))) make_best(swaps(host));
  }

  Load load_of(VmId vm) const { return {fleet_.spec(vm).held().memory, fleet_.use().cpu(vm).value_or(0)}; }

  bool leads_parcel(VmId vm) const { return draft_.movable(vm) && fleet_.spec(vm).active(); }

  Parcel parcel_of(VmId vm) const {
    Parcel parcel{.vm = vm};
    for (const VmId member : with_companions(fleet_, vm)) {
      for (const Dimension dimension : kDimensions) parcel.load[dimension] += load_of(member)[dimension];
      ++parcel.moves;
      parcel.price += move_price(draft_, member);
    }
    return parcel;
  }

  const std::vector<Parcel>& parcels_on(HostId host) {
    std::optional<std::vector<Parcel>>& parcels = parcels_[host];
    if (parcels) return *parcels;
    parcels.emplace();
    for (const VmId vm : fleet_.vms_on(host)) {
      if (leads_parcel(vm)) parcels->push_back(parcel_of(vm));
    }
    return *parcels;
  }

  // Only through a rule can a VM be part of another's parcel.
  void move_parcel(const Change& change) {
    std::optional<std::vector<Parcel>>& left = parcels_[change.from];
    std::optional<std::vector<Parcel>>& reached = parcels_[change.to];
    if (!fleet_.rules().of(change.vm).empty()) left = reached = std::nullopt;
    if (left) std::erase_if(*left, [&](const Parcel& parcel) { return parcel.vm == change.vm; });
    if (reached && leads_parcel(change.vm)) reached->push_back(parcel_of(change.vm));
  }

  // Gains that differ by rounding alone must tie, so that the cheaper move wins.
  static void offer(std::vector<Transfer>& transfers, double gain, int moves, Transfer transfer) {
    transfer.worth = std::round(gain / moves / kShareSlack);
    if (transfer.worth > 0) transfers.push_back(transfer);
  }

  template <typename Visit>
  void for_each_pair(HostId host, std::size_t count, const Visit& visit) {
    const Balance::Partners partners = balance_.partners_for(host, count);
    for (const HostId partner : partners.hosts)
      partners.receive ? visit(host, partner) : visit(partner, host);
  }

  std::vector<Transfer> single_moves(HostId host, std::size_t partners) {
    std::vector<Transfer> transfers;
    for_each_pair(host, partners, [&](HostId from, HostId to) {
      const MilliCpus cpu_room = std::max<MilliCpus>(draft_.hot_limit(to) - fleet_.use().least_cpu(to), 0);
      if (partners > kNearPartners) wide_work_left_ -= std::ssize(parcels_on(from));
      for (const Parcel& parcel : parcels_on(from)) {
        if (parcel.load[kAllocatedMemory] > fleet_.free(to).memory || parcel.load[kUsedCpu] > cpu_room)
          continue;
        offer(transfers, balance_.gain(from, to, parcel.load), parcel.moves,
              {.price = parcel.price, .from = from, .to = to, .vm = parcel.vm});
      }
    });
    return transfers;
  }

  // For when every single VM would overshoot.
  std::vector<Transfer> swaps(HostId host) {
    std::vector<Transfer> transfers;
    for_each_pair(host, kNearPartners, [&](HostId from, HostId to) {
      if (wide_work_left_ <= 0) return;
      wide_work_left_ -= std::ssize(parcels_on(from)) * std::ssize(parcels_on(to));
      for (const Parcel& out : parcels_on(from)) {
        for (const Parcel& back : parcels_on(to)) {
          const Load net{out.load[0] - back.load[0], out.load[1] - back.load[1]};
          offer(transfers, balance_.gain(from, to, net), out.moves + back.moves,
                {.price = out.price + back.price, .from = from, .to = to, .vm = out.vm, .back = back.vm});
        }
      }
    });
    return transfers;
  }

  bool make_best(std::vector<Transfer> transfers) {
    std::make_heap(transfers.begin(), transfers.end());
    refusals_ = 0;
    for (; !transfers.empty() && refusals_ < kMaxRefusals; transfers.pop_back()) {
      std::pop_heap(transfers.begin(), transfers.end());
      if (make(transfers.back())) return true;
    }
    return false;
  }

  bool make(const Transfer& transfer) {
    const Draft::Mark mark = draft_.mark();
    const Cost before = quick_cost(draft_);
    const Then accept = [&] {
      if (before < quick_cost(draft_) || !draft_.harmless_since(mark, Caution::kWorstUse) ||
          !pays(transfer, mark))
        return false;
      const bool kept = keep_();
      refusals_ += kept ? 0 : 1;
      return kept;
    };
    const auto there = [&](const Then& then) { return mover_.move_to(transfer.vm, transfer.to, then); };
    const auto back = [&](const Then& then) { return mover_.move_to(transfer.back, transfer.from, then); };
    const bool made = !transfer.back
                          ? there(accept)
                          : there([&] { return back(accept); }) || back([&] { return there(accept); });
    if (!made) return false;
    for (const Change& change : draft_.changes(mark)) move_parcel(change);
    for (const HostId host : {transfer.from, transfer.to}) {
      balance_.update(host);
      enqueue(host);
    }
    return true;
  }

  // A group that spans a rack may bring along more than the parcel showed.
  bool pays(const Transfer& transfer, Draft::Mark mark) const {
    Load net{};
    for (const Change& change : draft_.changes(mark)) {
      const bool forward = change.from == transfer.from && change.to == transfer.to;
      if (!forward && !(change.from == transfer.to && change.to == transfer.from)) return false;
      for (const Dimension dimension : kDimensions)
        net[dimension] += (forward ? 1 : -1) * load_of(change.vm)[dimension];
    }
    return balance_.gain(transfer.from, transfer.to, net) > 0;
  }

  Mover& mover_;
  Draft& draft_;
  const Fleet& fleet_;
  const Then& keep_;
  Balance balance_;
  IdVector<HostId, std::optional<std::vector<Parcel>>> parcels_;
  std::priority_queue<std::pair<double, HostId>> worst_;
  std::int64_t wide_work_left_ = 0;
  int refusals_ = 0;
};

}  // namespace

void even_out(Mover& mover, const Then& keep) {
  mover.set_effort({.caution = Caution::kWorstUse});
  Leveller(mover, keep).run();
}

}  // namespace berth
