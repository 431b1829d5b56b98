#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "predict/duration/residuals.h"
#include "predict/duration/type_model.h"
#include "predict/trees/boosting.h"

namespace berth {
namespace {

using Kind = TypeModel::Kind;

// The rolling window ends at a type's latest run. A rare type keeps older runs too.
constexpr Millis kWindow = 180 * kDay;
constexpr std::size_t kLeastInWindow = 1000;
constexpr std::size_t kMostInWindow = 100'000;

constexpr std::size_t kLeastRuns = 5;
constexpr std::size_t kLeastForBaselineTrees = 40;
// The longest run is often one that hung, and would make this baseline needlessly poor.
constexpr double kWorstCaseLevel = 0.99;
constexpr BoostingSettings kTrees{.trees = 100, .depth = 3, .learning_rate = 0.3, .bins = 64};

std::vector<std::uint32_t> rolling_window(const DurationHistory::Runs& all, Millis now) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < all.runs.size(); ++row) {
    if (all.runs[row].start + all.runs[row].duration_ms <= now) rows.push_back(row);
  }
  const auto start = [&](std::uint32_t row) { return all.runs[row].start; };
  std::ranges::stable_sort(rows, {}, start);
  if (rows.size() <= kLeastInWindow) return rows;
  const std::size_t recent =
      rows.end() - std::ranges::lower_bound(rows, start(rows.back()) - kWindow, {}, start);
  return {rows.end() - static_cast<std::ptrdiff_t>(std::clamp(recent, kLeastInWindow, kMostInWindow)),
          rows.end()};
}

std::string level_text(double level) { return fmt::format("{:.4g}%", 100 * level); }

struct Candidate {
  double level = 0;
  double cut = 1;  // Runs above this quantile are left out of its training.

  std::string name() const {
    return "trees at " + level_text(level) + (cut < 1 ? ", cut at " + level_text(cut) : "");
  }

  Forest fit(const TrainingSet& rows) const {
    if (cut == 1) return fit_regressor(rows, level, kTrees);
    const double longest = quantile_of({rows.labels.begin(), rows.labels.end()}, cut);
    const std::size_t width = rows.features.size() / rows.labels.size();
    TrainingSet kept;
    for (std::size_t row = 0; row < rows.labels.size(); ++row) {
      if (rows.labels[row] > longest) continue;
      const auto inputs = std::span(rows.features).subspan(row * width, width);
      kept.features.insert(kept.features.end(), inputs.begin(), inputs.end());
      kept.labels.push_back(rows.labels[row]);
    }
    return fit_regressor(kept, level, kTrees);
  }
};

std::vector<Candidate> candidates(const DurationSettings& settings, std::size_t runs) {
  std::vector<double> levels{0.95, 0.99};
  if (std::ranges::count(levels, settings.slo) == 0) levels.insert(levels.begin(), settings.slo);
  std::vector<Candidate> all;
  for (const double level : levels) {
    all.push_back({.level = level});
    for (const double cut : {0.999, 0.99}) {
      if (settings.cut_stragglers && (1 - cut) * static_cast<double>(runs) >= 1) all.push_back({level, cut});
    }
  }
  return all;
}

// The latest runs, as a model that was trained before them sees them.
class LaterRuns {
 public:
  LaterRuns(const RunSample& sample, std::span<const float> labels, std::size_t first,
            const FeatureEncoder& encoder)
      : labels_(labels.subspan(first)) {
    for (std::size_t at = first; at < sample.size(); ++at)
      encoder.encode(sample.values(at), FeatureEncoder::Guess::kLow, inputs_);
  }

  std::vector<double> errors(const Forest& forest) const {
    const std::size_t width = inputs_.size() / labels_.size();
    std::vector<double> errors(labels_.size());
    for (std::size_t at = 0; at < errors.size(); ++at)
      errors[at] = labels_[at] - forest.sum(std::span(inputs_).subspan(at * width, width));
    return errors;
  }

  // The mean absolute error in seconds, times ten for each point of coverage that is missing.
  double score(const std::vector<double>& errors, double shift, double longest, double slo) const {
    constexpr double kPenaltyPerShare = 10 * 100;
    double seconds = 0;
    std::size_t covered = 0;
    for (std::size_t at = 0; at < errors.size(); ++at) {
      const double bound = std::min(labels_[at] - errors[at] + shift, longest);
      seconds += std::abs(std::exp(bound) - std::exp(labels_[at]));
      covered += errors[at] <= shift ? 1 : 0;
    }
    return ratio(seconds, errors.size()) *
           (1 + kPenaltyPerShare * std::max(slo - ratio(covered, errors.size()), 0.0));
  }

