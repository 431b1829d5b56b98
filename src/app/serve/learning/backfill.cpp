#include "app/serve/learning/backfill.h"

#include <algorithm>

#include "app/export/parts.h"
#include "app/serve/learning/reading.h"

namespace berth::serve {
namespace {

// They are held in memory, at 40 bytes each.
constexpr std::size_t kMostSamples = 1'000'000;

// The cpus used in each step of a period.
class PastLoad {
 public:
  PastLoad(const Period& period, Millis step_ms)
      : begin_(period.begin), step_ms_(step_ms), rows_(period.length() / step_ms) {}

  // `present` is null for a VM that no longer runs. One that does leaves a hole wherever it has no sample.
  void add(std::span<const LoadSample> samples, Millis sample_ms, const SnapshotVm* present) {
    const double size = present != nullptr ? to_cpus(present->spec.size.cpus) : 0;
    const Millis created = present != nullptr ? present->created.value_or(-kNever) : kNever;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const Millis start = time_of(index);
      while (!samples.empty() && samples.front().time <= start) samples = samples.subspan(1);
      Gauge used;
      for (const LoadSample& sample : samples) {
        if (sample.time - sample_ms >= start + step_ms_) break;
        if (sample.use.cpu) used.add(to_cpus(*sample.use.cpu));
      }
      Row& row = rows_[index];
      if (const std::optional<double> mean = used.mean()) {
        row.used = row.used.value_or(0) + *mean;
        row.measured += size;
      } else if (created <= start) {
        row.missing += size;
      }
    }
  }

  void store(const ClusterSeries& series, const SeriesTier& tier) const {
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const auto& [used, measured, missing] = rows_[index];
      if (!used || measured < kLeastMeasuredShare * (measured + missing)) continue;
      Gauges reading;
      reading[Measure::kCpusUsed].add(*used * share_of(measured + missing, measured).value_or(1));
      series.add(tier, time_of(index), reading);
    }
  }

 private:
  struct Row {
    std::optional<double> used;
    double measured = 0;  // With `missing`, the cpus of the VMs that still run.
    double missing = 0;
  };

  Millis time_of(std::size_t index) const { return begin_ + static_cast<Millis>(index) * step_ms_; }

  Millis begin_;
  Millis step_ms_;
  std::vector<Row> rows_;
};

PastLoad past_load(LoadHistory& history, const Snapshot& snapshot, Period period, Millis step_ms) {
  const auto affordable = static_cast<Millis>(kMostSamples / std::max<std::size_t>(snapshot.vms.size(), 1));
  period.begin =
      std::clamp(period.finish - affordable * step_ms, std::min(period.begin, period.finish), period.finish);
  PastLoad load(period, step_ms);
  if (period.length() < 2 * step_ms) return load;
  LoadByVm samples = history.load(snapshot, period.begin, period.finish, step_ms);
  const Millis sample_ms = sample_step(samples).value_or(step_ms);
  for (const SnapshotVm& vm : snapshot.vms) {
    if (!vm.spec.active()) continue;
    load.add(samples[vm.spec.name], sample_ms, &vm);
    samples.erase(vm.spec.name);
  }
  for (const auto& [name, own] : samples) load.add(own, sample_ms, nullptr);
  return load;
}

}  // namespace

void backfill(const ClusterSeries& series, Database& records, LoadHistory& history, const Snapshot& snapshot,
              Millis now) {
  const auto before_series = [&](const SeriesTier& tier, Millis reach) {
    const Period period{tier.start_of(now - reach), series.first_step(tier).value_or(tier.start_of(now))};
    return past_load(history, snapshot, period, tier.step_ms);
  };
  const PastLoad day = before_series(kFineTier, kDay);
  const PastLoad fortnight = before_series(kMiddleTier, 14 * kDay);
  records.transaction([&] {
    day.store(series, kFineTier);
    fortnight.store(series, kMiddleTier);
    fortnight.store(series, kCoarseTier);
  });
}

}  // namespace berth::serve
