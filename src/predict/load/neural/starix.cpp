#include "predict/load/neural/starix.h"

#include "predict/load/neural/periods.h"
#include "predict/load/quantiles.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

constexpr std::array kEveryBranch{kSeasonal, kTemporal, kAutoregressive, kExogenous};
constexpr std::size_t kLags = 30;
constexpr std::size_t kMostLeads = 15;
constexpr std::size_t kLeastSamples = 32;
constexpr std::size_t kDetectedPeriods = 6;
constexpr std::size_t kDaySlots = 96;
constexpr std::size_t kWeekDays = 7;
constexpr std::size_t kHiddenUnits = 16;
constexpr std::size_t kFilters = 4;
constexpr std::size_t kFilterMoments = 3;
constexpr std::size_t kPools = 4;
// A forecast strays at most one range's width outside the range.
constexpr double kLowest = -1;
constexpr double kHighest = 2;

// The calendar branches answer for one moment at a time, and the others for all leads at once.
bool is_calendar(Branch branch) { return branch == kSeasonal || branch == kTemporal; }

std::vector<Millis> periods_for(const Series& series) {
  std::vector<Millis> periods =
      strongest_periods({series.metrics.front(), series.begin, series.step_ms}, kDetectedPeriods);
  for (const Millis usual : {kDay, 7 * kDay}) {
    // Part of a cycle would be learned as a trend.
    if (usual <= series.time_of(series.rows()) - series.begin) periods.push_back(usual);
  }
  if (periods.empty()) periods.push_back(kDay);
  std::ranges::sort(periods);
  periods.erase(std::unique(periods.begin(), periods.end()), periods.end());
  return periods;
}

// Blocks are held out by their time, so that no warm start has learned from them.
TrainingPlan plan_for(const Series& series, Branch branch, bool warm) {
  constexpr Millis kBlockRows = 12;
  constexpr std::size_t kBlocksPerHeldOut = 8;
  constexpr std::size_t kMostHeldOut = 256;
  constexpr std::size_t kMostEpochs = 64;
  TrainingPlan plan{.rate = warm ? 0.002 : 0.01, .decay = 0.01, .seed = series.rows()};
  std::vector<std::size_t> held_out;
  for (std::size_t row = 0; row + 1 < series.rows(); ++row) {
    const auto block = static_cast<std::uint64_t>(series.time_of(row) / series.step_ms / kBlockRows);
    (mix(0, block) % kBlocksPerHeldOut == 0 ? held_out : plan.examples).push_back(row);
  }
  if (!held_out.empty()) {
    for (const std::size_t index : scatter_over(0, held_out.size() - 1, kMostHeldOut)) {
      plan.held_out.push_back(held_out[index]);
    }
  }
  const std::size_t draws = is_calendar(branch) ? 64'000 : 24'000;
  plan.draws = std::min(draws, kMostEpochs * plan.examples.size()) / (warm ? 8 : 1);
  return plan;
}

double pinball_slope(double level, double forecast, double actual) {
  return actual > forecast ? -level : 1 - level;
}

}  // namespace

Starix::Starix(StarixSettings settings, Millis step_ms, std::vector<Range> ranges,
               std::vector<Millis> periods)
    : settings_(std::move(settings)),
      step_ms_(step_ms),
      ranges_(std::move(ranges)),
      periods_(std::move(periods)),
      leads_(spread_over(2, settings_.horizon, kMostLeads - 1)) {
  leads_.insert(leads_.begin(), 1);
  for (std::size_t metric = 0; metric < ranges_.size(); ++metric) {
    if (std::ranges::count(settings_.outside, metric) == 0) own_.push_back(metric);
  }
  for (const Branch branch : kEveryBranch) networks_[branch] = untrained(branch);
}

