#include "predict/load/calibration.h"

#include <algorithm>
#include <cmath>

#include "base/units.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

constexpr double kOuterKnot = 2.5;
constexpr double kKnotSpacing = 0.5;
// The normal curve counts as this many errors.
constexpr std::size_t kNormalWeight = 4;

}  // namespace

void Calibration::add_lead(std::size_t lead, std::vector<double> errors) {
  if (errors.empty()) return;
  const double trust = ratio(errors.size(), errors.size() + kNormalWeight);
  // Past its extremes a sample says nothing, and the normal tail takes over.
  const double seen = normal_quantile(ratio(errors.size(), errors.size() + 1));
  Curve curve{.lead = lead};
  for (std::size_t knot = 0; knot < kKnots; ++knot) {
    const double normal = static_cast<double>(knot) * kKnotSpacing - kOuterKnot;
    const double beyond = normal - std::clamp(normal, -std::abs(seen), std::abs(seen));
    const double made = sample_quantile(errors, normal_share_below(normal)) + beyond;
    curve.errors[knot] = std::lerp(normal, made, trust);
  }
  curves_.push_back(curve);
}

double Calibration::Curve::at(double normal_error) const {
  const double place = (normal_error + kOuterKnot) / kKnotSpacing;
  const auto below = static_cast<std::size_t>(std::clamp(place, 0.0, double{kKnots - 2}));
  return std::lerp(errors[below], errors[below + 1], place - static_cast<double>(below));
}

double Calibration::error_at(std::size_t lead, double normal_error) const {
  if (curves_.empty()) return normal_error;
  const auto after = std::ranges::lower_bound(curves_, lead, {}, &Curve::lead);
  if (after == curves_.end()) return curves_.back().at(normal_error);
  if (after == curves_.begin()) return after->at(normal_error);
  const Curve& before = *(after - 1);
  return std::lerp(before.at(normal_error), after->at(normal_error),
                   ratio(lead - before.lead, after->lead - before.lead));
}

void Calibration::save(std::vector<double>& parameters) const {
  parameters.push_back(static_cast<double>(curves_.size()));
  for (const Curve& curve : curves_) {
    parameters.push_back(static_cast<double>(curve.lead));
    parameters.insert(parameters.end(), curve.errors.begin(), curve.errors.end());
  }
}

void Calibration::restore(ParameterReader& parameters) {
  curves_.clear();
  for (std::size_t left = parameters.count(); left > 0; --left) {
    Curve curve{.lead = parameters.count()};
    ParameterReader::require(curves_.empty() || curves_.back().lead < curve.lead);
    for (double& error : curve.errors) error = parameters.number();
    curves_.push_back(curve);
  }
}

}  // namespace berth
