// A small feed-forward network, and its training by Adam. A const Network may be shared between threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "predict/load/parameter_reader.h"

namespace berth {

enum class LayerKind : std::uint8_t {
  kLinear,
  kRelu,
  kReluBesideInput,  // Passes its input on as well, so that linear effects need no hidden units.
  kEmbedding,        // The sum of the table's entries that the inputs number. Only as the first layer.
  kConvolution,      // Filters with ReLU, averaged over stretches of time. Only as the first layer.
};

struct Layer {
  LayerKind kind = LayerKind::kLinear;
  std::size_t units = 0;
  std::size_t window = 0;    // An embedding's entries, or the inputs that a filter sees at once.
  std::size_t channels = 0;  // A convolution's inputs per moment.
  std::size_t pools = 1;
};

// What a network learns from. Examples go by number.
struct Lesson {
  std::function<void(std::size_t example, std::span<double> input)> fill;
  // Returns the loss, and sets its slope by each output. `slope` comes zeroed.
  std::function<double(std::size_t example, std::span<const double> output, std::span<double> slope)> loss;
};

struct TrainingPlan {
  std::vector<std::size_t> examples;
  // With these, training ends once their loss stops falling, and keeps the weights that did best.
  std::vector<std::size_t> held_out;
  std::size_t draws = 0;  // The most examples to learn from, counting repeats.
  double rate = 0.005;
  double decay = 0.1;
  std::uint64_t seed = 0;
};

class Network {
 public:
  Network() = default;
  // Its outputs start at zero.
  Network(std::size_t inputs, const std::vector<Layer>& layers);

  bool empty() const { return stages_.empty(); }
  std::size_t inputs() const { return stages_.front().inputs; }
  std::vector<double> run(std::span<const double> input) const;

  // Goes on from the present weights. Returns how many draws it took.
  std::size_t train(const Lesson& lesson, const TrainingPlan& plan);

  // One example's loss. Adds its slope by each weight to `slopes`, unless that is empty.
  double loss(const Lesson& lesson, std::size_t example, std::span<double> slopes = {}) const;
  std::span<double> weights() { return weights_; }

  // The weights only: `restore` is for a network of the same shape.
  void save(std::vector<double>& parameters) const;
  void restore(ParameterReader& parameters);

  // A layer, with its place among the weights and among the values that pass through.
  struct Stage : Layer {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::size_t first_weight = 0;
    std::size_t first_input = 0;

    std::size_t first_bias() const { return first_weight + units * window; }
    std::size_t first_output() const { return first_input + inputs; }
  };

 private:
  struct Scratch;

  double pass(const Lesson& lesson, std::size_t example, Scratch& scratch, std::span<double> slopes) const;
  double total_loss(const Lesson& lesson, std::span<const std::size_t> examples) const;

  std::vector<Stage> stages_;
  std::size_t values_ = 0;  // The input and every layer's output.
  std::vector<double> weights_;
};

}  // namespace berth
