#include "decide/risk/vm_levels.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace berth {
namespace {

// How many of a VM's own samples the fleet's record is worth: for choosing an average, for the
// noise, and for the mean.
constexpr double kChoicePrior = 24;
constexpr double kNoisePrior = 6;
constexpr double kMeanPrior = 0.7;
constexpr double kErrorMemory = 576;
// A quicker average has to do clearly better than the long-run mean, or chance would often pick it.
constexpr double kSteadyFavour = 0.95;
// The part of the differences between VMs' first samples that is put down to noise.
constexpr double kFirstNoiseShare = 0.7;

double bounded_variance(double mean) { return std::max(mean * (1 - mean), 0.002); }

}  // namespace

void VmLevels::meet(VmId vm) {
  counts_.grow_to(vm);
  for (Average& average : averages_) {
    average.means.grow_to(vm);
    average.errors.grow_to(vm);
  }
  levels_.grow_to(vm) = {.level = static_cast<float>(to_cpus(fleet_.spec(vm).size.cpus))};
}

void VmLevels::add_sample(VmId vm) {
  const auto share =
      static_cast<float>(share_of(fleet_.use().cpu(vm).value_or(0), fleet_.spec(vm).size.cpus).value_or(0));
  const auto earlier = static_cast<float>(counts_[vm]++);
  for (std::size_t index = 0; index < kRates.size(); ++index) {
    float& mean = averages_[index].means[vm];
    float& error = averages_[index].errors[vm];
    const float miss = share - mean;
    if (earlier > 0) error += (miss * miss - error) / std::min(earlier, static_cast<float>(kErrorMemory));
    mean += miss * std::max(kRates[index], 1 / (earlier + 1));
    // Numbers that decay towards zero would become denormal, and slow.
    if (mean < 1e-9F) mean = 0;
    if (error < 1e-12F) error = 0;
  }
}

std::array<double, VmLevels::kRates.size()> VmLevels::relative_errors(VmId vm) const {
  double total = 1e-9;
  for (const Average& average : averages_) total += average.errors[vm];
  std::array<double, kRates.size()> shares{};
  for (std::size_t index = 0; index < kRates.size(); ++index)
    shares[index] = averages_[index].errors[vm] / total;
  return shares;
}

// With one sample of each, the differences between VMs are all that shows how far a VM may stray.
VmLevels::FleetRecord VmLevels::record_of(std::span<const VmId> vms) const {
  FleetRecord record;
  double squares = 0;
  double errors = 0;
  double scale = 0;
  const double weight = ratio(1, vms.size());
  for (const VmId vm : vms) {
    const double mean = averages_.front().means[vm];
    record.mean += weight * mean;
    squares += weight * mean * mean;
    if (counts_[vm] < 2) continue;
    const auto shares = relative_errors(vm);
    for (std::size_t index = 0; index < kRates.size(); ++index)
      record.relative_errors[index] += weight * shares[index];
    errors += averages_[std::ranges::min_element(shares) - shares.begin()].errors[vm] /
              (1 + 1.0 / (counts_[vm] - 1));
    scale += bounded_variance(mean);
  }
  record.spread = scale > 0 ? errors / scale
                            : kFirstNoiseShare * std::max(squares - record.mean * record.mean, 0.0) /
                                  bounded_variance(record.mean);
  return record;
}

VmLevel VmLevels::judge(VmId vm, const FleetRecord& fleet) const {
  const double count = counts_[vm];
  const double judged = std::min(count - 1, kErrorMemory);
  std::array<double, kRates.size()> scores = relative_errors(vm);
  for (std::size_t index = 0; index < kRates.size(); ++index)
    scores[index] = judged * scores[index] + kChoicePrior * fleet.relative_errors[index];
  scores[0] *= kSteadyFavour;
  const auto best = static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());

  const double own = averages_[best].means[vm];
  const double level = best == 0 ? (count * own + kMeanPrior * fleet.mean) / (count + kMeanPrior) : own;
  const double usual = fleet.spread * bounded_variance(best == 0 ? level : averages_.front().means[vm]);
  const double variance =
      (judged * averages_[best].errors[vm] + kNoisePrior * usual) / (judged + kNoisePrior);

  const double cpus = to_cpus(fleet_.spec(vm).size.cpus);
  return {.level = static_cast<float>(level * cpus),
          .variance = static_cast<float>(variance * cpus * cpus),
          .steady = best == 0};
}

void VmLevels::add_samples(std::span<const VmId> vms) {
  for (const VmId vm : vms) add_sample(vm);
  if (vms.empty()) return;
  const FleetRecord record = record_of(vms);
  for (const VmId vm : vms) levels_[vm] = judge(vm, record);
}

void VmLevels::exchange_state(StateArchive& archive) {
  archive.list("samples", counts_);
  for (std::size_t index = 0; index < kRates.size(); ++index) {
    archive.list("means." + std::to_string(index), averages_[index].means);
    archive.list("errors." + std::to_string(index), averages_[index].errors);
  }
  archive.column("levels", levels_, &VmLevel::level);
  archive.column("variances", levels_, &VmLevel::variance);
  archive.column("steady", levels_, &VmLevel::steady);
}

}  // namespace berth