Network Starix::untrained(Branch branch) const {
  if (!settings_.branches[branch]) return {};
  const std::size_t outside = settings_.outside.size();
  const Layer output{.units =
                         own_.size() * settings_.levels.size() * (is_calendar(branch) ? 1 : leads_.size())};
  const Layer hidden{.kind = LayerKind::kRelu, .units = kHiddenUnits};
  if (branch == kSeasonal) return {2 * periods_.size(), {output}};
  if (branch == kTemporal) {
    return {2,
            {{.kind = LayerKind::kEmbedding, .units = 8, .window = kDaySlots + kWeekDays}, hidden, output}};
  }
  if (branch == kAutoregressive) return {kLags * own_.size(), {hidden, output}};
  if (outside == 0) return {};
  const Layer filters{.kind = LayerKind::kConvolution,
                      .units = kFilters,
                      .window = kFilterMoments * outside,
                      .channels = outside,
                      .pools = kPools};
  return {kLags * outside, {filters, output}};
}

Starix::Range Starix::range_of(std::span<const double> values) {
  const std::vector<double> known = known_of(values);
  if (known.size() < 2) return {};
  const auto [least, most] = std::ranges::minmax(known);
  Range range{.least = least, .width = most - least};
  double travelled = 0;
  for (std::size_t index = 1; index < known.size(); ++index) {
    travelled += std::abs(range.scaled(known[index]) - range.scaled(known[index - 1]));
  }
  if (travelled > 0) range.stride = ratio(travelled, known.size() - 1);
  return range;
}

bool Starix::suits(const Series& series) const {
  return series.step_ms == step_ms_ && series.metrics.size() == ranges_.size() && series.rows() > 0;
}

// Weights mean something only in the ranges that they were learned in, so those must still serve.
bool Starix::can_start(const Series& series, std::span<const Range> ranges) const {
  constexpr double kSlack = 0.5;
  return suits(series) && std::ranges::equal(ranges_, ranges, [](const Range& old, const Range& now) {
           if (old.width == 0 || now.width == 0) return old.width == now.width;
           return old.scaled(now.least) > -kSlack && old.scaled(now.least + now.width) < 1 + kSlack &&
                  now.width > old.width * kSlack * kSlack;
         });
}

std::optional<Starix> Starix::train(const Series& series, const StarixSettings& settings,
                                    const Starix* last) {
  if (series.rows() == 0 || std::ranges::count_if(series.metrics.front(), is_known) < long{kLeastSamples}) {
    return std::nullopt;
  }
  std::vector<Range> ranges;
  for (const std::vector<double>& values : series.metrics) ranges.push_back(range_of(values));
  if (last != nullptr && !last->can_start(series, ranges)) last = nullptr;
  Starix model(settings, series.step_ms, last != nullptr ? last->ranges_ : ranges, periods_for(series));
  for (const Branch branch : kEveryBranch) {
    Network& network = model.networks_[branch];
    if (network.empty()) continue;
    const bool warm = last != nullptr && (branch != kSeasonal || last->periods_ == model.periods_);
    if (warm) network = last->networks_[branch];
    network.train(model.lesson(branch, series), plan_for(series, branch, warm));
  }
  return model;
}

double Starix::level_at(const Series& series, std::size_t metric, std::size_t row) const {
  return ranges_[metric].scaled(latest_known(series.metrics[metric], row, kLags));
}

void Starix::fill_calendar(Branch branch, Millis time, std::span<double> input) const {
  if (branch == kTemporal) {
    input[0] = std::floor(phase_of(time, kDay) * kDaySlots);
    input[1] = kDaySlots + std::floor(phase_of(time, 7 * kDay) * kWeekDays);
    return;
  }
  for (std::size_t index = 0; index < periods_.size(); ++index) {
    const double angle = angle_of(time, periods_[index]);
    input[2 * index] = std::sin(angle);
    input[2 * index + 1] = std::cos(angle);
  }
}

