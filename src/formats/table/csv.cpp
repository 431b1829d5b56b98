#include "formats/table/csv.h"

#include <csv.h>

#include <algorithm>

#include "formats/numbers.h"
#include "formats/text.h"

namespace berth {
namespace {

void destroy_parser(csv_parser* parser) {
  const std::unique_ptr<csv_parser> owned(parser);
  csv_free(parser);
}

// Text that already has apostrophes before a formula counts too, so that it reads back with as many.
bool is_formula(std::string_view cell) {
  constexpr std::string_view kFormulaStarts = "=+-@\t\r";
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  return cell.size() > 1 && kFormulaStarts.find(cell.front()) != std::string_view::npos &&
         !written_number(cell);
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && is_formula(cell) ? cell.substr(1) : cell;
}

void append_verbatim(std::string& row, std::string_view cell) {
  const auto is_syntax = [](char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; };
  if (std::ranges::none_of(cell, is_syntax) && trimmed(cell).size() == cell.size()) {
    row += cell;
    return;
  }
  const std::size_t begin = row.size();
  const std::size_t length = csv_write(nullptr, 0, cell.data(), cell.size());
  row.resize(begin + length);
  csv_write(&row[begin], length, cell.data(), cell.size());
}

}  // namespace

CsvSplitter::CsvSplitter(char separator)
    : separator_(separator), parser_(std::make_unique<csv_parser>().release(), destroy_parser) {
  // libcsv grows its buffer by a fixed step, which is 128 bytes unless set.
  constexpr std::size_t kBufferStep = 1U << 16U;
  csv_init(parser_.get(), CSV_STRICT);
  csv_set_delim(parser_.get(), separator);
  csv_set_blk_size(parser_.get(), kBufferStep);
}

CsvSplitter::Status CsvSplitter::add_line(std::string_view line) {
  return !inside_quotes_ && split_unquoted(line) ? Status::kComplete : split_quoted(line);
}

// Most rows have no quoted cell, and need no copying.
bool CsvSplitter::split_unquoted(std::string_view line) {
  cells_.clear();
  for (const char* begin = line.begin();;) {
    const char* const end = std::find(begin, line.end(), separator_);
    std::string_view cell = trimmed({begin, end});
    if (cell.starts_with('"')) return false;
    if (cell.starts_with('\'')) cell = unguarded(cell);
    cells_.emplace_back(cell.data(), cell.size());
    if (end == line.end()) return true;
    begin = end + 1;
  }
}

CsvSplitter::Status CsvSplitter::split_quoted(std::string_view line) {
  const auto end_cell = [](void* bytes, std::size_t size, void* splitter) {
    auto& self = *static_cast<CsvSplitter*>(splitter);
    self.unquoted_ += std::string_view(static_cast<const char*>(bytes), size);
    self.cell_ends_.push_back(self.unquoted_.size());
  };
  const auto end_row = [](int /*ending*/, void* splitter) {
    static_cast<CsvSplitter*>(splitter)->inside_quotes_ = false;
  };
  const auto parse = [&](std::string_view text) {
    return csv_parse(parser_.get(), text.data(), text.size(), end_cell, end_row, this) == text.size();
  };

  if (!inside_quotes_) {
    unquoted_.clear();
    cell_ends_.clear();
  }
  inside_quotes_ = true;
  cells_.clear();
  if (!parse(line) || !parse("\n")) return Status::kStrayQuote;
  if (inside_quotes_) return Status::kInsideQuotes;
  std::size_t begin = 0;
  for (const std::size_t end : cell_ends_) {
    cells_.push_back(unguarded(std::string_view(unquoted_).substr(begin, end - begin)));
    begin = end;
  }
  return Status::kComplete;
}

void append_cell(std::string& row, std::string_view cell) {
  if (is_formula(cell)) {
    append_verbatim(row, '\'' + std::string(cell));
  } else {
    append_verbatim(row, cell);
  }
}

std::string spreadsheet_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != &cells.front()) line += ',';
    append_cell(line, cell);
  }
  return line + '\n';
}

}  // namespace berth
