#include "store/cluster_series.h"

#include <algorithm>

#include "store/number_list.h"

namespace berth {
namespace {

std::string text_of(const Gauges& gauges) {
  std::vector<double> numbers;
  for (const Gauge& gauge : gauges.each)
    numbers.insert(numbers.end(), {gauge.readings, gauge.total, gauge.most});
  return numbers_text(numbers);
}

Gauges gauges_in(const std::string& text) {
  const std::vector<double> numbers = stored_numbers(text, 3);
  Gauges gauges;
  for (std::size_t index = 0; index < std::min(kMeasureCount, numbers.size() / 3); ++index)
    gauges.each.at(index) = {numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]};
  return gauges;
}

}  // namespace

void Gauge::add(const Gauge& other) {
  readings += other.readings;
  total += other.total;
  most = std::max(most, other.most);
}

void ClusterSeries::add(Millis time, const Gauges& reading) const {
  records_.transaction([&] {
    for (const SeriesTier& tier : kSeriesTiers) add(tier, time, reading);
  });
}

void ClusterSeries::add(const SeriesTier& tier, Millis time, const Gauges& reading) const {
  const Millis start = tier.start_of(time);
  records_.transaction([&] {
    Gauges sum = steps(tier, start, start + 1)[start];
    for (std::size_t index = 0; index < kMeasureCount; ++index)
      sum.each.at(index).add(reading.each.at(index));
    records_.run(
        "INSERT INTO cluster_series VALUES (?, ?, ?, ?) "
        "ON CONFLICT (cluster, step, begun) DO UPDATE SET gauges = excluded.gauges",
        {cluster_, tier.step_ms, start, text_of(sum)});
  });
}

std::map<Millis, Gauges> ClusterSeries::steps(const SeriesTier& tier, Millis from, Millis to) const {
  std::map<Millis, Gauges> found;
  records_.run(
      "SELECT begun, gauges FROM cluster_series WHERE cluster = ? AND step = ? AND begun >= ? AND begun < ?",
      {cluster_, tier.step_ms, from, to},
      [&found](const Database::Row& row) { found[row.integer(0)] = gauges_in(row.text(1)); });
  return found;
}

std::optional<Millis> ClusterSeries::first_step(const SeriesTier& tier) const {
  return records_.integer("SELECT min(begun) FROM cluster_series WHERE cluster = ? AND step = ?",
                          {cluster_, tier.step_ms});
}

void ClusterSeries::prune(Millis now, Millis keep_ms) const {
  for (const SeriesTier& tier : kSeriesTiers) {
    records_.run("DELETE FROM cluster_series WHERE cluster = ? AND step = ? AND begun < ?",
                 {cluster_, tier.step_ms, now - std::min(keep_ms, tier.keep_ms) - tier.step_ms});
  }
}

}  // namespace berth
