#include "decide/risk/outlook.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "decide/power/hosts.h"

namespace berth {
namespace {

constexpr Millis kMomentEvery = 30 * kMinute;
constexpr std::size_t kMoments = 7 * kDay / kMomentEvery;

constexpr std::array kQuantiles{0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.998};
// Indexes into the quantiles.
constexpr std::size_t kMedian = 2;
constexpr std::size_t kHigh = 4;
constexpr std::size_t kHigher = 5;
constexpr std::size_t kVeryHigh = 6;
constexpr double kPresentChance = 0.3;
// Spread evenly over the week, since a forecast can be wrong in ways that it does not know.
constexpr double kSurpriseChance = 0.02;
constexpr std::size_t kLeastMatches = 4;

enum Metric : std::uint8_t { kLoad, kCpus, kMemory, kMetrics };

double chance_near(std::size_t level) {
  const double below = level == 0 ? 0 : std::midpoint(kQuantiles[level - 1], kQuantiles[level]);
  return (level + 1 == kQuantiles.size() ? 1 : std::midpoint(kQuantiles[level], kQuantiles[level + 1])) -
         below;
}

}  // namespace

Outlook::Outlook(const Fleet& fleet, const VmLevels& levels, const std::string& model)
    : fleet_(fleet),
      levels_(levels),
      forecaster_(make_forecaster(model, {.horizon_ms = kHorizon})),
      lead_ms_(longest_boot_ms(fleet)),
      totals_{.step_ms = kGridStep, .metrics = std::vector<std::vector<double>>(kMetrics)} {}

void Outlook::observe(const Event& event) {
  if (event.type == EventType::kExit && event.vm.index() < moments_.size()) moments_[event.vm] = {};
}

std::span<const float> Outlook::levels_of(VmId vm) const {
  if (levels_.of(vm).steady || vm.index() >= moments_.size()) return {};
  return moments_[vm];
}

bool Outlook::advance(Millis now) {
  const std::size_t rows = grid_.advance(now);
  if (rows == 0) return false;
  std::array<double, kMetrics> present{};
  double steady = 0;
  for (const HostId host : fleet_.hosts()) {
    for (const VmId vm : fleet_.vms_on(host)) {
      if (!fleet_.spec(vm).active()) continue;
      present[kLoad] += levels_.of(vm).level;
      if (levels_.of(vm).steady && fleet_.use().cpu(vm)) steady += levels_.of(vm).level;
      present[kCpus] += to_cpus(fleet_.spec(vm).size.cpus);
      present[kMemory] += to_gib(fleet_.spec(vm).size.memory);
    }
  }
  for (std::size_t metric = 0; metric < kMetrics; ++metric) {
    std::vector<double>& values = totals_.metrics[metric];
    values.insert(values.end(), rows, present[metric]);
    if (values.size() > kGridRows) values.erase(values.begin(), values.end() - kGridRows);
  }
  steady_share_ = share_of(steady, present[kLoad]).value_or(0);
  totals_.begin = grid_.begin(totals_.rows());

  if (now < next_moment_) return false;
  next_moment_ = now + kMomentEvery;
  record_moment(present[kLoad]);
  forecast(now);
  return true;
}

double Outlook::reliable_hours() const {
  const Millis watched = static_cast<Millis>(totals_.rows()) * kGridStep;
  // Both a VM and its company have to be steady.
  return to_hours(kHorizon) +
         steady_share_ * steady_share_ * to_hours(std::min(watched, kLongRun - kHorizon));
}

void Outlook::record_moment(double total) {
  const std::size_t slot = moments_seen_++ % kMoments;
  moment_totals_.resize(std::min(moments_seen_, kMoments));
  moment_totals_[slot] = total;
  for (const HostId host : fleet_.hosts()) {
    for (const VmId vm : fleet_.vms_on(host)) {
      if (!fleet_.use().cpu(vm)) continue;
      std::vector<float>& levels = moments_.grow_to(vm);
      // Its first level stands in for the moments before it was seen.
      levels.resize(moment_totals_.size(), levels_.of(vm).level);
      levels[slot] = levels_.of(vm).level;
    }
  }
  // A VM that is waiting to restart keeps a level for every moment.
  for (const VmId vm : fleet_.waiting()) {
    if (vm.index() < moments_.size() && !moments_[vm].empty())
      moments_[vm].resize(moment_totals_.size(), levels_.of(vm).level);
  }
}

void Outlook::forecast(Millis now) {
  fit_at_ = fit_when_due(*forecaster_, totals_, fit_at_, now);
  const auto forecast = forecaster_->predict(totals_, kHorizon / kGridStep, kQuantiles);
  if (!forecast) return;
  std::vector<double> peaks;
  for (const std::vector<double>& path : forecast->values[kLoad]) peaks.push_back(std::ranges::max(path));

  weigh_moments(peaks);

  const auto rise = [&](Metric metric, std::size_t level) {
    const std::vector<double>& path = forecast->values[metric][level];
    const std::size_t steps = std::min<std::size_t>(lead_ms_ / kGridStep + 1, path.size());
    return std::max(std::ranges::max(std::span(path).first(steps)) - totals_.metrics[metric].back(), 0.0);
  };
  const auto need = [&](std::size_t load, std::size_t arrivals) {
    return Need{.load = peaks[load],
                .cpus = from_cpus(rise(kCpus, arrivals)),
                .memory = from_gib(rise(kMemory, arrivals))};
  };
  needs_ = {need(kMedian, kHigher), need(kHigh, kVeryHigh)};
}

// Each quantile's chance goes to the moments whose total is nearer to it than to any other, or else to
// the few nearest. Those are scaled up only where growth is expected: a wide tail says little about
// which VMs would grow.
void Outlook::weigh_moments(std::span<const double> peaks) {
  std::vector<std::size_t> order(moment_totals_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto total_of = [this](std::size_t moment) { return moment_totals_[moment]; };
  std::ranges::stable_sort(order, {}, total_of);
  const auto rank = [&](double total) {
    return static_cast<std::size_t>(std::ranges::lower_bound(order, total, {}, total_of) - order.begin());
  };

  std::vector<double> chances(order.size(), ratio(kSurpriseChance, order.size()));
  cases_.clear();
  for (std::size_t level = 0; level < peaks.size(); ++level) {
    const double chance = chance_near(level) * (1 - kPresentChance - kSurpriseChance);
    std::size_t first = rank(level == 0 ? peaks[0] : std::midpoint(peaks[level - 1], peaks[level]));
    std::size_t last =
        rank(level + 1 == peaks.size() ? peaks.back() : std::midpoint(peaks[level], peaks[level + 1]));
    while (last - first < std::min(kLeastMatches, order.size())) {
      const bool lower = last == order.size() || (first > 0 && peaks[level] - total_of(order[first - 1]) <
                                                                   total_of(order[last]) - peaks[level]);
      lower ? --first : ++last;
    }
    const double highest = total_of(order[last - 1]);
    const bool beyond = last == order.size() && highest > 0 && peaks[level] > highest && level <= kMedian;
    for (const std::size_t moment : std::span(order).subspan(first, last - first)) {
      const double share = ratio(chance, last - first);
      if (beyond) {
        cases_.push_back({moment, static_cast<float>(share), static_cast<float>(peaks[level] / highest)});
      } else {
        chances[moment] += share;
      }
    }
  }
  for (std::size_t moment = 0; moment < chances.size(); ++moment) {
    if (chances[moment] > 0) cases_.push_back({moment, static_cast<float>(chances[moment])});
  }
}

void Outlook::exchange_state(StateArchive& archive) {
  grid_.exchange_state(archive);
  archive.field("fit_at", fit_at_);
  archive.lists("totals", totals_.metrics);
  archive.field("steady_share", steady_share_);
  archive.field("next_moment", next_moment_);
  archive.field("moments_seen", moments_seen_);
  archive.list("moment_totals", moment_totals_);
  archive.lists("moments", moments_);
  archive.column("case_moments", cases_, &Case::moment);
  archive.column("case_chances", cases_, &Case::chance);
  archive.column("case_scales", cases_, &Case::scale);
  archive.column("needed_load", needs_, &Need::load);
  archive.column("arriving_cpus", needs_, &Need::cpus);
  archive.column("arriving_memory", needs_, &Need::memory);
  std::vector<double> parameters = forecaster_->parameters();
  archive.list("forecaster", parameters);
  forecaster_->restore(parameters);
}

}  // namespace berth