 private:
  std::span<const float> labels_;
  std::vector<float> inputs_;
};

class TypeLearner {
 public:
  TypeLearner(const RunSample& sample, const DurationSettings& settings, Random random)
      : sample_(sample), settings_(settings), random_(random) {
    for (std::size_t at = 0; at < sample.size(); ++at)
      labels_.push_back(static_cast<float>(std::log(std::max(to_seconds(sample.run(at).duration_ms), 1.0))));
    for (const DurationHistory::Column& column : sample.all->columns) model_.columns.push_back(column.name);
    model_.summary.runs = sample.size();
  }

  TypeModel learn() && {
    if (sample_.size() < kLeastRuns) {
      assume_worst_case();
    } else if (settings_.method == DurationMethod::kBerth) {
      learn_spread();
    } else {
      learn_baseline();
    }
    return std::move(model_);
  }

 private:
  struct Choice {
    Candidate candidate;
    double score = HUGE_VAL;
    double level = 0;  // Which `shift` makes it cover.
    double shift = 0;
    std::vector<double> errors;
  };

  double label_quantile(double level) const { return quantile_of({labels_.begin(), labels_.end()}, level); }

  void assume_worst_case() {
    constexpr double kMargin = 1.5;
    model_.kind = Kind::kTooFew;
    model_.median.base = static_cast<float>(label_quantile(0.5));
    model_.bound.base = static_cast<float>(label_quantile(1) + std::log(kMargin));
    model_.summary.model = "worst case";
    model_.summary.caveat =
        "it has only " + count_text(sample_.size(), "run") + ", so the worst case is assumed";
  }

  void learn_baseline() {
    const DurationMethod method = settings_.method;
    const bool has_trees = sample_.size() >= kLeastForBaselineTrees;
    if (method == DurationMethod::kAcela && has_trees) {
      learn_trees();
    } else if (method == DurationMethod::kAcela || method == DurationMethod::kWorstCase) {
      model_.bound.base = static_cast<float>(label_quantile(kWorstCaseLevel));
      model_.summary.model = "quantile at " + level_text(kWorstCaseLevel);
    } else {
      const bool is_mean = method == DurationMethod::kMean || !has_trees;
      TrainingSet rows;
      for (const float label : labels_) rows.labels.push_back(std::exp(label));
      if (!is_mean) model_.encoder = FeatureEncoder(sample_, labels_, rows.features);
      model_.kind = Kind::kSeconds;
      model_.bound = fit_regressor(rows, std::nullopt, kTrees);
      model_.summary.model = is_mean ? "mean" : "trees with squared loss";
    }
  }

  void learn_spread() {
    // Calibration should see a few runs past the bound.
    constexpr double kLeastInTail = 10;
    model_.kind = Kind::kSpread;
    if (settings_.watch_versions) {
      model_.models = Levels(sample_.keys(kModelFeature), labels_, false);
      model_.versions = Levels(sample_.keys(kVersionFeature), labels_, true);
    }
    if (static_cast<double>(sample_.size()) * (1 - std::max(settings_.slo, 0.95)) >= kLeastInTail) {
      learn_trees();
    } else {
      learn_from_few();
    }
  }

  void learn_from_few() {
    const double median = label_quantile(0.5);
    std::vector<double> errors;
    errors.reserve(labels_.size());
    for (const float label : labels_) errors.push_back(label - median);
    AssumedErrors assumed = assumed_errors(errors, settings_.slo);
    model_.median.base = static_cast<float>(median);
    model_.bound.base = static_cast<float>(median + assumed.width);
    model_.errors = std::move(assumed.shape);
    model_.summary.rack_share = rack_share(sample_, errors, random_);
    model_.summary.model = "log-normal";
    model_.summary.caveat =
        "it has only " + count_text(sample_.size(), "run") + ", so its margin is a wide one";
  }

  bool calibrates() const { return model_.kind == Kind::kSpread && settings_.calibrate; }

  Choice choose(const TrainingSet& earlier, const LaterRuns& later) const {
    Choice best;
    for (const Candidate& candidate : candidates(settings_, earlier.labels.size())) {
      Choice tried{
          .candidate = candidate, .level = settings_.slo, .errors = later.errors(candidate.fit(earlier))};
      if (calibrates()) {
        tried.level = cautious_level(tried.errors, settings_.slo);
        // Never lowered: a quiet spell is weak evidence that the slow runs are gone.
        tried.shift = std::max(quantile_of(tried.errors, tried.level), 0.0);
      }
      tried.score = later.score(tried.errors, tried.shift, model_.longest, settings_.slo);
      if (tried.score < best.score) best = std::move(tried);
    }
    return best;
  }

