#include "decide/risk/host_risks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "decide/power/hosts.h"

namespace berth {
namespace {

constexpr float kFarBelow = 6;  // In standard deviations, where the chance counts as none.
constexpr std::size_t kTableSteps = 32;
// However steady its VMs have been, a host's load is unsure by this share of its cpus.
constexpr double kLeastNoise = 0.01;
constexpr double kSkew = 0.05;
// Being over by half a host counts as much again as being over at all.
constexpr float kExcessWeight = 2;

// The chance that the noise exceeds `margin` deviations. Load is skewed upwards, so the tail is
// wider than a normal one.
float exceeding(float margin) {
  static const auto table = [] {
    std::array<float, 2 * static_cast<std::size_t>(kFarBelow) * kTableSteps + 2> chances{};
    for (std::size_t index = 0; index < chances.size(); ++index) {
      const double z = ratio(index, kTableSteps) - kFarBelow;
      const double widened = z > 0 ? z / (1 + kSkew * z) : z;
      chances[index] = static_cast<float>(std::erfc(widened / std::sqrt(2.0)) / 2);
    }
    return chances;
  }();
  const float position = (std::max(margin, -kFarBelow) + kFarBelow) * kTableSteps;
  const auto below = static_cast<std::size_t>(static_cast<int>(position));
  return table[below] +
         (table[below + 1] - table[below]) * (position - static_cast<float>(static_cast<int>(position)));
}

}  // namespace

HostRisks::HostRisks(const Fleet& fleet, const VmLevels& levels, const Outlook& outlook, double watts_per_cpu)
    : fleet_(fleet),
      levels_(levels),
      outlook_(outlook),
      watts_per_cpu_(watts_per_cpu),
      hosts_(fleet.host_count()) {}

// An overload lasts for the few minutes that it takes to see and relieve it, and longer by a boot.
double HostRisks::price(HostId host) const {
  const HostSpec& spec = fleet_.spec(host);
  return watts_per_cpu_ * to_cpus(spec.size.cpus) * (1 + ratio(spec.boot_ms, kGridStep));
}

void HostRisks::add(VmId vm, Host& host, float sign) const {
  const VmLevel& own = levels_.of(vm);
  host.allocated += static_cast<MilliCpus>(sign) * fleet_.spec(vm).size.cpus;
  host.level += sign * own.level;
  host.variance += sign * own.variance;
  const std::span<const float> moments = outlook_.levels_of(vm);
  if (moments.empty()) host.steady_level += sign * own.level;
  if (host.moments.size() < moments.size()) host.moments.resize(moments.size());
  for (std::size_t moment = 0; moment < moments.size(); ++moment)
    host.moments[moment] += sign * moments[moment];
}

void HostRisks::recount(HostId host) {
  Host& sums = hosts_[host];
  sums.level = sums.variance = sums.steady_level = 0;
  sums.allocated = 0;
  sums.moments.clear();
  for_each_staying(fleet_, host, [&](VmId vm) { add(vm, sums, +1); });
  settle(host);
}

void HostRisks::move(VmId vm, HostId from, HostId to) {
  add(vm, hosts_[from], -1);
  add(vm, hosts_[to], +1);
  settle(from);
  settle(to);
}

void HostRisks::settle(HostId host) {
  const Verdict verdict = judge(host, {}, 0);
  hosts_[host].chance = verdict.chance;
  hosts_[host].risk = verdict.risk;
}

HostRisks::Verdict HostRisks::judge(HostId host, VmId vm, float sign) const {
  const Host& sums = hosts_[host];
  const VmLevel own = vm ? levels_.of(vm) : VmLevel();
  const std::span<const float> own_moments = vm ? outlook_.levels_of(vm) : std::span<const float>();
  const auto cpus = static_cast<float>(to_cpus(fleet_.spec(host).size.cpus));
  const auto level = static_cast<float>(sums.level) + sign * own.level;
  // Without overcommitment, only VMs that are said to use more than their cpus can overload a host.
  const MilliCpus change = vm ? static_cast<MilliCpus>(sign) * fleet_.spec(vm).size.cpus : 0;
  const bool overcommitted = sums.allocated + change > fleet_.spec(host).size.cpus;
  if (level <= 0 || (!overcommitted && level <= cpus * 1.0001F)) return {};
  // Where no use is measured, VMs demand exactly their cpus.
  if (!fleet_.use().knows_any_cpu()) return level > cpus * 1.0001F ? Verdict{1, level / cpus} : Verdict();

  const double least_noise = kLeastNoise * cpus;
  const auto noise = static_cast<float>(
      std::sqrt(std::max(sums.variance + sign * own.variance, 0.0) + least_noise * least_noise));
  const float per_noise = 1 / noise;
  const float safe = cpus - kFarBelow * noise;
  Verdict verdict;
  float excess = 0;
  const auto count = [&](float load, float chance) {
    if (load <= safe) return;
    verdict.chance += chance * exceeding((cpus - load) * per_noise);
    excess += chance * std::max(load - cpus, 0.0F);
  };

  float chance_left = 1;
  const auto steady = static_cast<float>(sums.steady_level) + (own_moments.empty() ? sign * own.level : 0);
  if (!sums.moments.empty() || !own_moments.empty()) {
    for (const Outlook::Case& each : outlook_.cases()) {
      const float others = sums.moments.empty() ? 0 : sums.moments[each.moment];
      const float added = own_moments.empty() ? 0 : sign * own_moments[each.moment];
      count(steady + (others + added) * each.scale, each.chance);
      chance_left -= each.chance;
    }
  }
  count(level, chance_left);
  verdict.risk = verdict.chance + kExcessWeight * excess / cpus;
  return verdict;
}

}  // namespace berth
