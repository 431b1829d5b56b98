// A table as people save it, read row by row as numbers, times and booleans.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/units.h"
#include "formats/dates.h"
#include "formats/table/row_reader.h"
#include "formats/text.h"

namespace berth {

// Every failure is an InputError of the form "file:line: column: cause". Values are final only once
// next() has returned false, since a later row may show that an earlier 1,234 was misread.
class TableReader : private RowReader {
 public:
  TableReader(const std::filesystem::path& path, const TableLayout& layout)
      : RowReader(path, layout), path_(path), layout_(layout) {}

  using RowReader::column;
  using RowReader::file;
  using RowReader::find;
  using RowReader::headings;
  using RowReader::line;
  using RowReader::place;
  using RowReader::text;

  bool next();
  // Times that reach into this span are seconds, however much they look like days or dates.
  void expect_times(Millis first, Millis last) {
    expected_first_ = first;
    expected_last_ = last;
  }

  // False for an empty cell, and for marks such as NULL and N/A.
  bool has_value(std::size_t column) const {
    const std::string_view cell = text(column);
    return !cell.empty() && (is_digit(cell.front()) || !means_no_value(cell));
  }
  // An optional column, if the table has it and this row has a value in it.
  std::optional<std::size_t> filled(std::optional<std::size_t> column) const {
    return column && has_value(*column) ? column : std::nullopt;
  }

  // Each of these refuses an empty cell.
  std::string_view name(std::size_t column) const;
  double number(std::size_t column);
  double number(std::size_t column, double least, double most);
  std::int64_t whole_number(std::size_t column, double least, double most);
  double percent(std::size_t column);
  double share(std::size_t column);  // 0.02 or 2%, and at most the whole.
  MilliCpus cpus(std::size_t column);
  Mebibytes memory(std::size_t column);  // In GiB, unless the cell has a unit.
  double gib(std::size_t column);        // The same, without rounding a bare number.
  Millis duration(std::size_t column);   // In seconds, unless the cell has a unit.
  Millis time(std::size_t column);
  bool boolean(std::size_t column) const;

  // One of several numbers in a cell.
  double number_in(std::size_t column, std::string_view digits, double least, double most);

  // Whether any time so far was written as a date.
  bool has_dates() const { return has_dates_; }

  // Calls `parse`, and puts the cell's place before the cause in any InputError.
  template <typename Parse>
  auto in_place(std::size_t column, const Parse& parse) const {
    try {
      return parse();
    } catch (const InputError& error) {
      fail(column, error.what());
    }
  }
  [[noreturn]] void fail(std::size_t column, const std::string& cause) const;

 private:
  // What the file's numbers have shown about the point or the comma.
  struct MarkUse {
    bool starts_decimals = false;
    bool groups_thousands = false;
    // The first number such as 1,234 that was read as a fraction.
    std::size_t doubt_line = 0;
    std::string doubt;
  };

  // What the times that were written as numbers have shown.
  struct BareTimes {
    Millis first = kNever;
    Millis last = -kNever;
    std::size_t fine_column = 0;
    std::string doubt;  // About the first that is finer than a millisecond, as a part of a day is.
    bool only_compact_dates = true;
    std::string compact_doubt;  // About the first, if it is such as 20240213.
  };

  static bool means_no_value(std::string_view cell);
  std::optional<double> read_short_number(std::string_view digits);
  double read_number(std::size_t column, std::string_view digits);
  void refuse_doubts(std::size_t from_line) const;
  void note_bare_time(std::size_t column, double seconds);
  bool bare_times_are_expected() const;
  void refuse_day_numbers() const;
  DateOrder order_of_any_date() const;

  std::filesystem::path path_;
  TableLayout layout_;
  MarkUse point_;
  MarkUse comma_;
  BareTimes bare_times_;
  Millis expected_first_ = kNever;
  Millis expected_last_ = -kNever;
  DateOrder date_order_ = DateOrder::kUnknown;
  bool has_dates_ = false;
};

}  // namespace berth