  TrainingSet training_set(std::size_t runs, FeatureEncoder& encoder) const {
    TrainingSet rows{.labels = {labels_.begin(), labels_.begin() + static_cast<std::ptrdiff_t>(runs)}};
    encoder = FeatureEncoder(sample_.first(runs), rows.labels, rows.features);
    return rows;
  }

  // Candidates are trained on the earlier runs and judged on the later, and the best is trained on all.
  void learn_trees() {
    constexpr std::size_t kEnoughToJudge = 400;
    const std::size_t count = sample_.size();
    const std::size_t first_later = count - std::max(count / 5, std::min(count / 2, kEnoughToJudge));
    // Runs that end at a time limit must not pass it by rounding.
    constexpr float kRounding = 1e-5F;
    model_.longest = std::ranges::max(labels_) + kRounding;
    FeatureEncoder earlier_encoder;
    const TrainingSet earlier = training_set(first_later, earlier_encoder);
    const LaterRuns later(sample_, labels_, first_later, earlier_encoder);
    Choice best = choose(earlier, later);

    const TrainingSet all = training_set(count, model_.encoder);
    model_.bound = best.candidate.fit(all);
    model_.summary.model = best.candidate.name();
    if (model_.kind != Kind::kSpread) return;

    model_.median = fit_regressor(all, 0.5, kTrees);
    if (calibrates()) {
      const LaterRuns seen(sample_, labels_, first_later, model_.encoder);
      model_.median.base += static_cast<float>(quantile_of(seen.errors(model_.median), 0.5));
      model_.bound.base +=
          static_cast<float>(std::max(best.shift, quantile_of(seen.errors(model_.bound), best.level)));
    }
    const std::vector<double> of_median = later.errors(fit_regressor(earlier, 0.5, kTrees));
    for (double& error : best.errors) error -= best.shift;
    model_.errors = measured_shape(of_median, std::move(best.errors), best.level, settings_.slo);
    model_.summary.rack_share =
        rack_share({sample_.all, sample_.rows.subspan(first_later)}, of_median, random_);
  }

  RunSample sample_;
  DurationSettings settings_;
  Random random_;
  std::vector<float> labels_;
  TypeModel model_;
};

// Goes through all of the learning again without the latest fifth, so that nothing has seen the judged runs.
void judge(const RunSample& sample, const DurationSettings& settings, Random random,
           DurationSummary& summary) {
  const std::size_t judged = sample.size() / 5;
  if (judged < kLeastRuns) return;
  const TypeModel model = TypeLearner(sample.first(sample.size() - judged), settings, random).learn();
  std::size_t covered = 0;
  double error_s = 0;
  for (std::size_t at = sample.size() - judged; at < sample.size(); ++at) {
    const Millis spare = model.estimate(sample.values(at), 0).bound_ms - sample.run(at).duration_ms;
    covered += spare >= 0 ? 1 : 0;
    error_s += std::abs(to_seconds(spare));
  }
  summary.judged_runs = judged;
  summary.coverage = ratio(covered, judged);
  summary.mean_error_s = ratio(error_s, judged);
}

}  // namespace

DurationModel learn_durations(const DurationHistory& history, const DurationSettings& settings, Millis now,
                              std::uint64_t seed) {
  DurationSettings used = settings;
  used.slo = std::clamp(settings.slo, kLeastDurationSlo, kMostDurationSlo);
  std::vector<const std::pair<const std::string, DurationHistory::Runs>*> types;
  for (const auto& type : history.types()) types.push_back(&type);
  std::vector<std::shared_ptr<const TypeModel>> models(types.size());
  parallel_for(types.size(), settings.threads, [&](std::size_t index) {
    const auto& [type, runs] = *types[index];
    const std::vector<std::uint32_t> rows = rolling_window(runs, now);
    if (rows.empty()) return;
    const RunSample sample{.all = &runs, .rows = rows};
    const Random random(seed, type);
    TypeModel model = TypeLearner(sample, used, random).learn();
    model.summary.type = type;
    if (settings.judge) judge(sample, used, random, model.summary);
    models[index] = std::make_shared<const TypeModel>(std::move(model));
  });
  DurationModel::Types learned;
  for (const auto& model : models) {
    if (model) learned.emplace(model->summary.type, model);
  }
  return DurationModel(std::move(learned));
}

}  // namespace berth
