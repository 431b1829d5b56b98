// What a scaler keeps of the past: the rows of its metrics, and recent counts of replicas.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "decide/scale/settings.h"
#include "predict/load/parameter_reader.h"
#include "predict/load/series.h"

namespace berth {

// A series that grows at its end and forgets its beginning, in a fixed amount of memory.
class RollingSeries {
 public:
  explicit RollingSeries(const ScaleSettings& settings)
      : series_{.step_ms = settings.step_ms}, kept_(steps_in(settings.history_ms, settings.step_ms)) {
    series_.metrics.resize(settings.metrics.size());
  }

  const Series& series() const { return series_; }

  // Sets the known ones of `samples`, in the row that `time` falls in. An earlier time counts as the latest
  // row.
  void record(Millis time, std::span<const double> samples) {
    if (series_.rows() == 0 || time >= series_.time_of(series_.rows() + kept_)) {
      for (std::vector<double>& values : series_.metrics) values.clear();
      series_.begin = time;
    }
    while (time >= series_.time_of(series_.rows())) add_row();
    for (std::size_t metric = 0; metric < samples.size(); ++metric) {
      if (is_known(samples[metric])) series_.metrics[metric].back() = samples[metric];
    }
  }

 private:
  void add_row() {
    // Forgetting many rows at once spares moving all the others at each step.
    const std::size_t spare = kept_ / 64 + 1;
    const bool full = series_.rows() == kept_ + spare;
    if (full) series_.begin = series_.time_of(spare);
    for (std::vector<double>& values : series_.metrics) {
      if (full) values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(spare));
      if (values.size() == values.capacity()) values.reserve(std::min(2 * values.size() + 1, kept_ + spare));
      values.push_back(std::numeric_limits<double>::quiet_NaN());
    }
  }

  Series series_;
  std::size_t kept_;
};

// The counts of a recent stretch of time. A window leaves out its first instant, as the HPA's does.
class RecentCounts {
 public:
  explicit RecentCounts(Millis kept_ms) : kept_ms_(kept_ms) {}

  void add(Millis time, int count) {
    entries_.erase(entries_.begin(), std::ranges::upper_bound(entries_, time - kept_ms_, {}, &Entry::time));
    entries_.push_back({time, count});
  }

  // Of `count` and those after `since`.
  std::ranges::min_max_result<int> range(Millis since, int count) const {
    std::ranges::min_max_result<int> found{count, count};
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->time > since; ++entry) {
      found = {std::min(found.min, entry->count), std::max(found.max, entry->count)};
    }
    return found;
  }

  void save(std::vector<double>& state) const {
    state.push_back(static_cast<double>(entries_.size()));
    for (const Entry& entry : entries_) {
      state.insert(state.end(), {static_cast<double>(entry.time), static_cast<double>(entry.count)});
    }
  }

  void restore(ParameterReader& state) {
    double earliest = -0x1p53;
    for (std::size_t left = state.count(); left > 0; --left) {
      earliest = state.within(earliest, 0x1p53);
      entries_.push_back({std::llround(earliest), static_cast<int>(state.within(0, kMostReplicas))});
    }
  }

 private:
  struct Entry {
    Millis time = 0;
    int count = 0;
  };

  Millis kept_ms_;
  std::vector<Entry> entries_;
};

}  // namespace berth
