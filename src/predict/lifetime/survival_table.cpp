#include "predict/lifetime/survival_table.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace berth {
namespace {

// Keeps a trait with a value per VM, such as a host name, from filling memory.
constexpr std::uint32_t kMinCategoryVms = 3;
// Each category counts this many imagined VMs that behave like the whole fleet.
constexpr float kPriorVms = 1;

using PerStep = std::array<float, kAgeStepCount>;

struct Sighting {
  AgePoint last_seen;
  bool ended = false;
  bool age_known = false;
};

class Tally {
 public:
  void add(const Sighting& vm) {
    left_[vm.last_seen.step] += 1;
    part_lived_[vm.last_seen.step] += vm.last_seen.along;
    if (vm.ended) endings_[vm.last_seen.step] += 1;
  }

  // Endings per VM-step lived, pulled towards `prior` where little was seen.
  PerStep rates(const PerStep& prior) const {
    PerStep rates{};
    float outlived = 0;
    for (std::size_t step = kAgeStepCount; step-- > 0;) {
      rates[step] = (endings_[step] + kPriorVms * prior[step]) / (outlived + part_lived_[step] + kPriorVms);
      outlived += left_[step];
    }
    return rates;
  }

 private:
  PerStep left_{};
  PerStep part_lived_{};
  PerStep endings_{};
};

std::uint32_t key_of(Category category, bool age_known) { return 2 * category.index() + (age_known ? 1 : 0); }

}  // namespace

Hazard::Hazard(const PerStep& per_step) {
  std::exclusive_scan(per_step.begin(), per_step.end(), total_.begin(), 0.0F);
}

float Hazard::at(AgePoint age) const { return std::lerp(total_[age.step], total_[age.step + 1], age.along); }

float Hazard::chance(AgePoint from, AgePoint to) const { return std::exp(at(from) - at(to)); }

std::size_t Hazard::median_step() const {
  return static_cast<std::size_t>(std::ranges::lower_bound(total_, std::numbers::ln2_v<float>) -
                                  total_.begin());
}

SurvivalTable::SurvivalTable(const History& history, std::span<const VmId> vms, Millis until)
    : categories_(history.trait_count()) {
  std::vector<Sighting> sightings;
  sightings.reserve(vms.size());
  std::array<Tally, 2> fleet;
  for (const VmId vm : vms) {
    const VmRecord& record = history.record(vm);
    sightings.push_back({AgePoint::of(record.age_at(until)), record.ended_by(until), record.age_known});
    fleet[record.age_known ? 1 : 0].add(sightings.back());
  }
  const std::array fleet_rates{fleet[0].rates({}), fleet[1].rates({})};
  fleet_ = {Hazard(fleet_rates[0]), Hazard(fleet_rates[1])};

  for (std::size_t trait = 0; trait < categories_.size(); ++trait) {
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> members;
    for (std::uint32_t index = 0; index < vms.size(); ++index) {
      const Category category = history.traits(vms[index])[trait].category;
      if (category) members[key_of(category, sightings[index].age_known)].push_back(index);
    }
    for (const auto& [key, indexes] : members) {
      if (indexes.size() < kMinCategoryVms) continue;
      Tally tally;
      for (const std::uint32_t index : indexes) tally.add(sightings[index]);
      categories_[trait].emplace(key, Hazard(tally.rates(fleet_rates[key % 2])));
    }
  }
}

const Hazard* SurvivalTable::of_category(std::size_t trait, Category category, bool age_known) const {
  if (!category || trait >= categories_.size()) return nullptr;
  const auto found = categories_[trait].find(key_of(category, age_known));
  return found == categories_[trait].end() ? nullptr : &found->second;
}

}  // namespace berth