void Starix::fill(Branch branch, const Series& series, std::size_t row, std::span<double> input) const {
  if (is_calendar(branch)) return fill_calendar(branch, series.time_of(row + 1), input);
  constexpr double kLongestStride = 8;
  const std::vector<std::size_t>& metrics = branch == kExogenous ? settings_.outside : own_;
  for (std::size_t channel = 0; channel < metrics.size(); ++channel) {
    const std::size_t metric = metrics[channel];
    const double per_stride = 1 / ranges_[metric].stride;
    double later = level_at(series, metric, row);
    for (std::size_t age = 0; age < kLags; ++age) {
      const double earlier = level_at(series, metric, row - std::min(row, age + 1));
      const double value = branch == kExogenous ? later - 0.5 : (later - earlier) * per_stride;
      input[age * metrics.size() + channel] =
          std::isnan(value) ? 0 : std::clamp(value, -kLongestStride, kLongestStride);
      later = earlier;
    }
  }
}

// What an autoregressive output of 1 adds between a lead and the one before.
double Starix::growth(std::size_t metric, std::size_t lead_index) const {
  const std::size_t gap = leads_[lead_index] - (lead_index == 0 ? 0 : leads_[lead_index - 1]);
  return ranges_[metric].stride * std::sqrt(static_cast<double>(gap));
}

// Outputs go by own metric, then level, then lead.
double Starix::loss(Branch branch, const Series& series, std::size_t row, std::span<const double> output,
                    std::span<double> slope) const {
  const std::size_t leads = is_calendar(branch) ? 1 : leads_.size();
  const bool sums = branch == kAutoregressive;
  double total = 0;
  for (std::size_t path = 0; path < output.size() / leads; ++path) {
    const std::size_t metric = own_[path / settings_.levels.size()];
    const double level = settings_.levels[path % settings_.levels.size()];
    const Range& range = ranges_[metric];
    // Changes are judged in strides, so that a smooth metric counts as much as a rough one.
    const double weight = sums ? ratio(1 / range.stride, leads) : 1;
    double forecast = level_at(series, metric, row);
    if (std::isnan(forecast)) continue;
    for (std::size_t lead = 0; lead < leads && row + leads_[lead] < series.rows(); ++lead) {
      const double value = output[path * leads + lead];
      forecast = sums ? forecast + value * growth(metric, lead) : level + value;
      const double actual = range.scaled(series.metrics[metric][row + leads_[lead]]);
      if (!is_known(actual)) continue;
      total += weight * pinball_loss(level, forecast, actual);
      slope[path * leads + lead] = weight * pinball_slope(level, forecast, actual);
    }
    // A difference moves every later lead too.
    double later = 0;
    for (std::size_t lead = leads; sums && lead-- > 0;) {
      later += slope[path * leads + lead];
      slope[path * leads + lead] = later * growth(metric, lead);
    }
  }
  return total;
}

Lesson Starix::lesson(Branch branch, const Series& series) const {
  return {.fill = [this, branch, &series](std::size_t row,
                                          std::span<double> input) { fill(branch, series, row, input); },
          .loss = [this, branch, &series](
                      std::size_t row, std::span<const double> output,
                      std::span<double> slope) { return loss(branch, series, row, output, slope); }};
}

