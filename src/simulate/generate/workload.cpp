#include "simulate/generate/workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.h"

namespace berth {
namespace {

// The VMs of one lifetime class.
struct Band {
  double request_share;
  Millis shortest;
  Millis longest;
  double skew;         // 1 is even in log time; more leans to the short end.
  double daily_swing;  // How far the rate of requests rises and falls about its mean.
  double drift;        // The rate is 1 - drift before the change and 1 + drift after it.

  Millis lifetime(double quantile) const {
    return std::llround(static_cast<double>(shortest) *
                        std::pow(ratio(longest, shortest), std::pow(quantile, skew)));
  }
};

constexpr std::array<Band, 6> kBands{{
    {0.800, kMinute, kHour, 1, 0.6, 0},
    {0.160, kHour, kDay, 1, 0.6, 0},
    {0.006, kDay, 7 * kDay, 1, 0.4, 0.4},
    {0.009, 7 * kDay, 30 * kDay, 1, 0.4, 0.4},
    {0.024, 30 * kDay, 365 * kDay, 2, 0.4, -0.2},
    {0.001, 365 * kDay, 1095 * kDay, 1, 0.4, -0.2},
}};

constexpr std::array<MilliCpus, 6> kCpuChoices{1000, 2000, 4000, 8000, 16000, 32000};
constexpr std::array kCpuWeights{0.12, 0.28, 0.28, 0.18, 0.10, 0.04};
constexpr std::array<Mebibytes, 3> kGibPerCpuChoices{2, 4, 8};
constexpr std::array kGibPerCpuWeights{0.35, 0.50, 0.15};

constexpr std::size_t kTenantsPerBand = 40;
constexpr std::size_t kImagesPerBand = 6;
// How readily a request comes from a tenant or image whose habit is another class.
constexpr double kTenantStray = 0.06;
constexpr double kImageStray = 0.12;
constexpr double kDriftingTenants = 0.15;  // The share that take up a neighbouring class's habit.
constexpr double kBatchGrowth = 0.4;       // The chance that a request has one more VM like the last.

double mean_lifetime_ms(const Band& band) {
  constexpr int kPoints = 1000;
  double sum = 0;
  for (int point = 0; point < kPoints; ++point)
    sum += static_cast<double>(band.lifetime((point + 0.5) / kPoints));
  return sum / kPoints;
}

// By Little's law, from the demand to aim for.
double batches_per_ms(double mean_cpus) {
  const double vm_cpus =
      std::inner_product(kCpuChoices.begin(), kCpuChoices.end(), kCpuWeights.begin(), 0.0) / kCpu;
  double lifetime_ms = 0;
  for (const Band& band : kBands) lifetime_ms += band.request_share * mean_lifetime_ms(band);
  return mean_cpus / vm_cpus / lifetime_ms * (1 - kBatchGrowth);
}

// Straying is limited by the rarer of the two classes, or short requests would drown every signal.
std::size_t habit_for(std::size_t band, double stray, Random& random) {
  std::array<double, kBands.size()> weights{};
  for (std::size_t other = 0; other < kBands.size(); ++other) {
    if (other != band)
      weights[other] = stray * std::min(kBands[other].request_share / kBands[band].request_share, 1.0);
  }
  weights[band] = 1 - std::accumulate(weights.begin(), weights.end(), 0.0);
  return random.pick(weights);
}

// A few members get most of the requests.
std::size_t popular_below(std::size_t count, Random& random) {
  return static_cast<std::size_t>(std::pow(random.uniform(), 2) * static_cast<double>(count));
}

class Generator {
 public:
  Generator(const WorkloadSettings& settings, Millis from)
      : settings_(settings),
        from_(from),
        change_at_(settings.length_ms / 2),
        rate_(batches_per_ms(settings.mean_cpus)) {}

  // A Poisson stream at the highest rate, thinned to the rate of the moment.
  void add_band(std::size_t index, std::vector<WorkloadVm>& vms) const {
    constexpr double kHighestPace = 2.4;
    const Band& band = kBands[index];
    Random random = Random(settings_.seed, "requests").for_item(index);
    const auto gap = [&] {
      return -std::log(1 - random.uniform()) / (rate_ * band.request_share * kHighestPace);
    };
    for (double time = static_cast<double>(from_ - band.longest) + gap();
         time < static_cast<double>(settings_.length_ms); time += gap()) {
      const Millis start = static_cast<Millis>(std::floor(time / kSecond)) * kSecond;
      if (random.chance(pace(band, start) / kHighestPace)) add_batch(index, start, random, vms);
    }
  }

 private:
  // The rate of requests against its long-run mean. It peaks at 14:00.
  double pace(const Band& band, Millis time) const {
    const double cycle = 1 + band.daily_swing * std::cos(2 * std::numbers::pi * to_days(time - 14 * kHour));
    if (!settings_.drift || time < 0) return cycle;
    return cycle * (time < change_at_ ? 1 - band.drift : 1 + band.drift);
  }

  std::uint32_t tenant_for(std::size_t band, Millis time, Random& random) const {
    std::size_t habit = habit_for(band, kTenantStray, random);
    const std::size_t member = popular_below(kTenantsPerBand, random);
    if (settings_.drift && time >= change_at_ &&
        Random(settings_.seed, "drifting tenants").for_item(member).chance(kDriftingTenants)) {
      habit = (habit + 1) % kBands.size();
    }
    return static_cast<std::uint32_t>(member * kBands.size() + habit);
  }

  void add_batch(std::size_t index, Millis start, Random& random, std::vector<WorkloadVm>& vms) const {
    const MilliCpus cpus = kCpuChoices[random.pick(kCpuWeights)];
    WorkloadVm vm{.start = start,
                  .size = {cpus, cpus / kCpu * kGib * kGibPerCpuChoices[random.pick(kGibPerCpuWeights)]},
                  .tenant = tenant_for(index, start, random),
                  .migratable = !random.chance(settings_.unmovable_share)};
    const std::size_t image_habit = habit_for(index, kImageStray, random);
    vm.image =
        static_cast<std::uint32_t>(popular_below(kImagesPerBand, random) * kBands.size() + image_habit);
    for (bool more = true; more; more = random.chance(kBatchGrowth)) {
      vm.end = start + round_down(kBands[index].lifetime(random.uniform()), kSecond);
      if (vm.end > from_) vms.push_back(vm);
    }
  }

  WorkloadSettings settings_;
  Millis from_;
  Millis change_at_;
  double rate_;
};

}  // namespace

std::vector<WorkloadVm> generate_workload(const WorkloadSettings& settings, Millis from) {
  const Generator generator(settings, from);
  std::vector<WorkloadVm> vms;
  for (std::size_t band = 0; band < kBands.size(); ++band) generator.add_band(band, vms);
  std::ranges::stable_sort(vms, {}, &WorkloadVm::start);
  return vms;
}

}  // namespace berth
