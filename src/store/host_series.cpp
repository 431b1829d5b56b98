#include "store/host_series.h"

#include <cmath>

#include "store/number_list.h"

namespace berth {
namespace {

constexpr std::uint64_t kShards = 16;
constexpr std::size_t kNumbersPerHost = 4;
constexpr double kThousand = 1000;

std::int64_t shard_of(std::uint64_t key) { return static_cast<std::int64_t>(key % kShards); }
double thousandths(std::optional<double> share) { return share ? std::round(*share * kThousand) : -1; }
std::optional<double> share_in(double thousandths) {
  return thousandths < 0 ? std::nullopt : std::optional(thousandths / kThousand);
}

}  // namespace

void store_host_hour(Database& records, const std::string& cluster, Millis hour,
                     const std::map<std::string, HostHour>& hosts) {
  std::map<std::int64_t, std::vector<double>> shards;
  for (const auto& [name, load] : hosts) {
    const std::uint64_t key = name_key(name);
    std::vector<double>& shard = shards[shard_of(key)];
    shard.insert(shard.end(), {static_cast<double>(key), thousandths(load.cpu), thousandths(load.cpu_peak),
                               thousandths(load.memory)});
  }
  records.transaction([&] {
    for (const auto& [shard, numbers] : shards) {
      records.run("INSERT INTO host_series VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  {cluster, shard, hour, numbers_text(numbers)});
    }
  });
}

std::map<Millis, HostHour> host_hours(Database& records, const std::string& cluster, const std::string& host,
                                      Millis from) {
  const std::uint64_t key = name_key(host);
  std::map<Millis, HostHour> hours;
  records.run("SELECT begun, loads FROM host_series WHERE cluster = ? AND shard = ? AND begun >= ?",
              {cluster, shard_of(key), from}, [&](const Database::Row& row) {
                const std::vector<double> numbers = stored_numbers(row.text(1), kNumbersPerHost);
                for (std::size_t at = 0; at < numbers.size(); at += kNumbersPerHost) {
                  if (numbers[at] != static_cast<double>(key)) continue;
                  hours[row.integer(0)] = {share_in(numbers[at + 1]), share_in(numbers[at + 2]),
                                           share_in(numbers[at + 3])};
                }
              });
  return hours;
}

void prune_host_series(Database& records, const std::string& cluster, Millis before) {
  records.run("DELETE FROM host_series WHERE cluster = ? AND begun < ?", {cluster, before});
}

}  // namespace berth
