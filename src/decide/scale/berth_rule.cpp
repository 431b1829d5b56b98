// `berth`: put a price on falling short, and take the count at which replicas and risk together cost least.
// The price follows the shortfall, and a change of direction must first have earned its keep.
#include <fmt/core.h>

#include "base/phrases.h"
#include "decide/scale/rule.h"

namespace berth {
namespace {

// Costs are in replicas for one row.

// At the cheapest count, the chance of falling short is the tail's length over the price. Waiting to fall
// adds a margin, so a part of that price meets the target.
constexpr double kPriceShare = 0.5;
constexpr double kLeastTailLength = 0.02;
// What one row that falls short adds to the log of the price. Other rows take it back at the target's rate.
constexpr double kCorrection = 0.05;
// Calm weeks must not pay for a bad day, nor a bad day double the fleet.
constexpr double kLeastDebt = -1;
constexpr double kMostDebt = 4;

// What staying put must have cost before a move, at one row a minute.
constexpr double kCostToTurnDown = 60;
constexpr double kCostToTurnUp = 4.5;
constexpr double kCostToFallFurther = 3;
// Above this many replicas those costs grow in proportion.
constexpr double kSmallService = 32;

PeakSettings peak_settings(const ScaleSettings& settings, std::size_t metric) {
  PeakSettings peak{.metric = metric,
                    .lead = lead_rows(settings),
                    .least_typical = settings.metrics[metric].capacity.value_or(1) / 10,
                    .branches = settings.branches};
  // The load draws on all the others, and they on the load, so that work stays linear in their number.
  if (metric > 0) peak.related.push_back(0);
  for (std::size_t other = 1; metric == 0 && other < settings.metrics.size(); ++other)
    peak.related.push_back(other);
  return peak;
}

struct Risk {
  std::size_t metric = 0;
  double capacity = 1;
  double price = 0;
  PeakForecast peak;

  double chance(int replicas) const { return peak.chance_above(replicas * capacity); }
};

double cost_of(std::span<const Risk> risks, int replicas) {
  double cost = replicas;
  for (const Risk& risk : risks) cost += risk.price * risk.chance(replicas);
  return cost;
}

// A large jump can cost more to serve than its price. One that is likely is served all the same.
int least_safe(std::span<const Risk> risks, double shortfall) {
  constexpr double kMostTimesTarget = 30;
  const double level = std::max(0.5, 1 - kMostTimesTarget * shortfall);
  double need = 0;
  for (const Risk& risk : risks) need = std::max(need, risk.peak.quantile(level) / risk.capacity);
  return whole_replicas(need);
}

// Strides lengthen with the distance, which bounds the work for a service of any size.
int cheapest(std::span<const Risk> risks, int least, int most) {
  constexpr int kExactReach = 32;
  int best = least;
  double best_cost = cost_of(risks, least);
  for (int count = least + 1; count <= most && count < best_cost;
       count += 1 + (count - least) / kExactReach) {
    const double cost = cost_of(risks, count);
    if (cost < best_cost) best = count;
    best_cost = std::min(cost, best_cost);
  }
  return best;
}

int sign(int change) { return std::clamp(change, -1, 1); }

class BerthRule : public ScaleRule {
 public:
  explicit BerthRule(const ScaleSettings& settings) : records_(settings.metrics.size(), kFreshRecord) {}

  std::optional<Proposal> propose(const ScaleModel& model, const Situation& now) override {
    const ScaleSettings& settings = now.settings;
    const std::vector<Risk> risks = assess(model, now);
    if (risks.empty()) return std::nullopt;
    const int least = std::max(now.floor, least_safe(risks, settings.shortfall));
    const int best = cheapest(risks, std::min(least, settings.max_replicas), settings.max_replicas);
    const bool moves =
        is_worth_moving(now, sign(best - now.standing), cost_of(risks, now.standing) - cost_of(risks, best));
    const int replicas = moves || now.standing < least ? best : now.standing;

    const Risk& deciding =
        *std::ranges::max_element(risks, {}, [&](const Risk& risk) { return risk.chance(replicas); });
    std::string reason =
        fmt::format("The chance that {} outgrows {} within {} is {}", settings.metrics[deciding.metric].name,
                    count_text(replicas, "replica"),
                    duration_text(static_cast<Millis>(lead_rows(settings)) * settings.step_ms),
                    percent_text(deciding.chance(replicas)));
    if (replicas != best) reason += fmt::format(", and a move to {} is not yet worth making", best);
    return Proposal{.replicas = replicas,
                    .needed = whole_replicas(now.need),
                    .reason = std::move(reason),
                    .forecast = risks.front().peak.quantile(1 - settings.shortfall)};
  }

