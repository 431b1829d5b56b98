// Counts what the hosts that Berth switched off would have drawn.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "app/serve/learning/reading.h"
#include "store/savings.h"

namespace berth::serve {

inline constexpr std::string_view kSavingsMethod =
    "A host counts only if Berth switched it off, and only between two looks in a row that both found it "
    "off. Its energy is what it would have drawn with an even share of the load, less what the hosts that "
    "stayed on drew for carrying that share, by their power curves, and never more than its idle draw. Where "
    "the load is unknown, the load that saves least is assumed. No energy is claimed without curves. Standby "
    "power, the energy of migrations and cooling are left out. Money is energy at today's price.";

// The hosts that are off, and that Berth switched off.
std::set<std::string> hosts_put_to_sleep(Database& records, const std::string& cluster,
                                         const Snapshot& snapshot);

class SavingsMeter {
 public:
  // What was saved since the look before. Absent if that is over `longest_gap` ago.
  std::optional<Saving> advance(const ClusterView& view, const Reading& reading, std::set<std::string> asleep,
                                Millis longest_gap);

 private:
  Millis looked_ = -kNever;
  std::set<std::string> asleep_;
};

}  // namespace berth::serve
