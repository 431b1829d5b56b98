#include "simulate/living/mishaps.h"

#include <array>

#include "simulate/generate/draws.h"

namespace berth {
namespace {

// For one host, in the order of Mishap.
constexpr std::array kMeanGapsMs{30 * kDay, 60 * kDay, 150 * kDay, 500 * kDay};
constexpr std::array kFaults{"power supply 2 has failed", "fan 3 runs too slowly",
                             "DIMM B2 reports correctable errors"};
constexpr Millis kRestartDelay = 3 * kMinute;

}  // namespace

void Mishaps::catch_up(Millis passed_ms) {
  const Millis now = cluster_.now();
  for (const auto& [host, until] : faulty_until_) {
    if (until > now) continue;
    cluster_.set_degraded(host, "");
    if (cluster_.fleet().state(host) == HostState::kFailed) cluster_.repair_host(host);
  }
  std::erase_if(faulty_until_, [now](const auto& fault) { return fault.second <= now; });
  if (now >= restart_from_) population_.restart_crashed();
  if (now < calm_until_) return;
  const auto hosts = static_cast<double>(cluster_.fleet().host_count());
  for (std::size_t kind = 0; kind < kMeanGapsMs.size(); ++kind) {
    if (random_.chance(hosts * ratio(passed_ms, kMeanGapsMs.at(kind)))) cause(static_cast<Mishap>(kind));
  }
}

bool Mishaps::cause(Mishap mishap) {
  if (mishap == Mishap::kHotHost) return heat_a_host();
  if (mishap == Mishap::kBrokenRule) return break_a_rule();
  return mishap == Mishap::kDegradedHost ? degrade_a_host() : fail_a_host();
}

HostId Mishaps::any_host(const std::function<bool(HostId)>& suits) {
  const Fleet& fleet = cluster_.fleet();
  const std::size_t first = random_.below(fleet.host_count());
  for (std::size_t step = 0; step < fleet.host_count(); ++step) {
    const HostId host((first + step) % fleet.host_count());
    if (fleet.state(host) == HostState::kOn && !faulty_until_.contains(host) && suits(host)) return host;
  }
  return {};
}

Millis Mishaps::hours_from_now(double least, double most) {
  return cluster_.now() + std::llround(between(random_, least, most) * kHour);
}

bool Mishaps::heat_a_host() {
  constexpr double kHotShare = 0.92;
  const Fleet& fleet = cluster_.fleet();
  const HostId host = any_host(
      [&](HostId candidate) { return fleet.allocated(candidate).cpus >= fleet.spec(candidate).size.cpus; });
  if (!host) return false;
  const Millis until = hours_from_now(2, 6);
  for (const VmId vm : fleet.vms_on(host)) {
    if (ratio(population_.cpu_used_on(host), fleet.spec(host).size.cpus) >= kHotShare) break;
    population_.surge(fleet.spec(vm).name, until);
  }
  return true;
}

bool Mishaps::break_a_rule() {
  const Fleet& fleet = cluster_.fleet();
  const RuleBook& rules = fleet.rules();
  for (const RuleId rule : rules.ids()) {
    if (rules[rule].type != RuleType::kApart || rules.breach(rule) > 0) continue;
    for (const VmId vm : rules[rule].vms) {
      if (!fleet.host_of(vm) || fleet.migrating(vm)) continue;
      const HostId host = any_host([&](HostId candidate) {
        return rules.breach_change(rule, fleet.host_of(vm), candidate) > 0 &&
               fleet.free(candidate).covers(fleet.spec(vm).size);
      });
      if (!host) continue;
      cluster_.move_by_hand(vm, host);
      return true;
    }
  }
  return false;
}

bool Mishaps::degrade_a_host() {
  const HostId host = any_host([](HostId) { return true; });
  if (!host) return false;
  cluster_.set_degraded(host, kFaults.at(random_.below(kFaults.size())));
  faulty_until_[host] = hours_from_now(6, 24);
  return true;
}

bool Mishaps::fail_a_host() {
  const HostId host = any_host([](HostId) { return true; });
  if (!host) return false;
  cluster_.fail_host(host);
  restart_from_ = cluster_.now() + kRestartDelay;
  faulty_until_[host] = hours_from_now(4, 12);
  return true;
}

}  // namespace berth
