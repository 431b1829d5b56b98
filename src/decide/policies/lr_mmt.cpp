// Beloglazov and Buyya's local regression with minimum migration time (2012).
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "decide/policies/each_policy.h"
#include "decide/power/hosts.h"
#include "decide/power/power_policy.h"
#include "decide/power/recent_use.h"

namespace berth {
namespace {

constexpr std::size_t kWindow = 10;
// Until there are enough samples, a host is overloaded at this share.
constexpr double kFallbackThreshold = 0.7;

// A weighted line through the window, read one step past its end, is a fixed sum of the samples.
std::array<double, kWindow> regression_weights() {
  std::array<double, kWindow> nearness{};
  double total = 0;
  double centre = 0;
  for (std::size_t index = 0; index < kWindow; ++index) {
    nearness[index] = std::pow(1 - std::pow(ratio(kWindow - 1 - index, kWindow), 3), 3);
    total += nearness[index];
    centre += nearness[index] * static_cast<double>(index);
  }
  centre /= total;
  const auto offset = [centre](std::size_t index) { return static_cast<double>(index) - centre; };
  double spread = 0;
  for (std::size_t index = 0; index < kWindow; ++index)
    spread += nearness[index] * offset(index) * offset(index);
  std::array<double, kWindow> weights{};
  for (std::size_t index = 0; index < kWindow; ++index)
    weights[index] = nearness[index] * (1 / total + offset(index) * offset(kWindow) / spread);
  return weights;
}

class LrMmt : public PowerPolicy {
 public:
  explicit LrMmt(const PolicyContext& context)
      : PowerPolicy(context),
        recent_(context.fleet, kWindow),
        hosts_(context.fleet.host_count()),
        watts_(context.fleet.host_count()) {}

  void meet(VmId vm, Millis /*now*/) override { assess(vm); }

  HostId place(VmId vm, Millis /*now*/) override {
    constexpr double kOverloadRank = 1e9;
    return best_host(vm, [&](HostId host) {
      recount(host);
      const double beyond = pressure(host, vms_[vm]);
      return beyond >= 1 ? kOverloadRank * beyond : power_rise(vm, host);
    });
  }

  void host_changed(HostId /*host*/, const Event& cause) override { recent_.observe(cause); }

  void use_sampled(std::span<const VmId> vms, Millis /*now*/) override {
    for (const VmId vm : vms) {
      recent_.add(vm);
      assess(vm);
    }
  }

  Plan review(Millis now, std::size_t max_moves) override {
    PowerDraft draft = begin_draft(now, max_moves, [this](VmId vm, HostId from, HostId to) {
      hosts_[from].add(vms_[vm], -1);
      hosts_[to].add(vms_[vm], +1);
      for (const HostId host : {from, to}) note_watts(host);
    });
    for (const HostId host : fleet().hosts()) recount(host);
    wake_for_waiting(draft, [this](HostId host) { return watts_for(fleet().spec(host), 0); });
    for (const HostId host : std::vector(draft.open_hosts().begin(), draft.open_hosts().end()))
      relieve(draft, host);
    consolidate(draft);
    return draft.plan();
  }

  void exchange_state(StateArchive& archive) override {
    recent_.exchange_state(archive);
    for (const VmId vm : fleet().vms()) assess(vm);
  }

 private:
  // In cpus. The regression is linear, so a host's is the sum of its VMs'.
  struct Load {
    double latest = 0;
    double feared = 0;  // The forecast with its safety margin.

    void add(const Load& other, double sign) {
      latest += sign * other.latest;
      feared += sign * other.feared;
    }
  };

  void assess(VmId vm) {
    static const std::array<double, kWindow> weights = regression_weights();
    const std::span<const float> samples = recent_.of(vm);
    Load& load = vms_.grow_to(vm);
    load.latest = recent_.mean(vm, 1);
    if (samples.size() < kWindow) {
      load.feared = samples.empty() ? load.latest : load.latest / kFallbackThreshold;
      return;
    }
    double forecast = 0;
    for (std::size_t index = 0; index < kWindow; ++index) forecast += weights[index] * samples[index];
    load.feared = settings().power.lr_safety * forecast;
  }

