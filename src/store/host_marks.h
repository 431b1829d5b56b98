// What Berth has done to hosts that their platform may not show.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "base/units.h"
#include "store/database.h"

namespace berth {

enum class HostMark : std::uint8_t { kClosed, kSwitchedOff };

class HostMarks {
 public:
  HostMarks(Database& records, std::string cluster) : records_(records), cluster_(std::move(cluster)) {}

  void set(const std::string& host, HostMark mark, Millis now) const {
    records_.run("INSERT INTO host_marks VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                 {cluster_, host, name_of(mark), now});
  }
  // Returns whether it was set.
  bool clear(const std::string& host, HostMark mark) const {
    return records_.run("DELETE FROM host_marks WHERE cluster = ? AND host = ? AND mark = ?",
                        {cluster_, host, name_of(mark)}) > 0;
  }
  std::set<std::string> hosts_with(HostMark mark) const {
    std::set<std::string> hosts;
    records_.run("SELECT host FROM host_marks WHERE cluster = ? AND mark = ?", {cluster_, name_of(mark)},
                 [&hosts](const Database::Row& row) { hosts.insert(row.text(0)); });
    return hosts;
  }

 private:
  static std::string_view name_of(HostMark mark) {
    return mark == HostMark::kClosed ? "closed" : "switched off";
  }

  Database& records_;
  std::string cluster_;
};

}  // namespace berth
