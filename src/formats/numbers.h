// Numbers as people write them: 1.5, 1,5, 1 234,5 and 1,234.5.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace berth {

// A finite number in the form that programs write, such as -1.5 or 2e6.
std::optional<double> plain_number(std::string_view text);

// A number, and what its spelling shows about the writer's use of points and commas.
struct WrittenNumber {
  double value = 0;
  char decimal_mark = 0;  // '.', ',' or none.
  char group_mark = 0;
  // As in 1,234: `decimal_mark` could also group thousands, making the number 1000 times `value`.
  bool ambiguous = false;
};

// Absent unless `text` is a finite number.
std::optional<WrittenNumber> written_number(std::string_view text);

// Throws InputError unless `text` is a finite number.
WrittenNumber parse_written_number(std::string_view text);

// Gives both readings of an ambiguous number, and how to write each.
std::string ambiguous_number_cause(std::string_view text);

// A number that stands alone, as in a flag: 1.234 is a fraction, and 1,234 an InputError.
double parse_number(std::string_view text);

}  // namespace berth