  void recount(HostId host) {
    hosts_[host] = {};
    if (!fleet().occupied(host)) return;
    for_each_staying(fleet(), host, [&](VmId vm) { hosts_[host].add(vms_[vm], +1); });
    note_watts(host);
  }

  void note_watts(HostId host) { watts_[host] = watts_for(fleet().spec(host), hosts_[host].latest); }

  // The host is overloaded above 1.
  double pressure(HostId host, const Load& added) const {
    return (hosts_[host].feared + added.feared) / to_cpus(fleet().spec(host).size.cpus);
  }

  double power_rise(VmId vm, HostId host) const {
    const double before = fleet().occupied(host) ? watts_[host] : 0;
    return watts_for(fleet().spec(host), hosts_[host].latest + vms_[vm].latest) - before;
  }

  bool move_where_power_rises_least(PowerDraft& draft, VmId vm, bool to_occupied) const {
    std::pair best(std::numeric_limits<double>::infinity(), HostId());
    for (const HostId host : draft.open_hosts()) {
      if (!draft.may_receive(host) || pressure(host, vms_[vm]) > 1 ||
          (to_occupied && !fleet().occupied(host)))
        continue;
      const std::pair ranked(power_rise(vm, host), host);
      if (ranked < best && draft.can_take(vm, host)) best = ranked;
    }
    return best.second && draft.move(vm, best.second);
  }

  // Without samples nothing shows that a host is overloaded.
  void relieve(PowerDraft& draft, HostId host) const {
    const double before = pressure(host, {});
    if (before <= 1 || !fleet().use().knows_any_cpu()) return;
    std::vector<VmId> vms = draft.movable_on(host);
    std::ranges::stable_sort(vms, {}, [this](VmId vm) { return fleet().spec(vm).size.memory; });
    for (const VmId vm : vms) {
      if (pressure(host, {}) <= 1) break;
      if (move_where_power_rises_least(draft, vm, false) || draft.booting()) continue;
      draft.move_to_sleeper(vm, [this](HostId sleeper) { return watts_for(fleet().spec(sleeper), 0); });
    }
    if (draft.has_unexplained())
      draft.explain(fmt::format("{} is heading for {:.0f}% CPU, with the margin", fleet().spec(host).name,
                                100 * before));
  }

  void consolidate(PowerDraft& draft) const {
    std::vector<std::pair<double, HostId>> by_load;
    for (const HostId host : draft.open_hosts())
      by_load.emplace_back(hosts_[host].latest / to_cpus(fleet().spec(host).size.cpus), host);
    std::ranges::sort(by_load);
    std::size_t left_on = by_load.size();
    for (const auto& [load, host] : by_load) {
      if (left_on == 1) return;
      if (fleet().occupied(host)) {
        if (!draft.may_empty(host) || awaiting_samples()) continue;
        if (!empty(draft, host)) return;
      }
      if (draft.sleep(host)) --left_on;
      if (draft.has_unexplained())
        draft.explain(fleet().spec(host).name + " is the least loaded, and is not needed");
    }
  }

  bool empty(PowerDraft& draft, HostId host) const {
    std::vector<VmId> vms = draft.movable_on(host);
    std::ranges::stable_sort(vms, std::greater(), [this](VmId vm) { return vms_[vm].latest; });
    auto next = vms.begin();
    return draft.clear(host, [&] {
      next = std::find_if(next, vms.end(), [&](VmId vm) { return fleet().host_of(vm) == host; });
      return next != vms.end() && move_where_power_rises_least(draft, *next, true);
    });
  }

  RecentUse recent_;
  IdVector<VmId, Load> vms_;
  IdVector<HostId, Load> hosts_;
  IdVector<HostId, double> watts_;  // Of the occupied hosts, at their latest load.
};

}  // namespace

PolicyInfo lr_mmt_policy() {
  return {.name = "lr-mmt",
          .summary = "sheds load by local regression, and empties the least loaded hosts",
          .make = make_policy<LrMmt>,
          .main_with_load = true,
          .move_budget = kUsualMoveBudget,
          .watches_load = true};
}

}  // namespace berth
