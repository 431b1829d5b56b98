#include "predict/lifetime/saved_model.h"

#include <limits>
#include <map>

namespace berth {
namespace {

constexpr double kMostDepth = 16;

void save_count(std::size_t count, std::vector<double>& parameters) {
  parameters.push_back(static_cast<double>(count));
}

float read_float(ParameterReader& parameters) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(parameters.within(-kLargest, kLargest));
}

void save_forest(const Forest& forest, std::vector<double>& parameters) {
  parameters.push_back(forest.depth);
  parameters.push_back(forest.base);
  save_count(forest.leaves.size() >> forest.depth, parameters);
  for (const Forest::Split& split : forest.splits) {
    parameters.push_back(split.feature);
    parameters.push_back(split.threshold);
  }
  parameters.insert(parameters.end(), forest.leaves.begin(), forest.leaves.end());
}

Forest restore_forest(ParameterReader& parameters, std::size_t features) {
  Forest forest{.depth = static_cast<int>(parameters.within(0, kMostDepth)), .base = read_float(parameters)};
  const auto trees = static_cast<std::size_t>(parameters.within(0, std::numeric_limits<int>::max()));
  const std::size_t leaves = trees << forest.depth;
  while (forest.splits.size() < leaves - trees) {
    const double feature = parameters.within(0, static_cast<double>(features - 1));
    forest.splits.push_back({static_cast<std::uint32_t>(feature), read_float(parameters)});
  }
  while (forest.leaves.size() < leaves) forest.leaves.push_back(read_float(parameters));
  return forest;
}

LifetimeModel::Layer restore_layer(ParameterReader& parameters, std::size_t edges, const Question& example) {
  std::vector<float> features;
  example.append_features({}, 0, features);
  LifetimeModel::Layer layer(edges);
  for (std::optional<Forest>& forest : layer) {
    if (parameters.count() != 0) forest = restore_forest(parameters, features.size());
  }
  return layer;
}

}  // namespace

void Hazard::save(std::vector<double>& parameters) const {
  parameters.insert(parameters.end(), total_.begin(), total_.end());
}

void Hazard::restore(ParameterReader& parameters) {
  for (float& total : total_) total = read_float(parameters);
}

void SurvivalTable::save(std::vector<double>& parameters) const {
  for (const Hazard& hazard : fleet_) hazard.save(parameters);
  save_count(categories_.size(), parameters);
  for (const auto& trait : categories_) {
    save_count(trait.size(), parameters);
    for (const auto& [key, hazard] : std::map(trait.begin(), trait.end())) {
      parameters.push_back(key);
      hazard.save(parameters);
    }
  }
}

void SurvivalTable::restore(ParameterReader& parameters) {
  for (Hazard& hazard : fleet_) hazard.restore(parameters);
  categories_.clear();
  for (std::size_t traits = parameters.count(); traits > 0; --traits) {
    auto& trait = categories_.emplace_back();
    for (std::size_t left = parameters.count(); left > 0; --left) {
      const auto key = static_cast<std::uint32_t>(parameters.count());
      trait[key].restore(parameters);
    }
  }
}

void save_lifetime_model(const LifetimeModel& model, std::vector<double>& parameters) {
  parameters.push_back(model.version);
  parameters.push_back(model.falls_back_on_table ? 1 : 0);
  save_count(model.edges.size(), parameters);
  for (const Millis edge : model.edges) parameters.push_back(static_cast<double>(edge));
  for (const LifetimeModel::Layer* layer : {&model.initial, &model.remaining}) {
    for (const std::optional<Forest>& forest : *layer) {
      parameters.push_back(forest ? 1 : 0);
      if (forest) save_forest(*forest, parameters);
    }
  }
  model.table.save(parameters);
}

LifetimeModel restore_lifetime_model(ParameterReader& parameters, std::size_t trait_count) {
  LifetimeModel model{.version = static_cast<std::uint32_t>(parameters.count())};
  model.falls_back_on_table = parameters.count() != 0;
  model.edges.resize(static_cast<std::size_t>(parameters.within(0, SurvivalCurve::kMaxKnots)));
  Millis previous = 0;
  for (Millis& edge : model.edges) {
    edge = static_cast<Millis>(parameters.count());
    ParameterReader::require(edge > previous);
    previous = edge;
  }
  const std::vector<Trait> traits(trait_count);
  model.initial = restore_layer(parameters, model.edges.size(), {.traits = traits});
  model.remaining = restore_layer(parameters, model.edges.size(), {.traits = traits, .age_step = 1});
  model.table.restore(parameters);
  return model;
}

}  // namespace berth
