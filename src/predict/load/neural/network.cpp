#include "predict/load/neural/network.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/units.h"

namespace berth {
namespace {

using Stage = Network::Stage;
using Vector = Eigen::Map<Eigen::VectorXd>;
using ConstVector = Eigen::Map<const Eigen::VectorXd>;

constexpr std::size_t kBatch = 64;
constexpr std::size_t kChecks = 8;
constexpr std::size_t kPatience = 2;
// One wild outcome must not undo what the others taught.
constexpr double kSteepest = 10;

Eigen::Index index(std::size_t size) { return static_cast<Eigen::Index>(size); }
Vector part(std::span<double> all, std::size_t first, std::size_t size) { return {&all[first], index(size)}; }
ConstVector view(std::span<const double> all, std::size_t first, std::size_t size) {
  return {&all[first], index(size)};
}

Eigen::Map<const Eigen::MatrixXd> matrix(const Stage& stage, std::span<const double> weights) {
  return {&weights[stage.first_weight], index(stage.units), index(stage.window)};
}

// The units' response to the window of values that starts at `first`.
void respond(const Stage& stage, std::span<const double> weights, std::span<const double> values,
             std::size_t first, Vector response) {
  response = view(weights, stage.first_bias(), stage.units);
  response.noalias() += matrix(stage, weights) * view(values, first, stage.window);
  if (stage.kind != LayerKind::kLinear) response = response.cwiseMax(0.0);
}

// For as many whole blocks of units as follow `unit`, and returns the next. A block's blames stay in
// registers.
template <int Block>
std::size_t add_block_slopes(const Stage& stage, std::span<const double> inputs, const Vector& blame,
                             std::size_t unit, std::span<double> slopes) {
  using Units = Eigen::Matrix<double, Block, 1>;
  for (; unit + Block <= stage.units; unit += Block) {
    const Units blames = blame.segment<Block>(index(unit));
    std::size_t weight = stage.first_weight + unit;
    const std::size_t stride = stage.units;
    for (const double input : inputs) {
      Eigen::Map<Units>{&slopes[weight]} += input * blames;
      weight += stride;
    }
  }
  return unit;
}

void add_slopes(const Stage& stage, std::span<const double> values, std::size_t first, const Vector& blame,
                std::span<double> slopes) {
  const std::span<const double> inputs = values.subspan(first, stage.window);
  add_block_slopes<1>(stage, inputs, blame, add_block_slopes<8>(stage, inputs, blame, 0, slopes), slopes);
  part(slopes, stage.first_bias(), stage.units) += blame;
}

std::size_t entry_at(const Stage& stage, double number) {
  return stage.first_weight + static_cast<std::size_t>(number) * stage.units;
}

// Calls `visit` with the first input of each window, the first output of its pool, and its share of that.
template <typename Visit>
void slide(const Stage& stage, Visit visit) {
  const std::size_t places = (stage.inputs - stage.window) / stage.channels + 1;
  for (std::size_t place = 0; place < places; ++place) {
    visit(place * stage.channels, stage.first_output() + place * stage.pools / places * stage.units,
          ratio(stage.pools, places));
  }
}

void forward(const Stage& stage, std::span<const double> weights, std::span<double> values) {
  const Vector output = part(values, stage.first_output(), stage.units);
  if (stage.kind == LayerKind::kEmbedding) {
    part(values, stage.first_output(), stage.units) = view(weights, stage.first_bias(), stage.units);
    for (const double number : values.first(stage.inputs)) {
      part(values, stage.first_output(), stage.units) += view(weights, entry_at(stage, number), stage.units);
    }
  } else if (stage.kind == LayerKind::kConvolution) {
    std::vector<double> response(stage.units);
    part(values, stage.first_output(), stage.outputs).setZero();
    slide(stage, [&](std::size_t first, std::size_t pool, double share) {
      respond(stage, weights, values, first, part(response, 0, stage.units));
      part(values, pool, stage.units) += share * part(response, 0, stage.units);
    });
  } else {
    respond(stage, weights, values, stage.first_input, output);
    std::ranges::copy(values.subspan(stage.first_input, stage.outputs - stage.units),
                      values.subspan(stage.first_output() + stage.units).begin());
  }
}

// `blames` holds the loss's slope by each value. It is set for the first `blamed` of the stage's inputs.
void backward(const Stage& stage, std::span<const double> weights, std::span<const double> values,
              std::span<double> blames, std::size_t blamed, std::span<double> slopes) {
  Vector blame = part(blames, stage.first_output(), stage.units);
  if (stage.kind == LayerKind::kEmbedding) {
    part(slopes, stage.first_bias(), stage.units) += blame;
    for (const double number : values.first(stage.inputs)) {
      part(slopes, entry_at(stage, number), stage.units) += blame;
    }
    return;
  }
  if (stage.kind == LayerKind::kConvolution) {
    std::vector<double> response(stage.units);
    slide(stage, [&](std::size_t first, std::size_t pool, double share) {
      respond(stage, weights, values, first, part(response, 0, stage.units));
      for (std::size_t unit = 0; unit < stage.units; ++unit) {
        response[unit] = response[unit] > 0 ? share * blames[pool + unit] : 0;
      }
      add_slopes(stage, values, first, part(response, 0, stage.units), slopes);
    });
    return;
  }
  for (std::size_t unit = 0; stage.kind != LayerKind::kLinear && unit < stage.units; ++unit) {
    if (values[stage.first_output() + unit] <= 0) blames[stage.first_output() + unit] = 0;
  }
  add_slopes(stage, values, stage.first_input, blame, slopes);
  if (blamed == 0) return;
  part(blames, stage.first_input, blamed) =
      matrix(stage, weights).leftCols(index(blamed)).transpose().lazyProduct(blame);
  if (stage.kind == LayerKind::kReluBesideInput)
    part(blames, stage.first_input, blamed) += part(blames, stage.first_output() + stage.units, blamed);
}

// Adam with decoupled weight decay. It also keeps a running mean of the weights, which is less noisy than
// the latest.
class Adam {
 public:
  Adam(std::span<const double> weights, const TrainingPlan& plan)
      : plan_(plan), drift_(weights.size()), energy_(weights.size()), mean_(weights.begin(), weights.end()) {}

