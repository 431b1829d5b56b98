// Each running VM's latest samples of CPU use, in cpus.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "decide/state_archive.h"
#include "fleet/fleet.h"

namespace berth {

class RecentUse {
 public:
  RecentUse(const Fleet& fleet, std::size_t kept) : fleet_(fleet), kept_(kept) {}

  // Adds the VM's latest sample.
  void add(VmId vm) {
    std::vector<float>& samples = samples_.grow_to(vm);
    // Dropping in batches keeps the samples in one piece at little cost.
    if (samples.size() == 2 * kept_)
      samples.erase(samples.begin(), samples.end() - static_cast<std::ptrdiff_t>(kept_));
    samples.push_back(static_cast<float>(to_cpus(fleet_.use().cpu(vm).value_or(0))));
  }
  void observe(const Event& event) {
    if (event.type == EventType::kExit) samples_.grow_to(event.vm) = {};
  }

  // The oldest first.
  std::span<const float> of(VmId vm) const {
    if (vm.index() >= samples_.size()) return {};
    return std::span(samples_[vm]).last(std::min(kept_, samples_[vm].size()));
  }

  // Of its last `count` samples. Without any, all its cpus.
  double mean(VmId vm, std::size_t count) const {
    const std::span<const float> samples = of(vm).last(std::min(count, of(vm).size()));
    if (samples.empty()) return to_cpus(fleet_.spec(vm).size.cpus);
    double sum = 0;
    for (const float sample : samples) sum += sample;
    return ratio(sum, samples.size());
  }

  void exchange_state(StateArchive& archive) { archive.lists("recent_use", samples_); }

 private:
  const Fleet& fleet_;
  std::size_t kept_;
  IdVector<VmId, std::vector<float>> samples_;
};

}  // namespace berth
