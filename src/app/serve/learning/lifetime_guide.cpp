#include "app/serve/learning/lifetime_guide.h"

#include <algorithm>

#include "predict/lifetime/learning.h"
#include "predict/lifetime/saved_model.h"
#include "store/number_list.h"

namespace berth::serve {
namespace {

// Rises whenever the layout of the parameters, or the meaning of a feature, changes.
constexpr std::size_t kLayout = 1;
// The tenant is the only trait.
constexpr std::size_t kTraits = 1;
// It bounds the size of a stored model.
constexpr std::size_t kMostTenants = 500;

std::map<std::uint64_t, Category> busiest_tenants(std::span<const Stint> stints) {
  std::map<std::uint64_t, std::int64_t> counts;
  for (const Stint& stint : stints) {
    if (!stint.tenant.empty()) ++counts[name_key(stint.tenant)];
  }
  std::vector<std::pair<std::int64_t, std::uint64_t>> ranked;
  for (const auto& [key, count] : counts) ranked.emplace_back(-count, key);
  std::ranges::sort(ranked);
  std::map<std::uint64_t, Category> tenants;
  for (std::size_t rank = 0; rank < std::min(ranked.size(), kMostTenants); ++rank)
    tenants.emplace(ranked[rank].second, rank);
  return tenants;
}

}  // namespace

LifetimeGuide::LifetimeGuide(const Lives& lives, Millis until) : record_begin_(lives.record.begin) {
  const auto had_begun = [until](const Stint& stint) { return stint.life.begin <= until; };
  const std::span<const Stint> stints(lives.stints.begin(),
                                      std::ranges::partition_point(lives.stints, had_begun));
  tenants_ = busiest_tenants(stints);
  History history(kTraits, 0);
  for (const Stint& stint : stints) add_to(history, VmFacts::of(stint), stint.life.finish);
  model_ = learn_lifetimes(history, {.until = until});
}

LifetimeGuide::LifetimeGuide(std::span<const double> parameters) {
  ParameterReader reader(parameters);
  ParameterReader::require(reader.count() == kLayout);
  record_begin_ = static_cast<Millis>(reader.count());
  for (std::size_t left = reader.count(); left > 0; --left) {
    const std::uint64_t key = reader.count();
    tenants_.emplace(key, reader.count());
  }
  model_ = restore_lifetime_model(reader, kTraits);
  ParameterReader::require(reader.done());
}

std::vector<double> LifetimeGuide::parameters() const {
  std::vector<double> numbers{kLayout, static_cast<double>(record_begin_),
                              static_cast<double>(tenants_.size())};
  for (const auto& [key, category] : tenants_) {
    numbers.push_back(static_cast<double>(key));
    numbers.push_back(category.index());
  }
  save_lifetime_model(model_, numbers);
  return numbers;
}

SurvivalCurve LifetimeGuide::remaining_life(const VmFacts& vm, Millis now) const {
  History alone(kTraits, 0);
  const VmId id = add_to(alone, vm, kNever);
  return model_.answer(Question::about(alone, id, now)).curve;
}

VmId LifetimeGuide::add_to(History& history, const VmFacts& vm, Millis end) const {
  Trait tenant;
  if (const auto found = tenants_.find(name_key(vm.tenant)); found != tenants_.end())
    tenant.category = found->second;
  const Millis first_seen = std::max(vm.began, record_begin_);
  return history.add_request({.first_seen = first_seen,
                              .end = std::max(end, first_seen),
                              .size = vm.size,
                              .age_known = vm.began >= record_begin_,
                              .ran = true},
                             std::span(&tenant, 1));
}

}  // namespace berth::serve
