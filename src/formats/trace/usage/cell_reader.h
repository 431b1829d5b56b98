// Reads the cells of cpu.csv and memory.csv, and warns once of values that look like another unit.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "formats/table/table_reader.h"

namespace berth {

inline constexpr float kNoSample = std::numeric_limits<float>::quiet_NaN();

class UsageCellReader {
 public:
  UsageCellReader(TableReader& table, std::vector<std::string>& warnings)
      : table_(table), warnings_(warnings) {}

  // Each gives kNoSample for a cell without a value.
  float percent(std::size_t column);
  float memory_gib(std::size_t column, Mebibytes vm_memory);

 private:
  TableReader& table_;
  std::vector<std::string>& warnings_;
  bool warned_of_percent_ = false;
  bool warned_of_memory_ = false;
};

}  // namespace berth
