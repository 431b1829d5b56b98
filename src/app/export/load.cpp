// An exported trace's cpu.csv and memory.csv.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>

#include "app/export/parts.h"
#include "base/phrases.h"

namespace berth {
namespace {

constexpr float kEmpty = std::numeric_limits<float>::quiet_NaN();

struct Mean {
  double sum = 0;
  double weight = 0;

  void add(std::int64_t value, Millis duration) {
    sum += static_cast<double>(value) * static_cast<double>(duration);
    weight += static_cast<double>(duration);
  }
  std::optional<double> value() const { return share_of(sum, weight); }
};

// More digits would only lengthen the files.
float rounded(double value) { return static_cast<float>(std::round(value * 100) / 100); }

class LoadTable {
 public:
  LoadTable(std::size_t width, Millis step_ms, Millis sample_ms, Trace& trace)
      : span_(period_of(trace)),
        step_ms_(step_ms),
        sample_ms_(sample_ms),
        width_(width),
        usage_(trace.usage) {
    for (Millis time = span_.begin; time < span_.finish; time += step_ms) usage_.times.push_back(time);
    usage_.end = span_.finish;
    usage_.percents.assign(usage_.times.size() * width, kEmpty);
    usage_.memory_gib = usage_.percents;
  }

  void add_column(const Stint& stint, std::span<const LoadSample> samples) {
    const Period life = stint.life.within(span_);
    const std::size_t first = std::min(row_at(life.begin), usage_.times.size() - 1);
    std::vector<Use> rows(std::max(row_at(life.finish - 1), first) - first + 1);
    const std::optional<double> usual = average(samples, life, first, rows);
    const auto cpus = static_cast<double>(stint.spec.size.cpus);
    bool guessed = false;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Period lived = step_of(first + index).within(life);
      std::optional<double> used = rows[index].cpu.value();
      if (!used && is_resting(stint, lived.begin)) used = 0;
      lived_ms_ += static_cast<double>(lived.length());
      if (!used) (usual ? filled_ms_ : unsampled_ms_) += static_cast<double>(lived.length());
      guessed = guessed || (!used && !usual);
      const double percent = 100 * share_of(used.value_or(usual.value_or(cpus)), cpus).value_or(0);
      const std::size_t cell = (first + index) * width_ + usage_.vms.size();
      usage_.percents[cell] = rounded(std::clamp(percent, 0.0, 100.0));
      if (const auto memory = rows[index].memory.value()) usage_.memory_gib[cell] = rounded(*memory / kGib);
    }
    unsampled_vms_ += guessed ? 1 : 0;
    usage_.vms.push_back(static_cast<std::uint32_t>(usage_.vms.size()));
  }

  void add_caveats(std::vector<std::string>& caveats) const {
    if (unsampled_vms_ > 0) {
      caveats.push_back(
          fmt::format("There is no load for {}, with {} of VM-hours. Each is taken to use all its cpus.",
                      count_text(unsampled_vms_, "VM"), percent_text(share_of(unsampled_ms_, lived_ms_))));
    }
    if (filled_ms_ > 0) {
      caveats.push_back(fmt::format(
          "Gaps in the load history cover {} of VM-hours. In them, a VM is taken to use its own mean.",
          percent_text(share_of(filled_ms_, lived_ms_), 2)));
    }
  }

 private:
  struct Use {
    Mean cpu;
    Mean memory;
  };

  static bool is_resting(const Stint& stint, Millis time) {
    return std::ranges::any_of(
        stint.rests, [time](const Period& rest) { return rest.begin <= time && time < rest.finish; });
  }

  std::size_t row_at(Millis time) const { return (span_.clamp(time) - span_.begin) / step_ms_; }
  Period step_of(std::size_t row) const { return {usage_.times[row], usage_.times[row] + step_ms_}; }

  // Shares each sample among the rows that its step overlaps. Returns the mean CPU use of the whole life.
  std::optional<double> average(std::span<const LoadSample> samples, const Period& life, std::size_t first,
                                std::vector<Use>& rows) const {
    Mean whole;
    auto sample = std::ranges::upper_bound(samples, life.begin, {}, &LoadSample::time);
    for (; sample != samples.end() && sample->time - sample_ms_ < life.finish; ++sample) {
      const Millis previous = sample == samples.begin() ? -kNever : (sample - 1)->time;
      const Period covered = Period{std::max(sample->time - sample_ms_, previous), sample->time}.within(life);
      if (covered.length() <= 0) continue;
      const VmUse use = sample->use;
      for (std::size_t row = row_at(covered.begin); row <= row_at(covered.finish - 1); ++row) {
        const Millis overlap = step_of(row).within(covered).length();
        if (use.cpu) rows[row - first].cpu.add(*use.cpu, overlap);
        if (use.memory) rows[row - first].memory.add(*use.memory, overlap);
      }
      if (use.cpu) whole.add(*use.cpu, covered.length());
    }
    return whole.value();
  }

  Period span_;
  Millis step_ms_;
  Millis sample_ms_;  // The time that one sample covers.
  std::size_t width_;
  UsageTable& usage_;
  double lived_ms_ = 0;  // Summed over VMs, as are the next two.
  double filled_ms_ = 0;
  double unsampled_ms_ = 0;
  std::size_t unsampled_vms_ = 0;
};

// Load in the trace's span that belongs to none of its VMs shows that some are missing.
void add_strangers_caveat(const LoadByVm& load, std::span<const Stint> stints, Millis step_ms, Trace& trace) {
  std::set<std::string_view> known;
  for (const Stint& stint : stints) known.insert(stint.spec.name);
  const auto is_busy = [&](const LoadSample& sample) {
    return sample.time - step_ms >= trace.begin && sample.use.cpu > 0;
  };
  const auto count = std::ranges::count_if(load, [&](const auto& entry) {
    return !known.contains(entry.first) && std::ranges::any_of(entry.second, is_busy);
  });
  if (count == 0) return;
  trace.caveats.push_back(fmt::format("The trace leaves out the load of {} that no snapshot saw running.",
                                      count_text(count, "VM")));
}

}  // namespace

std::optional<Millis> sample_step(const LoadByVm& load) {
  std::vector<Millis> gaps;
  for (const auto& [vm, samples] : load) {
    for (std::size_t index = 1; index < samples.size(); ++index)
      gaps.push_back(samples[index].time - samples[index - 1].time);
  }
  if (gaps.empty()) return std::nullopt;
  const auto median = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, median);
  return *median;
}

void export_load(const LoadByVm& load, std::span<const Stint> stints, Millis step_ms, Trace& trace) {
  LoadTable table(stints.size(), step_ms, sample_step(load).value_or(step_ms), trace);
  for (const Stint& stint : stints) {
    const auto samples = load.find(stint.spec.name);
    table.add_column(stint, samples == load.end() ? std::span<const LoadSample>() : samples->second);
  }
  std::vector<float>& memory = trace.usage.memory_gib;
  if (std::ranges::all_of(memory, [](float gib) { return std::isnan(gib); })) memory = std::vector<float>();
  table.add_caveats(trace.caveats);
  add_strangers_caveat(load, stints, step_ms, trace);
}

}  // namespace berth
