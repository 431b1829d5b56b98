#include "predict/lifetime/question.h"

#include <cmath>

#include "base/random.h"
#include "predict/trees/forest.h"

namespace berth {

Question Question::about(const History& history, VmId vm, Millis now) {
  const VmRecord& record = history.record(vm);
  Question question{.size = record.size,
                    .traits = history.traits(vm),
                    .tenant_trait = history.tenant_trait(),
                    .request_hour = static_cast<int>((record.first_seen % kDay + kDay) % kDay / kHour),
                    .age_step = AgePoint::of(now - record.first_seen).step,
                    .age_known = record.age_known};
  // After a day the hour of the request says nothing, and would only split the cache.
  if (!record.age_known || kAgeSteps[question.age_step] > kDay) question.request_hour = -1;
  if (const auto use = history.recent_use(vm, now); use && !question.is_new()) {
    question.use_tenths = static_cast<int>(std::lround(std::min(*use, 1.0F) * 10));
  }
  return question;
}

std::uint64_t Question::fingerprint() const {
  std::uint64_t hash = mix(mix(0, size.cpus), size.memory);
  hash = mix(mix(hash, request_hour), 2 * age_step + (age_known ? 1 : 0));
  for (const Trait& trait : traits) hash = mix(hash, trait.category.index());
  return mix(hash, use_tenths);
}

const Hazard& Question::tenant_hazard(const SurvivalTable& table) const {
  const Hazard* own =
      tenant_trait ? table.of_category(*tenant_trait, traits[*tenant_trait].category, age_known) : nullptr;
  return own != nullptr ? *own : table.of_fleet(age_known);
}

float Question::chance_by(const Hazard& hazard, Millis edge) const {
  return hazard.chance({.step = age_step}, AgePoint::of(kAgeSteps[age_step] + edge));
}

void Question::append_features(const SurvivalTable& table, Millis edge, std::vector<float>& features) const {
  const auto add = [&features](auto value) { features.push_back(static_cast<float>(value)); };
  add(size.cpus);
  add(size.memory);
  add(request_hour);
  for (std::size_t index = 0; index < traits.size(); ++index) {
    const Trait& trait = traits[index];
    const Hazard* hazard = table.of_category(index, trait.category, age_known);
    add(hazard != nullptr ? chance_by(*hazard, edge) : kMissingFeature);
    add(std::abs(trait.number) < -kMissingFeature ? trait.number : kMissingFeature);
  }
  if (is_new()) return;
  add(age_step);
  add(age_known);
  add(use_tenths);
  add(tenant_hazard(table).median_step());
}

}  // namespace berth
