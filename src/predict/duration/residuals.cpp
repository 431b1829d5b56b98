#include "predict/duration/residuals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "predict/load/quantiles.h"

namespace berth {
namespace {

// The levels of equally likely outcomes. The two on either side of `slo` both stand for the bound, so that
// every way of taking a quantile finds it.
class Outcomes {
 public:
  explicit Outcomes(double slo)
      : slo_(slo),
        count_(std::max(kLeast, static_cast<std::size_t>(kLeastInTail / (1 - slo)))),
        at_bound_(static_cast<std::size_t>(std::lround(slo * static_cast<double>(count_)))) {}

  // `body` and `tail` take a level, and give what ErrorShape holds for it.
  ErrorShape shape(const auto& body, const auto& tail) const {
    ErrorShape shape;
    for (std::size_t outcome = 0; outcome < count_; ++outcome) {
      const bool is_bound = outcome + 1 == at_bound_ || outcome == at_bound_;
      const double level = is_bound ? slo_ : ratio(2 * outcome + 1, 2 * count_);
      shape.normal.push_back(static_cast<float>(normal_quantile(level)));
      if (outcome > at_bound_) {
        shape.tail.push_back(static_cast<float>(std::max(tail(level), 0.0)));
      } else {
        shape.body.push_back(is_bound ? 1 : static_cast<float>(std::min(body(level), 1.0)));
      }
    }
    return shape;
  }

 private:
  static constexpr std::size_t kLeast = 200;
  static constexpr double kLeastInTail = 4;

  double slo_;
  std::size_t count_;
  std::size_t at_bound_;
};

// As sample_quantile, but at once.
double sorted_quantile(const std::vector<double>& sorted, double level) {
  const auto last = static_cast<double>(sorted.size() - 1);
  const double rank = std::clamp(level * (last + 2) - 1, 0.0, last);
  return std::lerp(sorted[static_cast<std::size_t>(rank)], sorted[static_cast<std::size_t>(std::ceil(rank))],
                   rank - std::floor(rank));
}

// The first terms of Fisher's expansion, which are close from about six degrees of freedom.
double student_quantile(double level, double freedom) {
  const double z = normal_quantile(level);
  return z + (std::pow(z, 3) + z) / (4 * freedom) +
         (5 * std::pow(z, 5) + 16 * std::pow(z, 3) + 3 * z) / (96 * freedom * freedom);
}

}  // namespace

double quantile_of(std::vector<double> sample, double level) { return sample_quantile(sample, level); }

double cautious_level(const std::vector<double>& errors, double slo) {
  constexpr std::size_t kPeriods = 8;
  constexpr double kMostOfTail = 0.8;
  const double bound = quantile_of(errors, slo);
  double variance = 0;
  for (std::size_t period = 0; period < kPeriods; ++period) {
    const std::size_t begin = period * errors.size() / kPeriods;
    const auto part = std::span(errors).subspan(begin, (period + 1) * errors.size() / kPeriods - begin);
    const auto missed = std::ranges::count_if(part, [bound](double error) { return error > bound; });
    variance += std::pow(share_of(missed, part.size()).value_or(0) - (1 - slo), 2) / (kPeriods - 1);
  }
  // Both the coverage measured and that to come are uncertain by this much.
  const double error = std::sqrt(std::max(variance / kPeriods, ratio(slo * (1 - slo), errors.size())));
  return slo + std::min(std::sqrt(2.0) * error, kMostOfTail * (1 - slo));
}

ErrorShape measured_shape(std::vector<double> of_median, std::vector<double> of_bound, double level,
                          double slo) {
  constexpr double kLeastWidth = 0.01;
  std::ranges::sort(of_median);
  std::ranges::sort(of_bound);
  const double centre = sorted_quantile(of_median, 0.5);
  const double width = std::max(sorted_quantile(of_median, level) - centre, kLeastWidth);
  return Outcomes(slo).shape([&](double at) { return (sorted_quantile(of_median, at) - centre) / width; },
                             [&](double at) { return sorted_quantile(of_bound, at); });
}

AssumedErrors assumed_errors(std::vector<double> of_median, double slo) {
  constexpr double kAssumedDeviation = 0.5;
  constexpr double kAssumedRuns = 3;
  const double own_width = quantile_of(of_median, cautious_level(of_median, slo));
  std::ranges::sort(of_median);
  const auto count = static_cast<double>(of_median.size());
  double squares = kAssumedRuns * kAssumedDeviation * kAssumedDeviation;
  for (const double error : of_median) squares += error * error;
  const double freedom = count - 1 + kAssumedRuns;
  const double deviation = std::sqrt(squares / freedom * (1 + 1 / count));
  const auto error_at = [&](double level) {
    return std::max(deviation * student_quantile(level, freedom), sorted_quantile(of_median, level));
  };
  const double width = std::max({error_at(slo), deviation, own_width});
  return {.shape = Outcomes(slo).shape([&](double level) { return error_at(level) / width; },
                                       [&](double level) { return error_at(level) - width; }),
          .width = width};
}

double rack_share(const RunSample& sample, const std::vector<double>& errors, Random random) {
  constexpr double kAssumedShare = 0.3;
  constexpr double kAssumedPairs = 10;
  constexpr double kMost = 0.95;
  // Durations are often rounded, and ties that kept their order of time would look like a correlation.
  std::vector<std::tuple<double, std::uint64_t, std::size_t>> ranked;
  ranked.reserve(errors.size());
  for (std::size_t at = 0; at < errors.size(); ++at) ranked.emplace_back(errors[at], random(), at);
  std::ranges::sort(ranked);

  struct Sums {
    double count = 0;
    double scores = 0;
    double squares = 0;
  };
  const std::vector<std::uint32_t> racks = sample.keys(kRackFeature);
  std::map<std::pair<std::uint32_t, Millis>, Sums> days;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const std::size_t at = std::get<2>(ranked[rank]);
    const double score = normal_quantile(ratio(2 * rank + 1, 2 * ranked.size()));
    Sums& sums = days[{racks[at], sample.run(at).start / kDay}];
    sums = {sums.count + 1, sums.scores + score, sums.squares + score * score};
  }
  double products = kAssumedShare * kAssumedPairs;
  double pairs = kAssumedPairs;
  for (const auto& [day, sums] : days) {
    products += (sums.scores * sums.scores - sums.squares) / sums.count;
    pairs += sums.count - 1;
  }
  return std::clamp(products / pairs, 0.0, kMost);
}

}  // namespace berth
