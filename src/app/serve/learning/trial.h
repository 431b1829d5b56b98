// Whether a challenger beats a champion by more than noise, from their losses on the same cases.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "store/model_shelf.h"

namespace berth::serve {

class Trial {
 public:
  static constexpr std::size_t kLeastGroups = 6;

  // Cases that tend to go wrong together belong to one group, and count as one piece of evidence.
  void add(std::int64_t group, double challenger_loss, double champion_loss);

  bool can_be_judged() const { return groups_.size() >= kLeastGroups; }
  // The challenger must also gain `least_share` of the champion's loss. `data` completes "On".
  Evidence evidence(const std::string& measure, double least_share, const std::string& data,
                    const std::string& champion) const;

 private:
  struct Group {
    double cases = 0;
    double challenger = 0;
    double champion = 0;
  };

  std::map<std::int64_t, Group> groups_;
};

inline bool challenger_won(const Evidence& evidence) {
  return evidence.champion - evidence.challenger > evidence.margin;
}

}  // namespace berth::serve
