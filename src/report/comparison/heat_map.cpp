#include "report/comparison/heat_map.h"

#include <algorithm>

namespace berth {
namespace {

constexpr char kZero = '?';
constexpr float kLevelsPerWhole = 50;
constexpr float kTopLevel = '~' - kZero;

// A brief overload or failure must not round away.
char letter_of(float share) {
  if (share <= 0) return kZero;
  return static_cast<char>(kZero + std::lround(std::clamp(share * kLevelsPerWhole, 1.0F, kTopLevel)));
}

}  // namespace

std::string packed_shares(const HeatMap& heat_map, float HeatMap::Cell::* share) {
  std::string letters;
  for (const HeatMap::Row& row : heat_map.rows) {
    for (const HeatMap::Cell& cell : row.cells) letters += letter_of(cell.*share);
  }
  std::string packed;
  for (std::size_t begin = 0; begin < letters.size();) {
    const std::size_t end = std::min(letters.find_first_not_of(letters[begin], begin), letters.size());
    packed += letters[begin];
    if (end - begin > 1) packed += std::to_string(end - begin);
    begin = end;
  }
  return packed;
}

}  // namespace berth
