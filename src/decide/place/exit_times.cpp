#include "decide/place/exit_times.h"

#include <algorithm>
#include <array>

#include "decide/place/terms.h"

namespace berth {
namespace {

constexpr std::array<Millis, 10> kBucketEdges{30 * kMinute, kHour,     90 * kMinute, 2 * kHour,  3 * kHour,
                                              4 * kHour,    6 * kHour, 12 * kHour,   24 * kHour, 168 * kHour};
constexpr auto kBuckets = static_cast<Score>(kBucketEdges.size());

}  // namespace

void ExitTimes::meet(VmId vm, Millis now) {
  first_seen_.grow_to(vm) = now;
  predict(vm, now);
}

void ExitTimes::predict(VmId vm, Millis now) {
  const Millis remaining = predictor_.predict(vm, now).median();
  vm_exits_.grow_to(vm) = remaining == kNever ? kNever : now + remaining;
  // Surviving is news once the VM's age has doubled or it has outlived its prediction.
  stale_at_.grow_to(vm) = now + std::min({now - first_seen_[vm], remaining, kDay});
}

void ExitTimes::host_changed(HostId host) {
  Millis latest = -kNever;
  for (const VmId vm : fleet_.vms_on(host)) latest = std::max(latest, vm_exits_[vm]);
  host_exits_[host] = latest;
}

void ExitTimes::refresh(Millis now) {
  for (const HostId host : fleet_.hosts()) {
    for (const VmId vm : fleet_.vms_on(host)) {
      if (stale_at_[vm] <= now) predict(vm, now);
    }
    host_changed(host);
  }
}

ScoreTerm ExitTimes::extension_term() const {
  const auto bucket = [this](const Candidate& candidate, HostId host) {
    if (!fleet_.occupied(host)) return Score{0};
    const Millis extension = candidate.expected_exit - host_exits_[host];
    return (std::ranges::upper_bound(kBucketEdges, extension) - kBucketEdges.begin()) *
           (kFullCost / kBuckets);
  };
  return {.name = "extends the host's life", .weight = 2 * kBuckets * kFitWeight, .cost = bucket};
}

void ExitTimes::exchange_state(StateArchive& archive) {
  archive.list("first_seen", first_seen_);
  archive.list("vm_exits", vm_exits_);
  archive.list("stale_at", stale_at_);
  archive.list("host_exits", host_exits_);
}

}  // namespace berth