  void step(std::span<const Stage> stages, std::span<double> weights, std::span<double> slopes) {
    constexpr double kDriftKept = 0.9;
    constexpr double kEnergyKept = 0.99;
    constexpr double kTiny = 1e-6;
    ++steps_;
    const double rate =
        plan_.rate * std::sqrt(1 - std::pow(kEnergyKept, steps_)) / (1 - std::pow(kDriftKept, steps_));
    const auto all = [](std::span<double> list) {
      return Eigen::Map<Eigen::ArrayXd>(list.data(), index(list.size()));
    };
    all(drift_) = kDriftKept * all(drift_) + (1 - kDriftKept) * all(slopes);
    all(energy_) = kEnergyKept * all(energy_) + (1 - kEnergyKept) * all(slopes).square();
    for (const Stage& stage : stages) {
      part(weights, stage.first_weight, stage.units * stage.window) *= 1 - plan_.rate * plan_.decay;
    }
    all(weights) -= rate * all(drift_) / (all(energy_).sqrt() + kTiny);
    all(mean_) += std::clamp(4 / steps_, 0.01, 1.0) * (all(weights) - all(mean_));
    all(slopes).setZero();
  }

  const std::vector<double>& mean() const { return mean_; }

 private:
  const TrainingPlan& plan_;
  double steps_ = 0;
  std::vector<double> drift_;
  std::vector<double> energy_;
  std::vector<double> mean_;
};

}  // namespace

struct Network::Scratch {
  explicit Scratch(std::size_t size) : values(size), blames(size) {}

