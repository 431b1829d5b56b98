// Turns a run's features into what a model of its duration needs. Durations are logarithms of seconds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "predict/duration/history.h"

namespace berth {

// Some of one type's runs, in order of start.
struct RunSample {
  const DurationHistory::Runs* all = nullptr;
  std::span<const std::uint32_t> rows;

  std::size_t size() const { return rows.size(); }
  RunSample first(std::size_t count) const { return {all, rows.first(count)}; }
  const DurationHistory::Run& run(std::size_t at) const { return all->runs[rows[at]]; }
  // A value for each of the history's columns.
  std::vector<FeatureValue> values(std::size_t at) const;
  // One feature's key for each run. All are zero if the history lacks it.
  std::vector<std::uint32_t> keys(std::string_view feature) const;
};

// Numbers pass as they are. A text stands for the mean and the deviation of the earlier runs that had it.
class FeatureEncoder {
 public:
  FeatureEncoder() = default;
  // Appends the inputs of each run to `inputs`. None of them depends on the run's own label or a later one.
  FeatureEncoder(const RunSample& sample, std::span<const float> labels, std::vector<float>& inputs);

  // Where a number is missing that the history hardly ever lacked, a low or a high one is put in.
  enum class Guess : std::uint8_t { kLow, kHigh };
  // Returns the column of such a number, if there is one.
  std::optional<std::size_t> encode(std::span<const FeatureValue> values, Guess guess,
                                    std::vector<float>& inputs) const;

 private:
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void add(double label);
  };
  struct NumberColumn {
    std::size_t column = 0;
    bool often_missing = false;
    float low = 0;
    float high = 0;
  };
  struct TextColumn {
    std::size_t column = 0;
    std::unordered_map<std::uint32_t, Moments> seen;
  };

  void choose_kind(const RunSample& sample, std::size_t column);

  std::vector<NumberColumn> numbers_;
  std::vector<TextColumn> texts_;
  Moments overall_;
};

// How much slower each version, or each hardware model, is than the rest, and how well that is known.
class Levels {
 public:
  struct Level {
    double offset = 0;
    double variance = 0;
    std::size_t runs = 0;
  };

  // Knows of no difference, and doubts nothing.
  Levels() = default;
  // Takes each run's level out of its label. With `in_succession`, a value that has no history is
  // taken to be no quicker than the newest.
  Levels(std::span<const std::uint32_t> keys, std::span<float> labels, bool in_succession);

  Level of(std::uint32_t key) const;

 private:
  std::unordered_map<std::uint32_t, Level> known_;
  Level unknown_;
};

}  // namespace berth
