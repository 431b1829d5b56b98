#include "predict/power_curve.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace berth {
namespace {

constexpr std::size_t kSteps = 10;

// What readings must cover to be trusted without the typical shape.
constexpr std::size_t kLeastPerBand = 3;
constexpr std::size_t kLeastBands = 4;
constexpr double kLowLoad = 0.2;
constexpr double kHighLoad = 0.6;

// The share of full power that a server draws. It rises fastest at low load.
double typical_share(double load) {
  constexpr double kIdleShare = 0.35;
  constexpr double kBend = 0.3;
  return std::lerp(kIdleShare, 1.0, load + kBend * load * (1 - load));
}

double typical_full_watts(MilliCpus cpus) {
  constexpr double kBaseWatts = 100;
  constexpr double kWattsPerCpu = 5;
  return kBaseWatts + kWattsPerCpu * to_cpus(cpus);
}

// Controllers give the odd wild reading, which a mean would follow.
double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

struct Knot {
  double load = 0;
  double watts = 0;
  std::size_t readings = 0;
};

std::vector<Knot> band_medians(const std::vector<PowerSample>& samples) {
  std::array<std::vector<double>, kSteps + 1> loads;
  std::array<std::vector<double>, kSteps + 1> watts;
  for (const PowerSample& sample : samples) {
    loads[load_band(sample.load)].push_back(sample.load);
    watts[load_band(sample.load)].push_back(sample.watts);
  }
  std::vector<Knot> knots;
  for (std::size_t band = 0; band <= kSteps; ++band) {
    if (loads[band].size() >= kLeastPerBand)
      knots.push_back({median(loads[band]), median(watts[band]), loads[band].size()});
  }
  return knots;
}

// Isotonic regression: neighbours that fall are pooled at their weighted mean, until none do.
void make_rising(std::vector<Knot>& knots) {
  for (std::size_t last = 1; last < knots.size(); ++last) {
    std::size_t first = last;
    double mean = knots[last].watts;
    for (std::size_t pooled = knots[last].readings; first > 0 && knots[first - 1].watts > mean; --first) {
      pooled += knots[first - 1].readings;
      mean = std::lerp(mean, knots[first - 1].watts, ratio(knots[first - 1].readings, pooled));
    }
    for (std::size_t index = first; index <= last; ++index) knots[index].watts = mean;
  }
}

double fitted_watts(const std::vector<Knot>& knots, double load) {
  const auto above = std::ranges::upper_bound(knots, load, {}, &Knot::load);
  const bool inside = above != knots.begin() && above != knots.end();
  // Beyond the readings it keeps their overall slope, which is steadier than that of the last two.
  const Knot& low = inside ? *(above - 1) : knots.front();
  const Knot& high = inside ? *above : knots.back();
  const double watts = std::lerp(low.watts, high.watts, (load - low.load) / (high.load - low.load));
  return std::max(watts, knots.front().watts / 2);
}

}  // namespace

std::size_t load_band(double load) {
  return static_cast<std::size_t>(std::lround(std::clamp(load, 0.0, 1.0) * kSteps));
}

PowerCurve fit_power_curve(std::span<const PowerSample> samples, MilliCpus cpus) {
  std::vector<PowerSample> sound;
  std::vector<double> implied_full_watts;
  for (const PowerSample& sample : samples) {
    if (!(sample.load >= 0 && sample.watts > 0 && std::isfinite(sample.watts))) continue;
    sound.push_back({std::min(sample.load, 1.0), sample.watts});
    implied_full_watts.push_back(sample.watts / typical_share(sound.back().load));
  }
  std::vector<Knot> knots = band_medians(sound);
  make_rising(knots);
  const bool covered =
      knots.size() >= kLeastBands && knots.front().load <= kLowLoad && knots.back().load >= kHighLoad;
  const double full_watts = sound.empty() ? typical_full_watts(cpus) : median(implied_full_watts);

  PowerCurve curve{.readings = sound.size()};
  if (!sound.empty()) curve.source = covered ? PowerCurve::Source::kFitted : PowerCurve::Source::kScaled;
  for (std::size_t step = 0; step <= kSteps; ++step) {
    const double load = ratio(step, kSteps);
    curve.watts.push_back(std::round(covered ? fitted_watts(knots, load) : full_watts * typical_share(load)));
  }
  return curve;
}

}  // namespace berth
