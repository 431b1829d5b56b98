// A small cloud whose tenants start VMs in bursts, and now and then forget one.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "base/random.h"
#include "simulate/generate/draws.h"
#include "simulate/generate/each_scenario.h"

namespace berth {
namespace {

constexpr Resources kHostSize{48 * kCpu, 192 * kGib};
constexpr std::size_t kTenants = 12;
constexpr double kBurstsPerHostDay = 0.6;
constexpr double kNightPace = 0.25;
constexpr double kLargestBurst = 60;
constexpr double kForgotten = 0.02;
// The cloud's quota, as a share of its cpus and of its memory. It leaves any policy room for its gaps.
constexpr double kQuota = 0.5;

constexpr std::array<MilliCpus, 5> kCpuChoices{1000, 2000, 4000, 8000, 16000};
constexpr std::array kCpuWeights{0.2, 0.3, 0.25, 0.18, 0.07};
constexpr std::array<Mebibytes, 3> kGibPerCpuChoices{2, 4, 8};
constexpr std::array kGibPerCpuWeights{0.4, 0.45, 0.15};

struct Request {
  Millis start = 0;
  Millis end = 0;
  Resources size;
  std::uint32_t tenant = 0;
};

Millis nearest_second(double ms) { return std::llround(ms / kSecond) * kSecond; }

void add_burst(Millis time, std::uint64_t seed, Random& random, std::vector<Request>& requests) {
  const auto tenant = static_cast<std::uint32_t>(random.below(kTenants));
  Random habit = Random(seed, "tenant habits").for_item(tenant);
  const double typical_ms = log_between(habit, 15 * kMinute, kDay) * log_between(random, 0.5, 2);
  const MilliCpus cpus = kCpuChoices[random.pick(kCpuWeights)];
  const Resources size{cpus, cpus / kCpu * kGib * kGibPerCpuChoices[random.pick(kGibPerCpuWeights)]};
  for (auto left = std::llround(log_between(random, 1, kLargestBurst)); left > 0; --left) {
    const Millis start = time + nearest_second(random.uniform() * 10 * kMinute);
    const double lifetime_ms = random.chance(kForgotten) ? log_between(random, kDay, 30 * kDay)
                                                         : typical_ms * log_between(random, 0.7, 1.4);
    requests.push_back({start, start + nearest_second(lifetime_ms), size, tenant});
  }
}

std::vector<Request> draw_requests(const ScenarioSettings& settings) {
  Random random(settings.seed, "bursts");
  const double mean_gap_ms = kDay / (kBurstsPerHostDay * static_cast<double>(settings.hosts));
  const auto gap = [&] { return nearest_second(-std::log(1 - random.uniform()) * mean_gap_ms); };
  std::vector<Request> requests;
  for (Millis time = 0; time + 10 * kMinute < settings.days * kDay; time += gap()) {
    const bool daytime = time % kDay >= 8 * kHour && time % kDay < 20 * kHour;
    if (requests.empty() || daytime || random.chance(kNightPace))
      add_burst(time, settings.seed, random, requests);
  }
  std::ranges::stable_sort(requests, {}, &Request::start);
  return requests;
}

void keep_to_quota(std::vector<Request>& requests, std::size_t hosts) {
  const double share = kQuota * static_cast<double>(hosts);
  Resources left{std::llround(share * kHostSize.cpus), std::llround(share * kHostSize.memory)};
  std::multimap<Millis, Resources> running;
  std::vector<Request> granted;
  for (const Request& request : requests) {
    for (; !running.empty() && running.begin()->first <= request.start; running.erase(running.begin()))
      left += running.begin()->second;
    if (!left.covers(request.size)) continue;
    left -= request.size;
    running.emplace(request.end, request.size);
    granted.push_back(request);
  }
  requests = std::move(granted);
}

}  // namespace

Trace generate_bursty(const ScenarioSettings& settings) {
  std::vector<Request> requests = draw_requests(settings);
  keep_to_quota(requests, settings.hosts);

  Trace trace{.traits = {{.name = "tenant"}}, .begin = settings.days * kDay, .synthetic = true};
  for (std::size_t host = 0; host < settings.hosts; ++host)
    trace.hosts.add({.name = fmt::format("host-{:03}", host), .size = kHostSize});
  TraitColumn& tenants = trace.traits.front();
  for (std::size_t tenant = 0; tenant < kTenants; ++tenant) {
    tenants.values.push_back(fmt::format("tenant-{}", tenant));
    tenants.numbers.push_back(std::numeric_limits<float>::quiet_NaN());
  }
  for (const Request& request : requests) {
    const auto end = request.end <= settings.days * kDay ? std::optional(request.end) : std::nullopt;
    trace.vms.push_back(
        {.spec = {fmt::format("vm-{}", trace.vms.size()), request.size}, .start = request.start, .end = end});
    tenants.cells.push_back(request.tenant);
    trace.begin = std::min(trace.begin, request.start);
    trace.finish = std::max(trace.finish, end.value_or(request.start));
  }
  trace.begin = std::min(trace.begin, trace.finish);
  return trace;
}

}  // namespace berth
