#include "decide/risk/bursts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "decide/power/hosts.h"
#include "fleet/fit.h"

namespace berth {
namespace {

// Long enough to bridge a weekend.
constexpr Millis kPeakMemory = 7 * kDay;

std::array<double, 2> amounts(const Resources& resources) {
  return {static_cast<double>(resources.cpus), static_cast<double>(resources.memory)};
}

}  // namespace

Bursts::Bursts(const Fleet& fleet) : fleet_(fleet), waking_ms_(longest_boot_ms(fleet)) {}

void Bursts::advance(Millis now) {
  const Millis elapsed = now - std::exchange(now_, now);
  const double kept = std::exp(-ratio(elapsed, kPeakMemory));
  for (Record& record : records_) {
    record.rise *= std::exp(-ratio(elapsed, std::max<Millis>(waking_ms_, 1)));
    record.peak *= kept;
    // The shape must not shrink, or gaps that are just too small would count.
    if (record.peak < record.largest_vm / 4) record = {.rise = record.rise};
  }
}

void Bursts::count(VmId vm, int change, Millis now) {
  if (waking_ms_ == 0 || fleet_.spec(vm).profile().service == Service::kBatch) return;
  if (!some_host_could_run(fleet_, vm)) return;
  advance(now);
  const auto size = amounts(fleet_.spec(vm).size);
  for (std::size_t index = 0; index < records_.size(); ++index) {
    Record& record = records_[index];
    record.rise = std::max(record.rise + change * size[index], 0.0);
    record.peak = std::max(record.peak, record.rise);
    if (change > 0) record.largest_vm = std::max(record.largest_vm, size[index]);
  }
}

bool Bursts::have_room() const {
  double wanted = 0;
  for (const Record& record : records_)
    wanted = std::max(wanted, record.peak / std::max(record.largest_vm, 1.0));
  for (const HostId host : fleet_.hosts()) {
    if (wanted <= 0) break;
    if (!is_on_or_booting(fleet_, host)) continue;
    const auto free = amounts(fleet_.free(host));
    const auto capacity = amounts(fleet_.capacity(host));
    double slots = wanted;
    for (std::size_t index = 0; index < records_.size(); ++index)
      slots = std::min(
          slots, std::floor(free[index] / std::clamp(records_[index].largest_vm, 1.0, capacity[index])));
    wanted -= std::max(slots, 0.0);
  }
  return wanted <= 0;
}

void Bursts::exchange_state(StateArchive& archive) {
  archive.field("bursts_at", now_);
  archive.column("burst_rises", records_, &Record::rise);
  archive.column("burst_peaks", records_, &Record::peak);
  archive.column("burst_vms", records_, &Record::largest_vm);
}

}  // namespace berth
