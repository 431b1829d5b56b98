// Splits each VM's CPU use into a level and the noise around it. Several moving averages follow
// every VM, and the one with the best record gives its level. A young VM leans on the fleet's record.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "decide/state_archive.h"
#include "fleet/fleet.h"

namespace berth {

// In cpus.
struct VmLevel {
  float level = 0;
  float variance = 0;
  bool steady = true;  // Its long-run mean has the best record, so its past levels were noise too.
};

class VmLevels {
 public:
  explicit VmLevels(const Fleet& fleet) : fleet_(fleet) {}

  // Until it is sampled, a VM is taken to use all its cpus.
  void meet(VmId vm);
  void add_samples(std::span<const VmId> vms);

  const VmLevel& of(VmId vm) const { return levels_[vm]; }

  void exchange_state(StateArchive& archive);

 private:
  // The weight of a new sample, from the slowest average to the last sample alone.
  static constexpr std::array<float, 4> kRates{0.002F, 0.08F, 0.3F, 1};

  // Of the share of its cpus that each VM uses.
  struct Average {
    IdVector<VmId, float> means;
    IdVector<VmId, float> errors;  // The mean square, when taken as a forecast of the next sample.
  };
  struct FleetRecord {
    double mean = 0;
    double spread = 0;  // The noise's variance over mean × (1 − mean).
    std::array<double, kRates.size()> relative_errors{};
  };

  void add_sample(VmId vm);
  FleetRecord record_of(std::span<const VmId> vms) const;
  std::array<double, kRates.size()> relative_errors(VmId vm) const;
  VmLevel judge(VmId vm, const FleetRecord& fleet) const;

  const Fleet& fleet_;
  IdVector<VmId, std::int32_t> counts_;
  std::array<Average, kRates.size()> averages_;
  IdVector<VmId, VmLevel> levels_;
};

}  // namespace berth
