#include "store/power_readings.h"

namespace berth {
namespace {

constexpr std::int64_t kKeptPerBand = 25;
constexpr Millis kLifetime = 180 * kDay;

}  // namespace

void save_power_readings(Database& records, const std::string& cluster,
                         const std::map<std::string, PowerSample>& by_host, Millis now) {
  if (by_host.empty()) return;
  records.transaction([&] {
    records.run("DELETE FROM power_readings WHERE cluster = ? AND taken < ?", {cluster, now - kLifetime});
    for (const auto& [host, sample] : by_host) {
      const auto band = static_cast<std::int64_t>(load_band(sample.load));
      records.run("INSERT INTO power_readings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  {cluster, host, band, now, sample.load, sample.watts});
      records.run(
          "DELETE FROM power_readings WHERE cluster = ? AND host = ? AND band = ? AND taken <= (SELECT taken "
          "FROM power_readings WHERE cluster = ? AND host = ? AND band = ? ORDER BY taken DESC LIMIT 1 "
          "OFFSET ?)",
          {cluster, host, band, cluster, host, band, kKeptPerBand});
    }
  });
}

std::map<std::string, std::vector<PowerSample>> power_readings(Database& records, const std::string& cluster,
                                                               Millis now) {
  std::map<std::string, std::vector<PowerSample>> readings;
  records.run("SELECT host, cpu_load, watts FROM power_readings WHERE cluster = ? AND taken >= ?",
              {cluster, now - kLifetime}, [&](const Database::Row& row) {
                readings[row.text(0)].push_back({.load = row.real(1), .watts = row.real(2)});
              });
  return readings;
}

}  // namespace berth
