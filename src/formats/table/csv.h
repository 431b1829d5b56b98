// The syntax of CSV: from lines to cells, and from a cell back to text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace berth {

// Splits rows into cells, dropping the spaces around each one, any quotes, and an apostrophe such as
// `append_cell` adds.
class CsvSplitter {
 public:
  enum class Status : std::uint8_t {
    kComplete,
    kInsideQuotes,  // The row goes on in the next line.
    kStrayQuote,    // The splitter cannot go on.
  };

  explicit CsvSplitter(char separator);

  Status add_line(std::string_view line);

  // The cells of a complete row. They may point into its line, and are valid until the next.
  const std::vector<std::string_view>& cells() const { return cells_; }
  char separator() const { return separator_; }

 private:
  bool split_unquoted(std::string_view line);
  Status split_quoted(std::string_view line);

  char separator_;
  std::vector<std::string_view> cells_;
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  bool inside_quotes_ = false;
  std::string unquoted_;  // The cells from `parser_`, end to end.
  std::vector<std::size_t> cell_ends_;
};

// Adds a cell to a comma-separated row, in quotes if it would otherwise read back changed. Text that a
// spreadsheet would run as a formula gains a leading apostrophe.
void append_cell(std::string& row, std::string_view cell);

// A whole row of such cells, with its line feed.
std::string spreadsheet_line(const std::vector<std::string>& cells);

}  // namespace berth
