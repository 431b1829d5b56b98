#include "predict/lifetime/model.h"

namespace berth {

LifetimeAnswer LifetimeModel::answer(const Question& question) const {
  const Layer& layer = question.is_new() ? initial : remaining;
  const Hazard& tenant = question.tenant_hazard(table);
  LifetimeAnswer result;
  std::vector<float> features;
  float chance = 1;
  AgePoint previous_edge{.step = question.age_step};
  for (std::size_t index = 0; index < edges.size(); ++index) {
    const AgePoint edge = AgePoint::of(kAgeSteps[question.age_step] + edges[index]);
    if (const std::optional<Forest>& classifier = layer[index]) {
      features.clear();
      question.append_features(table, edges[index], features);
      chance = std::min(chance, classifier->chance(features));
      result.from_classifier = true;
    } else if (falls_back_on_table) {
      chance *= tenant.chance(previous_edge, edge);
    }
    result.curve.add_knot(edges[index], chance);
    previous_edge = edge;
  }
  return result;
}

}  // namespace berth