// By own metric, then level, then step. Past the horizon, a branch that learned leads holds its last.
std::vector<double> Starix::scaled_paths(Branch branch, const Series& series, std::size_t steps) const {
  const Network& network = networks_[branch];
  const std::size_t levels = settings_.levels.size();
  const std::size_t row = series.rows() - 1;
  std::vector<double> input(network.inputs());
  std::vector<double> paths(own_.size() * levels * steps);
  if (is_calendar(branch)) {
    for (std::size_t step = 0; step < steps; ++step) {
      fill(branch, series, row + step, input);
      const std::vector<double> output = network.run(input);
      for (std::size_t path = 0; path < output.size(); ++path) {
        paths[path * steps + step] = settings_.levels[path % levels] + output[path];
      }
    }
    return paths;
  }
  fill(branch, series, row, input);
  std::vector<double> output = network.run(input);
  for (std::size_t path = 0; path < own_.size() * levels; ++path) {
    const std::span<double> knots = std::span(output).subspan(path * leads_.size(), leads_.size());
    double sum = level_at(series, own_[path / levels], row);
    for (std::size_t lead = 0; lead < knots.size(); ++lead) {
      sum += knots[lead] * growth(own_[path / levels], lead);
      knots[lead] = branch == kAutoregressive ? sum : settings_.levels[path % levels] + knots[lead];
    }
    for (std::size_t step = 0, next = 0; step < steps; ++step) {
      if (leads_[next] <= step && next + 1 < leads_.size()) ++next;
      paths[path * steps + step] =
          leads_[next] <= step + 1
              ? knots[next]
              : std::lerp(knots[next], knots[next - 1],
                          ratio(leads_[next] - step - 1, leads_[next] - leads_[next - 1]));
    }
  }
  return paths;
}

std::vector<QuantilePaths> Starix::predict(const Series& series, std::size_t steps) const {
  ensure(suits(series), "a network forecasts the kind of series that it learned from");
  std::vector<std::vector<double>> answers;
  for (const Branch branch : kEveryBranch) {
    if (!networks_[branch].empty()) answers.push_back(scaled_paths(branch, series, steps));
  }
  const std::size_t levels = settings_.levels.size();
  std::vector<QuantilePaths> forecast(ranges_.size());
  std::vector<double> votes(answers.size());
  for (std::size_t path = 0; !answers.empty() && path < own_.size() * levels; ++path) {
    const std::size_t metric = own_[path / levels];
    const Range& range = ranges_[metric];
    const double present = level_at(series, metric, series.rows() - 1);
    if (range.width == 0 || !is_known(present)) continue;
    std::vector<double> values(steps);
    for (std::size_t step = 0; step < steps; ++step) {
      std::ranges::transform(answers, votes.begin(),
                             [&](const auto& all) { return all[path * steps + step]; });
      const double joined = sample_quantile(votes, settings_.aggregation);
      values[step] = range.least + range.width * std::clamp(joined, kLowest, kHighest);
      if (range.least >= 0) values[step] = std::max(values[step], 0.0);
      // Levels are learned apart, and may cross.
      if (!forecast[metric].empty()) values[step] = std::max(values[step], forecast[metric].back()[step]);
    }
    forecast[metric].push_back(std::move(values));
  }
  return forecast;
}

void Starix::save(std::vector<double>& parameters) const {
  parameters.insert(parameters.end(),
                    {static_cast<double>(ranges_.size()), static_cast<double>(periods_.size())});
  for (const Range& range : ranges_)
    parameters.insert(parameters.end(), {range.least, range.width, range.stride});
  for (const Millis period : periods_) parameters.push_back(static_cast<double>(period));
  for (const Network& network : networks_) network.save(parameters);
}

Starix Starix::restore(ParameterReader& parameters, const StarixSettings& settings, Millis step_ms) {
  constexpr double kLargest = std::numeric_limits<double>::max() / 8;
  const std::size_t metrics = parameters.count();
  const std::size_t period_count = parameters.count();
  std::vector<Range> ranges;
  while (ranges.size() < metrics) {
    ranges.push_back({parameters.within(-kLargest, kLargest), parameters.within(0, kLargest),
                      parameters.within(1e-12, 1)});
  }
  std::vector<Millis> periods;
  while (periods.size() < period_count) periods.push_back(std::llround(parameters.within(1, 0x1p53)));
  ParameterReader::require(
      metrics > 0 && period_count > 0 &&
      std::ranges::all_of(settings.outside, [&](auto metric) { return metric < metrics; }));
  Starix model(settings, step_ms, std::move(ranges), std::move(periods));
  for (Network& network : model.networks_) network.restore(parameters);
  return model;
}

}  // namespace berth
