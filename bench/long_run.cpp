// Runs the service's loops on a simulated cluster and a virtual clock, and prints a line of JSON for each
// day, for bench/service.py. The loops' log goes to standard error.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <fstream>

#include "app/serve/demo/demo_duties.h"
#include "app/serve/demo/simulated_source.h"
#include "app/serve/demo/unattended_run.h"
#include "base/error.h"
#include "simulate/generate/sampled_trace.h"

namespace berth::serve {
namespace {

constexpr Millis kSampleEvery = 5 * kMinute;

struct Run {
  std::filesystem::path records;
  std::size_t hosts = 0;
  std::int64_t days = 0;
  std::int64_t keep_days = 0;
  std::uint64_t seed = 0;
  bool served = true;  // Otherwise the cluster is left to itself.
};

// Measures the cluster itself, so that no figure rests on Berth's own records.
struct Meter {
  double kwh = 0;
  double host_hours = 0;
  double hot_host_hours = 0;

  void sample(LivingCluster& cluster) {
    std::vector<std::string> warnings;
    const Fleet fleet(cluster.snapshot(Inventory::Look::kQuick, warnings));
    for (const HostId host : fleet.hosts()) {
      const HostSpec& spec = fleet.spec(host);
      const double watts = cluster.read(spec.name).watts.value_or(0);
      kwh += watts / 1000 * to_hours(kSampleEvery);
      if (watts > 0) host_hours += to_hours(kSampleEvery);
      if (ratio(fleet.use().least_cpu(host), spec.size.cpus) > PlanSettings().hot_cpu)
        hot_host_hours += to_hours(kSampleEvery);
    }
  }
};

double resident_mib() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return ratio(pages * getpagesize(), 1 << 20);
}

double file_mib(const std::filesystem::path& file) {
  return std::filesystem::exists(file) ? ratio(std::filesystem::file_size(file), 1 << 20) : 0;
}

void measure(const Run& run) {
  Millis now = kFirstMonday;
  const auto cluster = std::make_shared<LivingCluster>(
      SiteSettings{.hosts = run.hosts, .start = now, .seed = run.seed}, [&now] { return now; });
  Meter meter;
  const auto sleep = [&](Millis duration) {
    const Millis end = now + duration;
    for (Millis due = (now / kSampleEvery + 1) * kSampleEvery; due <= end; due += kSampleEvery) {
      now = due;
      meter.sample(*cluster);
    }
    now = end;
  };

  LoopSettings settings{.every_ms = kSampleEvery, .keep_ms = run.keep_days * kDay};
  settings.autonomy.fill(Autonomy::kAuto);
  Estate estate{.state = {.file = run.records}, .clock = {.now = [&now] { return now; }, .sleep = sleep}};
  if (run.served) {
    estate.clusters.push_back(simulated_source("simulated", cluster, settings, run.records, estate.clock));
    estate.services = {.settings = settings, .open = demo_scaling};
  }
  UnattendedRun service(estate, [&now](const std::string& line) {
    fmt::print(stderr, "day {} {:02}:{:02} {}\n", (now - kFirstMonday) / kDay + 1, now % kDay / kHour,
               now % kHour / kMinute, line);
  });

  for (std::int64_t day = 1; day <= run.days; ++day) {
    service.run_until(kFirstMonday + day * kDay);
    const LivingCluster::Tally tally = cluster->tally();
    fmt::print(R"({{"resident_mib": {}, "records_mib": {}, "cpu_s": {}, "kwh": {}, "host_hours": {}, )"
               R"("hot_host_hours": {}, "broken_rule_hours": {}, "moves": {}, "switched_off": {}, )"
               R"("requests": {}, "turned_away": {}}})"
               "\n",
               resident_mib(), file_mib(run.records), ratio(std::clock(), CLOCKS_PER_SEC), meter.kwh,
               meter.host_hours, meter.hot_host_hours, to_hours(tally.broken_rule_ms), tally.moves,
               tally.switched_off, tally.requests, tally.turned_away);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace berth::serve

int main(int count, char** words) {
  try {
    if (count != 7) throw berth::InputError("usage: long_run RECORDS HOSTS DAYS KEEP_DAYS SEED served|alone");
    berth::serve::measure({.records = words[1],
                           .hosts = std::stoul(words[2]),
                           .days = std::stol(words[3]),
                           .keep_days = std::stol(words[4]),
                           .seed = std::stoul(words[5]),
                           .served = std::string_view(words[6]) == "served"});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
