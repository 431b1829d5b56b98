#include "predict/load/metric_model.h"

#include <algorithm>
#include <limits>

namespace berth {
namespace {

bool has_negative(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return value < 0 && is_known(value); });
}

}  // namespace

std::optional<QuantilePaths> MetricModel::predict(const Samples& samples, Leads leads,
                                                  std::span<const double> levels) {
  const Samples known = samples.trimmed();
  if (known.size() == 0) return std::nullopt;
  if (leads.empty()) return QuantilePaths(levels.size());

  // After a gap at the end, the forecast starts from further back.
  std::vector<std::size_t> from_known(leads.begin(), leads.end());
  for (std::size_t& lead : from_known) lead += (samples.end() - known.end()) / samples.step_ms;
  QuantilePaths paths = extend(known, from_known, levels);

  constexpr double kLargest = std::numeric_limits<double>::max();
  const bool dips = std::ranges::any_of(paths, [](const auto& path) { return std::ranges::min(path) < 0; });
  const double least = dips && has_negative(known.values) ? -kLargest : 0;
  for (std::vector<double>& path : paths) {
    for (double& value : path) value = std::clamp(value, least, kLargest);
  }
  return paths;
}

}  // namespace berth
