#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "formats/table/table_reader.h"

namespace berth {

// When a VM ran. An absent time lies outside the trace.
struct Lifespan {
  std::optional<Millis> start;
  std::optional<Millis> end;
};

// The earliest and latest times of a trace, kept within the limit as they are read.
class TimeSpan {
 public:
  // Throws an InputError that holds only the cause.
  void include(Millis time);

  // These read from the current row, include what they read, and name the cell in any error.
  Millis read(TableReader& table, std::size_t column);
  Lifespan read_lifespan(TableReader& table, std::size_t start_column, std::size_t end_column);

  bool empty() const { return first_ > last_; }
  Millis first() const { return first_; }
  Millis last() const { return last_; }

 private:
  Millis first_ = kNever;
  Millis last_ = -kNever;
};

// Whole days, unlike parts of one, cannot be told from seconds.
void warn_of_day_numbers(const std::string& place, Millis first, Millis last,
                         std::vector<std::string>& warnings);

// For a row that ends before it starts.
[[noreturn]] void fail_before_start(const TableReader& table, std::size_t start_column,
                                    std::size_t end_column);

}  // namespace berth
