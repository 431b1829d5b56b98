#include "simulate/usage_feed.h"

#include <algorithm>
#include <cmath>

namespace berth {

UsageFeed::UsageFeed(const Schedule& schedule) : usage_(schedule.trace().usage) {
  for (const std::uint32_t row : usage_.vms) {
    const VmId vm = schedule.vm_in_row(row);
    columns_.push_back({vm, schedule.vm(vm).spec.size.cpus});
  }
}

std::span<const UseSample> UsageFeed::advance(const Fleet& fleet, Demand& demand) {
  samples_.clear();
  std::size_t cell = row_ * columns_.size();
  for (const auto& [vm, cpus] : columns_) {
    if (!std::isnan(usage_.percents[cell])) demand.set(vm, cpus, usage_.percents[cell]);
    if (!usage_.memory_gib.empty() && !std::isnan(usage_.memory_gib[cell]))
      demand.set_memory(vm, from_gib(usage_.memory_gib[cell]));
    const std::size_t ended = cell++ - columns_.size();
    if (row_ == 0 || vm.index() >= fleet.vm_count() || !fleet.host_of(vm)) continue;
    VmUse use;
    if (!std::isnan(usage_.percents[ended]))
      use.cpu = std::llround(static_cast<double>(cpus) * usage_.percents[ended] / 100);
    if (!usage_.memory_gib.empty() && !std::isnan(usage_.memory_gib[ended]))
      use.memory = from_gib(usage_.memory_gib[ended]);
    if (use.cpu || use.memory) samples_.push_back({vm, use});
  }
  ++row_;
  // The order of a file's columns must not matter.
  if (!std::ranges::is_sorted(samples_, {}, &UseSample::vm)) std::ranges::sort(samples_, {}, &UseSample::vm);
  return samples_;
}

}  // namespace berth
