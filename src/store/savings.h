// What switching hosts off has saved, by the day in UTC.
#pragma once

#include <map>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

struct Saving {
  double host_hours = 0;
  double host_hours_without_curve = 0;  // For these, no energy is counted.
  double kwh = 0;
  double estimated_kwh = 0;  // The part that rests on estimated power curves.

  Saving& operator+=(const Saving& other);
};

void add_saving(Database& records, const std::string& cluster, Millis time, const Saving& saving);
// By their starts.
std::map<Millis, Saving> daily_savings(Database& records, const std::string& cluster);
void prune_savings(Database& records, const std::string& cluster, Millis before);

}  // namespace berth
