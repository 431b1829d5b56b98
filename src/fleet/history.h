// What has been observed of every VM so far. A VM that is still running has no end here, and
// nothing in this type knows the future. Not thread-safe while it is being added to.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/ids.h"
#include "fleet/event.h"
#include "fleet/resources.h"

namespace berth {

// One value of a trait, such as one tenant. Numbered in order of first arrival.
using Category = Id<struct CategoryTag>;

// Something that a request carries. A value is always a category and may also be a number, since
// judging a whole column numeric would take a look at later requests.
struct Trait {
  Category category;  // None when the request left it empty.
  float number = std::numeric_limits<float>::quiet_NaN();
};

struct VmRecord {
  Millis first_seen = 0;
  Millis end = kNever;
  Resources size;
  bool age_known = true;  // False when it was already running at `first_seen`.
  bool ran = false;

  bool ended_by(Millis time) const { return end <= time; }
  Millis age_at(Millis time) const { return std::min(end, time) - first_seen; }
};

class History {
 public:
  History(std::size_t trait_count, std::optional<std::size_t> tenant_trait)
      : trait_count_(trait_count), tenant_trait_(tenant_trait) {}

  // In step with Fleet::add_vm, so that the two agree on ids.
  VmId add_request(const VmRecord& record, std::span<const Trait> traits);
  void apply(const Event& event);
  // `share` is the part of its cpus that the VM used in the step that ended at `time`.
  void add_use(VmId vm, Millis time, float share);

  std::size_t size() const { return records_.size(); }
  const VmRecord& record(VmId vm) const { return records_[vm]; }
  std::size_t trait_count() const { return trait_count_; }
  std::optional<std::size_t> tenant_trait() const { return tenant_trait_; }
  std::span<const Trait> traits(VmId vm) const {
    return std::span(traits_).subspan(vm.index() * trait_count_, trait_count_);
  }
  Category tenant(VmId vm) const { return tenant_trait_ ? traits(vm)[*tenant_trait_].category : Category(); }
  // Its smoothed use as it was last noted at or before `time`.
  std::optional<float> recent_use(VmId vm, Millis time) const;

 private:
  struct UseNote {
    Millis time = 0;
    float share = 0;
  };
  struct Use {
    UseNote latest;
    std::vector<UseNote> notes;
  };

  std::size_t trait_count_;
  std::optional<std::size_t> tenant_trait_;
  IdVector<VmId, VmRecord> records_;
  std::vector<Trait> traits_;
  IdVector<VmId, Use> uses_;
};

}  // namespace berth
