// A lifetime model with what it needs to be asked about a live cluster's VMs. Immutable, so safe to share.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "app/serve/learning/lives.h"
#include "predict/lifetime/model.h"

namespace berth::serve {

struct VmFacts {
  Resources size;
  std::string_view tenant;
  Millis began = -kNever;

  static VmFacts of(const Stint& stint) { return {stint.spec.size, stint.tenant, stint.life.begin}; }
};

class LifetimeGuide {
 public:
  // It learns from nothing after `until`.
  LifetimeGuide(const Lives& lives, Millis until);
  // Throws an InputError for a list that does not fit.
  explicit LifetimeGuide(std::span<const double> parameters);

  std::vector<double> parameters() const;
  SurvivalCurve remaining_life(const VmFacts& vm, Millis now) const;

 private:
  VmId add_to(History& history, const VmFacts& vm, Millis end) const;

  // An older VM counts as of unknown age, since its peers that ended early were never seen.
  Millis record_begin_ = 0;
  std::map<std::uint64_t, Category> tenants_;  // By the keys of their names.
  LifetimeModel model_;
};

}  // namespace berth::serve