  std::vector<double> values;
  std::vector<double> blames;
};

Network::Network(std::size_t inputs, const std::vector<Layer>& layers) {
  Random random(0, "network weights");
  for (const Layer& layer : layers) {
    Stage stage{layer, inputs, layer.units * layer.pools, weights_.size(), values_};
    if (stage.window == 0) stage.window = inputs;
    if (stage.kind == LayerKind::kReluBesideInput) stage.outputs += inputs;
    weights_.resize(stage.first_bias() + stage.units);
    if (stage.kind != LayerKind::kLinear && stage.kind != LayerKind::kEmbedding) {
      const double reach = std::sqrt(ratio(3, stage.window));
      for (std::size_t weight = stage.first_weight; weight < stage.first_bias(); ++weight) {
        weights_[weight] = reach * (2 * random.uniform() - 1);
      }
    }
    // Embeddings start alike, so that an entry which is never seen stays neutral. The bias wakes the ReLUs.
    if (stage.kind == LayerKind::kEmbedding) std::ranges::fill(weights().subspan(stage.first_bias()), 1);
    values_ += inputs;
    inputs = stage.outputs;
    stages_.push_back(stage);
  }
  values_ += inputs;
}

std::vector<double> Network::run(std::span<const double> input) const {
  ensure(input.size() == inputs(), "a network gets all its inputs");
  std::vector<double> values(values_);
  std::ranges::copy(input, values.begin());
  for (const Stage& stage : stages_) forward(stage, weights_, values);
  values.erase(values.begin(), values.begin() + index(stages_.back().first_output()));
  return values;
}

double Network::pass(const Lesson& lesson, std::size_t example, Scratch& scratch,
                     std::span<double> slopes) const {
  lesson.fill(example, std::span(scratch.values).first(inputs()));
  for (const Stage& stage : stages_) forward(stage, weights_, scratch.values);
  const std::size_t output = stages_.back().first_output();
  const std::span<double> blame = std::span(scratch.blames).subspan(output);
  std::ranges::fill(blame, 0);
  const double loss = lesson.loss(example, std::span(scratch.values).subspan(output), blame);
  if (slopes.empty()) return loss;
  for (double& slope : blame) slope = std::clamp(slope, -kSteepest, kSteepest);
  for (std::size_t stage = stages_.size(); stage-- > 0;) {
    // The network's own inputs need no blame, even where the first layer passes them on.
    std::size_t blamed = stage == 0 ? 0 : stages_[stage].inputs;
    if (stage == 1) blamed = stages_[0].units * stages_[0].pools;
    backward(stages_[stage], weights_, scratch.values, scratch.blames, blamed, slopes);
  }
  return loss;
}

double Network::loss(const Lesson& lesson, std::size_t example, std::span<double> slopes) const {
  Scratch scratch(values_);
  return pass(lesson, example, scratch, slopes);
}

double Network::total_loss(const Lesson& lesson, std::span<const std::size_t> examples) const {
  Scratch scratch(values_);
  double total = 0;
  for (const std::size_t example : examples) total += pass(lesson, example, scratch, {});
  return total;
}

std::size_t Network::train(const Lesson& lesson, const TrainingPlan& plan) {
  if (plan.examples.empty()) return 0;
  Random random(plan.seed, "training order");
  Adam adam(weights_, plan);
  Scratch scratch(values_);
  std::vector<double> slopes(weights_.size());
  Network averaged = *this;
  std::vector<double> best = weights_;
  double least_loss = total_loss(lesson, plan.held_out);
  std::size_t drawn = 0;
  for (std::size_t check = 1, failures = 0; check <= kChecks && failures < kPatience; ++check) {
    for (; drawn < plan.draws * check / kChecks; drawn += kBatch) {
      for (std::size_t draw = 0; draw < kBatch; ++draw) {
        pass(lesson, plan.examples[random.below(plan.examples.size())], scratch, slopes);
      }
      adam.step(stages_, weights_, slopes);
    }
    averaged.weights_ = adam.mean();
    const double held_out_loss = averaged.total_loss(lesson, plan.held_out);
    failures = plan.held_out.empty() || held_out_loss < least_loss ? 0 : failures + 1;
    if (failures > 0) continue;
    least_loss = held_out_loss;
    best = adam.mean();
  }
  weights_ = std::move(best);
  return drawn;
}

void Network::save(std::vector<double>& parameters) const {
  parameters.insert(parameters.end(), weights_.begin(), weights_.end());
}

void Network::restore(ParameterReader& parameters) {
  constexpr double kLargestWeight = 1e6;
  for (double& weight : weights_) weight = parameters.within(-kLargestWeight, kLargestWeight);
}

}  // namespace berth