  void moved(bool up) override {
    direction_ = up ? 1 : -1;
    leaning_ = 0;
  }

  void save(std::vector<double>& state) const override {
    state.insert(state.end(), {debt_, regret_, row_regret_, static_cast<double>(direction_),
                               static_cast<double>(leaning_)});
    for (const PeakRecord& record : records_) state.insert(state.end(), record.begin(), record.end());
  }

  void restore(ParameterReader& state) override {
    debt_ = state.within(kLeastDebt, kMostDebt);
    regret_ = state.number();
    row_regret_ = state.number();
    direction_ = static_cast<int>(state.within(-1, 1));
    leaning_ = static_cast<int>(state.within(-1, 1));
    for (PeakRecord& record : records_) {
      for (double& weight : record) weight = state.within(1e-6, 1);
    }
  }

 private:
  std::vector<Risk> assess(const ScaleModel& model, const Situation& now) {
    const ScaleSettings& settings = now.settings;
    // No price buys more than the most replicas.
    if (now.new_row && now.need <= settings.max_replicas) {
      debt_ = std::clamp(debt_ + kCorrection * ((now.fell_short ? 1 : 0) - settings.shortfall), kLeastDebt,
                         kMostDebt);
    }
    std::vector<Risk> risks;
    for (std::size_t metric = 0; metric < model.peaks.size(); ++metric) {
      const std::optional<double>& capacity = settings.metrics[metric].capacity;
      const std::optional<PeakModel>& peaks = model.peaks[metric];
      if (!capacity) continue;
      if (!peaks) return {};
      if (now.new_row) peaks->judge(now.history, records_[metric]);
      std::optional<PeakForecast> peak = peaks->predict(now.history, records_[metric]);
      if (!peak) return {};
      const double tail =
          std::clamp<double>(peaks->tail_length() / *capacity, kLeastTailLength, kMostReplicas);
      risks.push_back(
          {metric, *capacity, kPriceShare * tail / settings.shortfall * std::exp(debt_), std::move(*peak)});
    }
    return risks;
  }

  // `regret` is what not moving costs in this row. It adds up while the better count stays on one side.
  bool is_worth_moving(const Situation& now, int leaning, double regret) {
    if (now.new_row) regret_ += row_regret_;
    if (leaning != leaning_) regret_ = 0;
    leaning_ = leaning;
    row_regret_ = regret;
    if (leaning > 0 && direction_ >= 0) return true;
    double cost = kCostToTurnUp;
    if (leaning < 0) cost = direction_ <= 0 ? kCostToFallFurther : kCostToTurnDown;
    // Finer rows add up faster, but also show more noise to ride out.
    cost *= std::sqrt(ratio(kMinute, now.settings.step_ms)) * std::max(1.0, now.standing / kSmallService);
    return regret_ + regret > cost;
  }

  double debt_ = 0;
  double regret_ = 0;  // From earlier rows.
  double row_regret_ = 0;
  int direction_ = 0;                // Of the last move.
  int leaning_ = 0;                  // Of the move that the regret speaks for.
  std::vector<PeakRecord> records_;  // By metric.
};

std::unique_ptr<ScaleRule> make(const ScaleSettings& settings) {
  return std::make_unique<BerthRule>(settings);
}

ScaleModel train(const TrainingJob& job) {
  ScaleModel model;
  model.peaks.resize(job.settings.metrics.size());
  for (std::size_t metric = 0; metric < model.peaks.size(); ++metric) {
    if (!job.settings.metrics[metric].capacity) continue;
    const PeakModel* last = nullptr;
    if (job.last && metric < job.last->peaks.size()) {
      if (const std::optional<PeakModel>& earlier = job.last->peaks[metric]) last = &*earlier;
    }
    model.peaks[metric] = PeakModel::train(job.history, peak_settings(job.settings, metric), last);
    if (!model.peaks[metric]) return {};
  }
  return model;
}

ScaleModel restore(ParameterReader& parameters, const ScaleSettings& settings) {
  ScaleModel model;
  model.peaks.resize(settings.metrics.size());
  for (std::size_t metric = 0; metric < model.peaks.size(); ++metric) {
    if (settings.metrics[metric].capacity)
      model.peaks[metric] = PeakModel::restore(parameters, peak_settings(settings, metric));
  }
  return model;
}

}  // namespace

constexpr RuleMaker kBerthRule{make, train, restore};

}  // namespace berth
