#include "decide/upgrade/budget.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <random>

#include "base/random.h"

namespace berth {
namespace {

constexpr std::size_t kFutures = TimeBudget::kFutures;
// Racks or parts beyond these counts reuse an earlier one's luck, which only widens a budget.
constexpr std::size_t kRacks = 4;
constexpr std::size_t kParts = 24;
constexpr std::size_t kShareSteps = 10;

// How unlucky a part is in each future. Every rank occurs once, so a lone part keeps its own quantiles.
using Ranks = std::array<std::uint16_t, kFutures>;

std::array<double, kFutures> luck_of(Random random) {
  std::normal_distribution<double> normal;
  std::array<double, kFutures> luck{};
  for (double& draw : luck) draw = normal(random);
  return luck;
}

// A Gaussian copula: each part's luck is its rack's, mixed with its own.
Ranks ranks_of(double share, std::size_t rack, std::size_t part) {
  const auto common = luck_of(Random(0, "rack luck").for_item(rack));
  auto luck = luck_of(Random(0, "upgrade luck").for_item(part));
  for (std::size_t future = 0; future < kFutures; ++future)
    luck.at(future) = std::sqrt(share) * common.at(future) + std::sqrt(1 - share) * luck.at(future);
  Ranks order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&luck](std::uint16_t future) { return luck.at(future); });
  Ranks ranks{};
  for (std::uint16_t rank = 0; rank < kFutures; ++rank) ranks.at(order.at(rank)) = rank;
  return ranks;
}

const Ranks& known_ranks(double share, std::size_t rack, std::size_t part) {
  struct Memo {
    std::once_flag drawn;
    Ranks ranks;
  };
  static std::array<Memo, (kShareSteps + 1) * kRacks * kParts> memos;
  const auto step = static_cast<std::size_t>(std::ceil(std::clamp(share, 0.0, 1.0) * kShareSteps));
  Memo& memo = memos.at((step * kRacks + rack % kRacks) * kParts + part % kParts);
  std::call_once(memo.drawn,
                 [&] { memo.ranks = ranks_of(ratio(step, kShareSteps), rack % kRacks, part % kParts); });
  return memo.ranks;
}

}  // namespace

void TimeBudget::add(const DurationEstimate& estimate, std::size_t rack) {
  if (!estimate.spread || !settings_->budget_sums) return add(estimate.bound_ms);
  const std::vector<float>& ratios = estimate.spread->ratios;
  const double share = settings_->share_rack_errors ? estimate.spread->rack_share : 0;
  const Ranks& ranks = known_ranks(share, rack, uncertain_parts_++);
  const auto typical_s = static_cast<float>(to_seconds(estimate.typical_ms));
  std::ranges::transform(futures_s_, ranks, futures_s_.begin(), [&](float sum, std::size_t rank) {
    return sum + typical_s * ratios[(2 * rank + 1) * ratios.size() / (2 * kFutures)];
  });
  largest_bound_ms_ = std::max(largest_bound_ms_, estimate.bound_ms);
}

Millis TimeBudget::expected() const {
  if (uncertain_parts_ == 0) return certain_ms_;
  const Millis mean = from_seconds(std::accumulate(futures_s_.begin(), futures_s_.end(), 0.0) / kFutures);
  // A few stragglers can lift a mean past the bound.
  return std::min(certain_ms_ + mean, bound());
}

Millis TimeBudget::bound() const {
  if (uncertain_parts_ <= 1) return certain_ms_ + largest_bound_ms_;
  auto futures = futures_s_;
  // The futures are a sample, so the rank is raised by its standard error.
  const double slo = settings_->slo;
  const auto rank = std::min(static_cast<std::size_t>(slo * kFutures + std::sqrt(slo * (1 - slo) * kFutures)),
                             kFutures - 1);
  std::ranges::nth_element(futures, futures.begin() + rank);
  return certain_ms_ + std::max(from_seconds(futures.at(rank)), largest_bound_ms_);
}

}  // namespace berth
