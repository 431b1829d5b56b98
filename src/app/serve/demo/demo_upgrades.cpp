// A new kernel every week, and a new BIOS for one hardware model every fourth.
#include <fmt/core.h>

#include <algorithm>

#include "app/serve/demo/demo_duties.h"
#include "app/serve/demo/simulated_hosts.h"
#include "app/serve/upgrades/setup.h"
#include "store/upgrade_journal.h"

namespace berth::serve {
namespace {

constexpr std::size_t kHostsForEachDown = 12;

// They begin on Thursday mornings, so the demo opens with a whole release to go.
std::int64_t week_of(Millis time) { return (time - 9 * kHour) / (7 * kDay); }

std::vector<PendingUpgrade> releases(const Snapshot& snapshot, Millis now) {
  const std::int64_t week = week_of(now);
  std::vector<PendingUpgrade> pending;
  for (const HostId id : snapshot.hosts.ids()) {
    const std::string& host = snapshot.hosts[id].spec.name;
    const bool is_newer = id.index() % 3 == 0;
    const std::string model = is_newer ? "gen11" : "gen10";
    pending.push_back(
        {.host = host, .type = "kernel", .version = fmt::format("6.8.0-{}", week), .model = model});
    if (is_newer)
      pending.push_back(
          {.host = host, .type = "bios", .version = fmt::format("2.{}", week / 4), .model = model});
  }
  return pending;
}

}  // namespace

std::unique_ptr<Duty> demo_upgrades(LiveCluster& live, const ServiceClock& clock) {
  std::vector<std::string> warnings;
  const std::size_t hosts = live.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings).hosts.size();
  return upgrade_duty(
      live,
      {.upgrade = {.windows = {.windows = {TimeWindow("22:00-01:00")}, .zone = "UTC"},
                   .blackouts = {.zone = "UTC"},
                   .list_pending = releases,
                   .worst_case_ms = 15 * kMinute,
                   .settings = {.max_down = std::max<std::size_t>(hosts / kHostsForEachDown, 1),
                                .spare_hosts = live.plan.spare_hosts,
                                .soak_ms = 30 * kMinute,
                                .hot_cpu = live.plan.hot_cpu,
                                .migration = live.plan.migration}},
       .rollout = {.settings = {.poll_ms = 30 * kSecond},
                   .shell = {.reboot = "reboot", .types = {{"kernel", {}}, {"bios", {}}}}},
       .hosts = std::make_shared<SimulatedHosts>(clock.now, read_campaign(*live.records, live.name).visits),
       .edition = [](Millis now) { return std::to_string(week_of(now)); },
       .least_wait_ms = 15 * kSecond});
}

}  // namespace berth::serve
