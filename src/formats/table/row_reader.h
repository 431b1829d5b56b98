// The rows of a table file as text: finds the header and the separator, and skips what is not data.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files/line_reader.h"
#include "formats/table/csv.h"

namespace berth {

struct TableLayout {
  // The header is the first line that names all of these, in any order.
  std::vector<std::string> columns;
  // Without a header, `columns` are all of the file's columns, in order.
  bool has_header = true;
};

// Streams the file. Every failure is an InputError that names the file and line.
class RowReader {
 public:
  RowReader(const std::filesystem::path& path, const TableLayout& layout);

  // Moves to the next row that is not blank, and returns false after the last.
  bool next();

  // As written, without surrounding spaces. A column may have an empty heading.
  const std::vector<std::string>& headings() const { return headings_; }
  // The column whose heading has the same words as `name`, in any case.
  std::optional<std::size_t> find(std::string_view name) const;
  // A column that the layout names.
  std::size_t column(std::string_view name) const;

  // Empty where the row stops short. Valid until the next row.
  std::string_view text(std::size_t column) const {
    return column < splitter_.cells().size() ? splitter_.cells()[column] : std::string_view();
  }

  // Where the row starts, or the header before the first row.
  std::size_t line() const { return row_line_; }
  const std::string& file() const { return lines_.file(); }
  std::string place() const { return lines_.place(row_line_); }
  // "file:line: column".
  std::string place(std::size_t column) const;
  // Whether the row begins with a word such as Total.
  bool is_totals() const { return totals_line_ != 0; }
  char separator() const { return splitter_.separator(); }

 private:
  void find_header(const std::vector<std::string>& required);
  void find_first_row(std::size_t width);
  void split_row();
  bool repeats_header() const;

  LineReader lines_;
  CsvSplitter splitter_{','};
  std::vector<std::string> headings_;
  std::vector<std::string> keys_;
  std::size_t header_line_ = 0;
  std::size_t row_line_ = 0;
  std::size_t totals_line_ = 0;  // The latest row's line, if it is labelled as totals.
  bool line_is_waiting_ = false;
};

}  // namespace berth
