// Stretches of time as an operator names them, by the clock on the wall. When that clock changes, a
// window keeps its hours, and so is shorter or longer that day.
#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "decide/upgrade/stretch.h"

namespace berth {

class TimeZone {
 public:
  // As in "Europe/Berlin". An empty name is this machine's zone. An InputError holds only the cause.
  explicit TimeZone(std::string_view name);

  const std::string& name() const { return name_; }
  // What the zone's clocks show at `time`, counted from when they showed 1970.
  Millis clock_at(Millis time) const;
  // The time between two readings of those clocks. One that they skip stands for the moment of the
  // change, and one that they show twice for whichever makes the stretch shorter.
  Stretch between(Millis first_clock, Millis last_clock) const;

 private:
  std::string name_;
};

class TimeWindow {
 public:
  // "Mon-Fri 08:00-18:00", "Sat,Sun", "22:00-06:00", "2026-12-24", "2026-12-24..2027-01-01" or
  // "2026-12-24 18:00..2026-12-27 08:00". Hours that cross midnight belong to the day on which they
  // begin. A last day is included, and a last time is not. An InputError holds only the cause.
  explicit TimeWindow(std::string_view text);

  const std::string& text() const { return text_; }
  bool covers(Millis time, const TimeZone& zone) const;
  // Each time that it comes round and overlaps `span`, whole.
  std::vector<Stretch> stretches(const Stretch& span, const TimeZone& zone) const;

 private:
  void read_dates(const std::string& words);
  void read_weekly(const std::string& words);

  std::string text_;
  std::bitset<7> weekdays_;  // From Monday. None for a window that comes once.
  // From the midnight of each of those days, or otherwise as `clock_at` counts.
  Millis begin_ = 0;
  Millis end_ = kDay;
};

// Windows by the clocks of one zone.
struct Timetable {
  std::vector<TimeWindow> windows;
  std::string zone;  // Empty for this machine's.

  // In order, with those that touch joined into one.
  std::vector<Stretch> stretches(const Stretch& span) const;
};

// What is left of `stretches` outside `cuts`. Both are in order.
std::vector<Stretch> without(const std::vector<Stretch>& stretches, const std::vector<Stretch>& cuts);

}  // namespace berth
