#include "fleet/history.h"

#include <cmath>
#include <iterator>

#include "base/error.h"

namespace berth {
namespace {

constexpr Millis kUseMemory = 6 * kHour;

}  // namespace

VmId History::add_request(const VmRecord& record, std::span<const Trait> traits) {
  ensure(traits.size() == trait_count_, "a request has every trait");
  traits_.insert(traits_.end(), traits.begin(), traits.end());
  return records_.add(record);
}

void History::apply(const Event& event) {
  if (event.type == EventType::kPlace) records_[event.vm].ran = true;
  if (event.type == EventType::kExit) records_[event.vm].end = event.time;
}

void History::add_use(VmId vm, Millis time, float share) {
  Use& use = uses_.grow_to(vm);
  const double kept = use.notes.empty() ? 0 : std::exp(-ratio(time - use.latest.time, kUseMemory));
  use.latest = {.time = time, .share = std::lerp(share, use.latest.share, static_cast<float>(kept))};
  // Notes thin out with age, down to one a day, so that a VM's record stays small.
  const Millis gap = std::min(records_[vm].age_at(time) / 4, kDay);
  if (use.notes.empty() || time - use.notes.back().time >= gap) use.notes.push_back(use.latest);
}

std::optional<float> History::recent_use(VmId vm, Millis time) const {
  if (vm.index() >= uses_.size()) return std::nullopt;
  const std::vector<UseNote>& notes = uses_[vm].notes;
  const auto later = std::ranges::upper_bound(notes, time, {}, &UseNote::time);
  if (later == notes.begin()) return std::nullopt;
  return std::prev(later)->share;
}

}  // namespace berth
