// Chen's cost-matrix scheduler, and the two reduced forms with which the paper compares it.
#include "decide/matrix/cost_matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "decide/place/exit_times.h"
#include "decide/policies/each_policy.h"
#include "decide/power/hosts.h"
#include "decide/power/power_policy.h"

namespace berth {
namespace {

constexpr std::size_t kMovesPerReview = 256;
// Without a new sample, the matrix is not worked out more often than this.
constexpr Millis kMatrixEvery = 30 * kMinute;

class CostMatrixPolicy : public PowerPolicy {
 public:
  CostMatrixPolicy(const PolicyContext& context, PricedParts parts)
      : PowerPolicy(context),
        whole_(parts.service),
        use_(context.fleet, PairPrices::kSamplesKept),
        exits_(context),
        prices_(context.fleet, settings(), parts, use_) {}

  void meet(VmId vm, Millis now) override { exits_.meet(vm, now); }

  HostId place(VmId vm, Millis now) override {
    const PairPrices::Column priced = column(vm, now);
    return best_host(vm, [&](HostId host) { return prices_.price(priced, host); });
  }

  // New and crashed VMs wait on a virtual host, which costs more than any real one.
  bool queues(VmId /*vm*/) const override { return true; }

  // Those whose waiting costs most gain most from a host: web VMs, then by deadline.
  void order_waiting(std::vector<VmId>& vms, Millis now) override {
    if (!whole_) return;
    std::ranges::stable_sort(vms, {}, [&](VmId vm) {
      const Millis slack = column(vm, now).slack_ms;
      return std::pair(-prices_.outage_price(vm), slack < 0 ? kNever : slack);
    });
  }

  void host_changed(HostId host, const Event& cause) override {
    use_.observe(cause);
    prices_.recount(host);
  }

  void use_sampled(std::span<const VmId> vms, Millis now) override {
    next_matrix_ = now;
    for (const VmId vm : vms) use_.add(vm);
    recount_all();
  }

  std::optional<Millis> checkpoint_interval(VmId vm, HostId host) const override {
    return whole_ ? young_interval(fleet().spec(vm).profile(), fleet().spec(host)) : std::nullopt;
  }

  Plan review(Millis now, std::size_t max_moves) override {
    if (whole_) exits_.refresh(now);
    recount_all();
    PowerDraft draft =
        begin_draft(now, std::min(max_moves, kMovesPerReview), [this](VmId, HostId from, HostId to) {
          for (const HostId host : {from, to}) {
            prices_.add_operation(host, +1);
            prices_.recount(host);
          }
        });
    const bool due = now >= next_matrix_ || !draft.failing_hosts().empty();
    if (whole_ && due && max_moves > 0 && !awaiting_samples()) {
      next_matrix_ = now + kMatrixEvery;
      take_best_improvements(draft, prices_, movable_columns(draft, now));
    }
    const std::size_t moves = draft.mark();
    wake_for_waiting(draft, [this](HostId host) { return unfitness(host); });
    if (draft.mark() == moves) switch_power(draft);
    prices_.forget_planned_operations();
    return draft.plan();
  }

  void exchange_state(StateArchive& archive) override {
    use_.exchange_state(archive);
    exits_.exchange_state(archive);
    archive.field("next_matrix", next_matrix_);
    recount_all();
  }

 private:
  void recount_all() {
    for (const HostId host : fleet().hosts()) prices_.recount(host);
  }

  // A VM that has outrun its declared time falls back on the prediction.
  PairPrices::Column column(VmId vm, Millis now) const {
    const Millis age = now - exits_.first_seen(vm);
    const Millis declared = fleet().spec(vm).profile().declared_run_ms.value_or(0);
    const Millis left = declared > age ? declared - age : exits_.of(vm) - now;
    return prices_.column(vm, std::max(left, kMinute), age);
  }

  std::vector<PairPrices::Column> movable_columns(const PowerDraft& draft, Millis now) const {
    std::vector<PairPrices::Column> columns;
    for (const auto hosts : {draft.failing_hosts(), draft.open_hosts()}) {
      for (const HostId host : hosts) {
        for (const VmId vm : draft.movable_on(host)) columns.push_back(column(vm, now));
      }
    }
    return columns;
  }

  // Lowest for the most reliable host, then the quickest to boot, then the most frugal.
  double unfitness(HostId host) const {
    const HostSpec& spec = fleet().spec(host);
    return (whole_ ? 1e9 * (1 - spec.availability) : 0) + 1e3 * to_seconds(spec.boot_ms) +
           full_watts_per_cpu(spec);
  }

  void switch_power(PowerDraft& draft) const {
    std::size_t powered = 0;
    std::vector<HostId> idle;
    for (const HostId host : fleet().hosts()) powered += fleet().state(host) == HostState::kBooting ? 1 : 0;
    for (const HostId host : draft.open_hosts()) {
      if (!fleet().occupied(host)) idle.push_back(host);
    }
    powered += draft.open_hosts().size();
    const std::size_t working = draft.open_hosts().size() - idle.size();
    const LoadThresholds& shares = settings().power.working_shares;
    const auto share_with = [working](std::size_t hosts) { return hosts == 0 ? 1 : ratio(working, hosts); };
    const std::string reason =
        fmt::format("{} of the {} that are on are working", working, count_text(powered, "host"));
    const auto rank = [this](HostId host) { return unfitness(host); };
    while (share_with(powered) > shares.upper && draft.wake(draft.best_sleeper({}, rank))) ++powered;

    std::ranges::stable_sort(idle, std::greater(), rank);
    for (const HostId host : idle) {
      if (share_with(powered) < shares.lower && powered > 1 && share_with(powered - 1) <= shares.upper &&
          draft.sleep(host))
        --powered;
    }
    draft.explain(reason);
  }

  bool whole_;  // It also prices service, migrates and takes checkpoints.
  RecentUse use_;
  ExitTimes exits_;
  PairPrices prices_;
  Millis next_matrix_ = -kNever;
};

template <bool Overheads, bool Service>
std::unique_ptr<Policy> make_cost_matrix(const PolicyContext& context) {
  return std::make_unique<CostMatrixPolicy>(context, PricedParts{.overheads = Overheads, .service = Service});
}

std::vector<Millis> run_time_edges() { return {10 * kMinute, 30 * kMinute, 2 * kHour, 8 * kHour}; }

}  // namespace

PolicyInfo cost_matrix_policy() {
  return {.name = "cost-matrix",
          .summary = "prices energy, overheads and service, and takes the best moves",
          .make = make_cost_matrix<true, true>,
          .main_with_load = true,
          .predicts = Predicts::kRepeatedly,
          .own_edges = run_time_edges(),
          .move_budget = kUsualMoveBudget,
          .watches_load = true};
}

PolicyInfo cost_power_policy() {
  return {.name = "cost-power",
          .summary = "cost-matrix with energy alone, and no migration",
          .make = make_cost_matrix<false, false>,
          .predicts = Predicts::kOnce,
          .own_edges = run_time_edges(),
          .watches_load = true};
}

PolicyInfo cost_overheads_policy() {
  return {.name = "cost-overheads",
          .summary = "cost-matrix with energy and overheads, and no migration",
          .make = make_cost_matrix<true, false>,
          .predicts = Predicts::kOnce,
          .own_edges = run_time_edges(),
          .watches_load = true};
}

}  // namespace berth
