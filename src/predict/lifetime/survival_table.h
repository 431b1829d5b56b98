// Survival curves of the whole fleet and of each tenant, image or other category, from counts.
// A VM that is still running adds the time it was seen alive and no ending, so censoring does not
// shorten the estimates. Ages that nobody has reached have no endings, and so count as survived.
// Immutable, so safe to share.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "fleet/history.h"
#include "predict/lifetime/age_steps.h"

namespace berth {

class ParameterReader;

// Cumulative hazard at each age step.
class Hazard {
 public:
  Hazard() = default;
  explicit Hazard(const std::array<float, kAgeStepCount>& per_step);

  // The chance of reaching `to`, having reached `from`.
  float chance(AgePoint from, AgePoint to) const;
  // The first step by which half have ended.
  std::size_t median_step() const;

  void save(std::vector<double>& parameters) const;
  void restore(ParameterReader& parameters);

 private:
  float at(AgePoint age) const;

  std::array<float, kAgeStepCount> total_{};
};

class SurvivalTable {
 public:
  SurvivalTable() = default;
  SurvivalTable(const History& history, std::span<const VmId> vms, Millis until);

  // VMs of unknown age are tabulated apart, by the time since they were first seen.
  const Hazard& of_fleet(bool age_known) const { return fleet_[age_known ? 1 : 0]; }
  // Null for a category with too few VMs to tell.
  const Hazard* of_category(std::size_t trait, Category category, bool age_known) const;

  void save(std::vector<double>& parameters) const;
  void restore(ParameterReader& parameters);

 private:
  std::array<Hazard, 2> fleet_;
  std::vector<std::unordered_map<std::uint32_t, Hazard>> categories_;  // For each trait.
};

}  // namespace berth
