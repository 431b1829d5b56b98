#include "predict/load/neural/periods.h"

#include <bit>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "predict/load/quantiles.h"

namespace berth {
namespace {

constexpr std::size_t kLeastRows = 16;
constexpr std::size_t kMostRows = 1U << 15U;
// Noise passes this multiple of its median power once in 30,000 frequencies.
constexpr double kProminence = 15;
constexpr double kSurroundingCycles = 24;

// Padded to a power of two, since other lengths can be hundreds of times slower.
std::vector<double> periodogram(std::span<const double> values) {
  double sum = 0;
  double largest = 0;
  std::size_t known = 0;
  for (const double value : values) {
    if (!is_known(value)) continue;
    sum += value;
    largest = std::max(largest, std::abs(value));
    ++known;
  }
  std::vector<double> padded(2 * std::bit_ceil(values.size()));
  for (std::size_t row = 0; largest > 0 && row < values.size(); ++row) {
    // Tapered, or a strong cycle's side lobes would pass for cycles.
    const double taper = std::pow(std::sin(std::numbers::pi * ratio(row, values.size())), 2);
    if (is_known(values[row])) padded[row] = taper * (values[row] - ratio(sum, known)) / largest;
  }
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double>().fwd(spectrum, padded);
  std::vector<double> power(padded.size() / 2);
  for (std::size_t bin = 0; bin < power.size(); ++bin) power[bin] = std::norm(spectrum[bin]);
  return power;
}

std::span<const double> around(std::span<const double> power, std::size_t bin, double reach) {
  const auto bins = static_cast<std::size_t>(reach);
  const std::size_t first = bin - std::min(bin, bins);
  return power.subspan(first, std::min(power.size(), bin + bins + 1) - first);
}

Millis snapped(double period_ms, double cycles) {
  for (const Millis whole : {kDay, 7 * kDay}) {
    const double part = ratio(whole, std::max(1.0, std::round(ratio(whole, period_ms))));
    // Over the whole series, the two differ by under a quarter of a cycle.
    if (std::abs(period_ms / part - 1) * cycles < 0.25) return std::llround(part);
  }
  return std::llround(period_ms);
}

}  // namespace

std::vector<Millis> strongest_periods(const Samples& samples, std::size_t most) {
  if (samples.size() < kLeastRows) return {};
  const std::size_t rows = std::min(samples.size(), kMostRows);
  const std::vector<double> power = periodogram(samples.last(rows).values);
  const double bins_per_cycle = ratio(2 * power.size(), rows);
  std::vector<std::size_t> peaks;
  for (auto bin = static_cast<std::size_t>(2 * bins_per_cycle); bin + 1 < power.size(); ++bin) {
    if (power[bin] < std::ranges::max(around(power, bin, 3 * bins_per_cycle))) continue;
    const auto near = around(power, bin, kSurroundingCycles * bins_per_cycle);
    std::vector<double> surroundings(near.begin(), near.end());
    if (power[bin] > kProminence * sample_quantile(surroundings, 0.5)) peaks.push_back(bin);
  }
  std::ranges::stable_sort(peaks, std::greater(), [&](std::size_t bin) { return power[bin]; });
  peaks.resize(std::min(peaks.size(), most));

  std::vector<Millis> periods;
  for (const std::size_t bin : peaks) {
    // The top of the parabola through the peak and its neighbours.
    const double bend = power[bin - 1] - 2 * power[bin] + power[bin + 1];
    const double top =
        static_cast<double>(bin) + (bend < 0 ? (power[bin - 1] - power[bin + 1]) / bend / 2 : 0);
    const double cycles = top / bins_per_cycle;
    periods.push_back(snapped(ratio(static_cast<Millis>(rows) * samples.step_ms, cycles), cycles));
  }
  return periods;
}

}  // namespace berth
