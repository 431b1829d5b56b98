#include "app/serve/stall_watch.h"

#include <algorithm>

namespace berth::serve {

MoveStatus StallWatch::poll(const Move& move) {
  MoveStatus status = platform_->poll(move);
  const bool changed = status.stall.empty() ? stalls_.erase(move.vm) > 0
                                            : std::exchange(stalls_[move.vm], status.stall) != status.stall;
  if (changed) raise_all();
  return status;
}

void StallWatch::forget_ended(const Snapshot& snapshot) {
  const auto has_ended = [&snapshot](const auto& stall) {
    return std::ranges::none_of(
        snapshot.vms, [&stall](const SnapshotVm& vm) { return vm.moving && vm.spec.name == stall.first; });
  };
  if (std::erase_if(stalls_, has_ended) > 0) raise_all();
}

void StallWatch::raise_all() const {
  std::vector<Alert> alerts;
  alerts.reserve(stalls_.size());
  for (const auto& [vm, text] : stalls_)
    alerts.push_back({"vm_stalled", vm, Alert::Severity::kCritical, text});
  raise_(std::move(alerts));
}

}  // namespace berth::serve
