#include "simulate/living/tenants.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "simulate/generate/draws.h"
#include "simulate/generate/sampled_trace.h"

namespace berth {
namespace {

constexpr auto kAllDay = std::to_array<DayPoint>({{0, 1}, {24, 1}});
constexpr auto kMorning = std::to_array<DayPoint>({{0, 0}, {6.5, 0}, {8, 1}, {10, 0}, {24, 0}});
constexpr auto kShopDay =
    std::to_array<DayPoint>({{0, 0.25}, {4, 0}, {7, 0.15}, {12, 0.65}, {16, 0.6}, {20, 1}, {24, 0.25}});

constexpr Week kAlways{kAllDay};
constexpr Week kOffice{kOfficeDay, 0.1};
constexpr Resources kSmall{2 * kCpu, 8 * kGib};
constexpr Resources kLarge{4 * kCpu, 16 * kGib};

constexpr auto kTenants = std::to_array<Tenant>({
    {"platform", "infra", 1.5, 300 * kDay, 1000 * kDay, kSmall, kAlways, {kOfficeDay, 0.5}, 0.12, 0.25},
    {"shop", "web", 2.4, 45 * kDay, 300 * kDay, {4 * kCpu, 8 * kGib}, kOffice, {kShopDay, 1.1}, 0.08, 0.5},
    {"finance", "erp", 1.8, 120 * kDay, 700 * kDay, kLarge, kOffice, kOffice, 0.05, 0.45},
    {"analytics", "spark", 0.9, 4 * kDay, 14 * kDay, kLarge, kOffice, {kNightShift}, 0.08, 0.65},
    {"staging", "stage", 1.6, kDay, 4 * kDay, kSmall, kOffice, kOffice, 0.04, 0.35},
    {"desktops", "desk", 0.6, 7 * kHour, 10 * kHour, kSmall, {kMorning, 0.1}, kOffice, 0.1, 0.35},
    {"ci", "runner", 0.25, 15 * kMinute, 90 * kMinute, {2 * kCpu, 4 * kGib}, kOffice, kAlways, 0.7, 0.7},
});

double mean_activity(const Week& week) {
  constexpr Millis kStep = 15 * kMinute;
  double sum = 0;
  for (Millis time = 0; time < 7 * kDay; time += kStep) sum += week.activity(kFirstMonday + time);
  return sum * ratio(kStep, 7 * kDay);
}

// From -1 to 1, in straight lines between draws that lie a period apart.
double wander(const Random& draws, Millis time, Millis period_ms) {
  const double position = ratio(time, period_ms);
  const auto knot = static_cast<std::int64_t>(std::floor(position));
  return 2 * std::lerp(draws.for_item(knot).uniform(), draws.for_item(knot + 1).uniform(),
                       position - static_cast<double>(knot)) -
         1;
}

}  // namespace

std::span<const Tenant> tenants() { return kTenants; }

double Week::activity(Millis time) const {
  // The calendar begins in 2025, and the oldest VMs may be older.
  constexpr Millis kManyWeeks = 7000 * kDay;
  return activity_at(day, hour_of_day(time)) * (is_weekend(time + kManyWeeks) ? weekend : 1);
}

// By Little's law.
double RequestStream::requests_per_ms(const Tenant& tenant, std::size_t hosts) {
  const double mean_life_ms = static_cast<double>(tenant.longest_life - tenant.shortest_life) /
                              std::log(ratio(tenant.longest_life, tenant.shortest_life));
  return tenant.vms_per_host * static_cast<double>(hosts) / mean_life_ms;
}

RequestStream::RequestStream(const Tenant& tenant, std::size_t hosts, Millis from, Random random)
    : tenant_(&tenant),
      random_(random),
      busiest_gap_ms_(mean_activity(tenant.requests) / requests_per_ms(tenant, hosts)),
      next_(from) {
  wait();
}

// A Poisson stream at the busiest rate, thinned to the rate of the moment.
void RequestStream::wait() {
  for (bool asks = false; !asks; asks = random_.chance(tenant_->requests.activity(next_)))
    next_ += std::llround(exponential(random_, busiest_gap_ms_));
}

RequestStream::Request RequestStream::take() {
  constexpr double kLargerShare = 0.35;
  const double life_ms = log_between(random_, static_cast<double>(tenant_->shortest_life),
                                     static_cast<double>(tenant_->longest_life));
  const Resources size = tenant_->smallest;
  const Request request{.tenant = tenant_,
                        .time = next_,
                        .life_ms = std::llround(life_ms),
                        .size = random_.chance(kLargerShare) ? size + size : size};
  wait();
  return request;
}

VmLoad::VmLoad(const Tenant& tenant, Resources size, Millis origin, const Random& tenant_noise, Random own)
    : tenant_(&tenant),
      size_(size),
      origin_(origin),
      tenant_noise_(tenant_noise),
      own_noise_(own),
      appetite_(between(own, 0.7, 1.3)),
      memory_share_(between(own, 0.45, 0.75)) {}

VmUse VmLoad::at(Millis time) const {
  const double activity = tenant_->load.activity(time);
  const double own = wander(own_noise_, time - origin_, 20 * kMinute);
  const double shared = wander(tenant_noise_, time - origin_, 3 * kHour);
  const bool surging = std::ranges::any_of(
      surges_, [time](const Surge& surge) { return surge.from <= time && time < surge.until; });
  const double usual = std::lerp(tenant_->idle_share, tenant_->busy_share, activity) * appetite_ *
                       (1 + 0.25 * own + 0.12 * shared);
  const double share = surging ? 0.97 + 0.03 * own : std::min(usual, 1.0);
  return {.cpu = std::llround(share * static_cast<double>(size_.cpus)),
          .memory = std::llround((memory_share_ + 0.12 * activity) * static_cast<double>(size_.memory))};
}

void VmLoad::surge(Millis from, Millis until, Millis forget_before) {
  std::erase_if(surges_, [forget_before](const Surge& old) { return old.until < forget_before; });
  surges_.push_back({from, until});
}

}  // namespace berth
