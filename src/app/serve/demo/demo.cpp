#include "app/serve/demo/demo.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "app/serve/demo/demo_clock.h"
#include "app/serve/demo/demo_duties.h"
#include "app/serve/demo/simulated_source.h"
#include "app/serve/demo/unattended_run.h"
#include "base/error.h"

namespace berth::serve {
namespace {

constexpr std::size_t kLargeHosts = 100;
// Beyond this a calendar takes seconds to draw up, and at speed it is drawn up every minute.
constexpr std::size_t kMostHostsToUpgrade = 1000;
constexpr std::size_t kSecondClusterHosts = 6;
constexpr Millis kWarmUpLookEvery = 20 * kMinute;
constexpr Millis kWarmUpPollEvery = 15 * kSecond;
// So that the first plan is still the one on offer when a visitor has read it.
constexpr Millis kCalmStart = 8 * kHour;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code failure;
    std::string name = std::filesystem::temp_directory_path(failure) / "berth-demo-XXXXXX";
    if (!failure && mkdtemp(name.data()) == nullptr) failure.assign(errno, std::generic_category());
    if (failure)
      throw InputError("the demo cannot make a temporary folder: " + failure.message() +
                       "; set TMPDIR to a writable one");
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// The latest Thursday at 15:00 UTC, so that a seed shows the same working day whenever it is run.
Millis opening_time() {
  constexpr Millis kFirstOpening = 15 * kHour;  // 1970 began on a Thursday.
  const Millis now = wall_clock();
  return now - (now - kFirstOpening) % (7 * kDay);
}

// Two real seconds apart, or more where a look takes long.
Millis look_interval(const DemoOptions& options) {
  const double real_ms = std::max(2000.0, 2 * static_cast<double>(options.hosts));
  return std::clamp<Millis>(std::llround(real_ms * options.speed / kMinute) * kMinute, kMinute, kHour);
}

void turn_off_upgrades(LoopSettings& settings) {
  settings.autonomy.at(static_cast<std::size_t>(Capability::kUpgrades)) = Autonomy::kOff;
}

LoopSettings demo_settings(const DemoOptions& options) {
  LoopSettings settings{
      .every_ms = look_interval(options), .keep_ms = 30 * kDay, .price_per_kwh = 0.25, .currency = "EUR"};
  settings.autonomy.fill(options.autonomy.value_or(Autonomy::kAdvise));
  if (options.hosts > kMostHostsToUpgrade) turn_off_upgrades(settings);
  settings.moves_per_day = std::max(settings.moves_per_day, 4 * options.hosts);
  return settings;
}

}  // namespace

struct Demo::Parts {
  struct Site {
    std::string name;
    std::shared_ptr<LivingCluster> cluster;
  };

  Parts(Millis start, LoopSettings given) : clock(start), settings(std::move(given)) {}

  void add_site(std::string name, const SiteSettings& site) {
    sites.push_back({std::move(name), std::make_shared<LivingCluster>(site, [this] { return clock.now(); })});
  }

  Estate estate(const LoopSettings& with) {
    Estate made{.state = {.file = folder.path() / "berth.db"},
                .clock = clock.for_service(),
                .services = {.settings = with, .open = demo_scaling},
                .is_demo = true};
    for (const Site& site : sites)
      made.clusters.push_back(simulated_source(site.name, site.cluster, with, made.state.file, made.clock));
    return made;
  }

  void warm_up(Millis until) {
    LoopSettings hurried = settings;
    hurried.autonomy.fill(Autonomy::kAuto);
    turn_off_upgrades(hurried);  // They would double the wait.
    hurried.every_ms = kWarmUpLookEvery;
    Estate clusters_alone = estate(hurried);
    clusters_alone.services = {};  // They run through their own past when they are opened.
    clusters_alone.clock.sleep = [this](Millis duration) {
      clock.sleep(std::max(duration, kWarmUpPollEvery));
    };
    UnattendedRun(clusters_alone).run_until(until);
  }

  DemoClock clock;
  LoopSettings settings;
  ScratchFolder folder;
  std::vector<Site> sites;
};

Demo::Demo(DemoOptions options) {
  const bool is_large = options.hosts > kLargeHosts;
  const Millis opening = opening_time();
  const Millis start = opening - options.warm_up_ms.value_or(is_large ? 0 : 2 * kDay);
  parts_ = std::make_unique<Parts>(start, demo_settings(options));
  parts_->add_site("frankfurt", {.host_prefix = "fra",
                                 .hosts = options.hosts,
                                 .start = start,
                                 .seed = options.seed,
                                 .lasting_vms = {"<script>alert(1)</script>"}});
  if (!is_large)
    parts_->add_site(
        "dublin",
        {.host_prefix = "dub", .hosts = kSecondClusterHosts, .start = start, .seed = mix(options.seed, 1)});

  if (start < opening) parts_->warm_up(opening);

  for (const Parts::Site& site : parts_->sites) site.cluster->hold_off_mishaps_until(opening + kCalmStart);
  parts_->sites.front().cluster->cause(Mishap::kBrokenRule);
  parts_->clock.release(options.speed);
}

Demo::~Demo() = default;

Estate Demo::estate() { return parts_->estate(parts_->settings); }

}  // namespace berth::serve
