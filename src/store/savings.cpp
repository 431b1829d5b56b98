#include "store/savings.h"

namespace berth {

Saving& Saving::operator+=(const Saving& other) {
  host_hours += other.host_hours;
  host_hours_without_curve += other.host_hours_without_curve;
  kwh += other.kwh;
  estimated_kwh += other.estimated_kwh;
  return *this;
}

void add_saving(Database& records, const std::string& cluster, Millis time, const Saving& saving) {
  records.run(
      "INSERT INTO savings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (cluster, begun) DO UPDATE SET "
      "host_hours = savings.host_hours + excluded.host_hours, "
      "without_curve = savings.without_curve + excluded.without_curve, kwh = savings.kwh + excluded.kwh, "
      "estimated_kwh = savings.estimated_kwh + excluded.estimated_kwh",
      {cluster, time - time % kDay, saving.host_hours, saving.host_hours_without_curve, saving.kwh,
       saving.estimated_kwh});
}

std::map<Millis, Saving> daily_savings(Database& records, const std::string& cluster) {
  std::map<Millis, Saving> days;
  records.run("SELECT begun, host_hours, without_curve, kwh, estimated_kwh FROM savings WHERE cluster = ?",
              {cluster}, [&days](const Database::Row& row) {
                days[row.integer(0)] = {row.real(1), row.real(2), row.real(3), row.real(4)};
              });
  return days;
}

void prune_savings(Database& records, const std::string& cluster, Millis before) {
  records.run("DELETE FROM savings WHERE cluster = ? AND begun < ?", {cluster, before - kDay});
}

}  // namespace berth
