#include "formats/table/row_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr std::size_t kMostTitleCells = 2;  // As in "Exported,2024-02-13".

bool is_blank(std::string_view cell) { return trimmed(cell).empty(); }

bool is_totals_label(std::string_view cell) {
  // In lower case, each could well be an id.
  static constexpr auto kLabels =
      std::to_array<std::string_view>({"Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Sum", "SUM",
                                       "Summe", "Gesamtergebnis", "Totaal", "Totale"});
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::find(kLabels, cell) != kLabels.end();
}

// One line, split at one separator, as a candidate for the header.
struct HeaderMatch {
  std::size_t line = 0;
  char separator = ',';
  std::vector<std::string> keys;
  std::vector<std::string> missing;

  bool is_better_than(const HeaderMatch& other) const {
    return std::pair(other.missing.size(), keys.size()) > std::pair(missing.size(), other.keys.size());
  }
};

HeaderMatch match_header(const LineReader& lines, char separator, std::vector<std::string> required) {
  CsvSplitter splitter(separator);
  // A heading may wrap onto the next line; close its quote to judge this line alone.
  if (splitter.add_line(lines.line()) == CsvSplitter::Status::kInsideQuotes) splitter.add_line("\"");
  if (splitter.cells().size() > limits::kColumns) {
    throw InputError(lines.place(lines.number()),
                     fmt::format("has more than the limit of {} columns", limits::kColumns));
  }
  HeaderMatch match{.line = lines.number(), .separator = separator, .missing = std::move(required)};
  for (const std::string_view cell : splitter.cells()) match.keys.push_back(column_key(cell));
  std::erase_if(match.missing, [&](const std::string& name) {
    return std::ranges::count(match.keys, column_key(name)) > 0;
  });
  return match;
}

std::string similar_column_hint(const HeaderMatch& match) {
  const std::string wanted = column_key(match.missing.front());
  const auto similar = std::ranges::find_if(match.keys, [&](const std::string& key) {
    // As timestamp and datetime are to time.
    const bool is_longer_form = wanted == "time" && (key == "date" || key.find(wanted) != std::string::npos);
    return is_near_miss(key, wanted) || (key.size() > 2 && wanted.starts_with(key)) || is_longer_form;
  });
  return similar == match.keys.end() ? ""
                                     : fmt::format("; is {} meant to be {}?", in_quotes(*similar), wanted);
}

std::string missing_columns_cause(const HeaderMatch& match) {
  return fmt::format("the header lacks the column{} {}{}", match.missing.size() == 1 ? "" : "s",
                     fmt::join(match.missing, ", "), similar_column_hint(match));
}

}  // namespace

RowReader::RowReader(const std::filesystem::path& path, const TableLayout& layout) : lines_(path) {
  if (layout.has_header) {
    find_header(layout.columns);
  } else {
    headings_ = layout.columns;
    find_first_row(headings_.size());
  }
  for (const std::string& heading : headings_) keys_.push_back(column_key(heading));
}

// Excel's "sep=;" line needs no rule of its own: it is a title, and the header shows the separator.
void RowReader::find_header(const std::vector<std::string>& required) {
  HeaderMatch best{.missing = required};
  while (!best.missing.empty() && lines_.number() <= limits::kTitleLines && lines_.next()) {
    for (const char separator : kSeparators) {
      HeaderMatch match = match_header(lines_, separator, required);
      if (match.is_better_than(best)) best = std::move(match);
    }
  }
  if (best.missing.size() == required.size()) {
    std::string cause = lines_.number() == 0 ? "the file is empty" : "the file has no known header";
    if (lines_.number() > limits::kTitleLines)
      cause += fmt::format(" within the limit of {} lines of titles", limits::kTitleLines);
    throw InputError(lines_.place(1), fmt::format("{}; it needs a header that names {}{}", cause,
                                                  fmt::join(required, ", "), similar_column_hint(best)));
  }
  if (!best.missing.empty()) throw InputError(lines_.place(best.line), missing_columns_cause(best));

  splitter_ = CsvSplitter(best.separator);
  split_row();
  header_line_ = row_line_;
  for (const std::string_view cell : splitter_.cells()) headings_.emplace_back(trimmed(cell));
}

// With no header to mark where the data starts, a title is known by its few cells.
void RowReader::find_first_row(std::size_t width) {
  while (lines_.number() <= limits::kTitleLines && lines_.next()) {
    bool is_title = true;
    for (const char separator : kSeparators) {
      splitter_ = CsvSplitter(separator);
      splitter_.add_line(lines_.line());
      const std::vector<std::string_view>& cells = splitter_.cells();
      const std::size_t filled = cells.size() - std::ranges::count_if(cells, is_blank);
      is_title = is_title && filled <= kMostTitleCells && width > kMostTitleCells;
      if (cells.size() != width || filled < std::min(width, kMostTitleCells + 1)) continue;
      // The user may have added the header that the publisher left out.
      line_is_waiting_ = column_key(cells.front()) != column_key(headings_.front());
      splitter_ = CsvSplitter(separator);
      return;
    }
    splitter_ = CsvSplitter(',');
    line_is_waiting_ = !is_title && !is_blank(lines_.line());
    if (line_is_waiting_) return;
  }
}

void RowReader::split_row() {
  row_line_ = lines_.number();
  std::size_t row_bytes = lines_.line().size();
  CsvSplitter::Status status = splitter_.add_line(lines_.line());
  while (status == CsvSplitter::Status::kInsideQuotes) {
    if (row_bytes > limits::kRowBytes) {
      throw InputError(place(), fmt::format("a quote opens here and is not closed within the limit of {} MiB",
                                            limits::kRowBytes >> 20U));
    }
    if (!lines_.next()) throw InputError(place(), "a quote opens here and is never closed");
    row_bytes += lines_.line().size() + 1;
    status = splitter_.add_line(lines_.line());
  }
  if (status == CsvSplitter::Status::kStrayQuote)
    throw InputError(place(),
                     "a quote is out of place; put the whole cell in quotes, and double any within it");
}

bool RowReader::next() {
  while (std::exchange(line_is_waiting_, false) || lines_.next()) {
    split_row();
    const std::vector<std::string_view>& cells = splitter_.cells();
    if (std::ranges::all_of(cells, is_blank) || repeats_header()) continue;
    if (cells.size() > headings_.size() &&
        !std::all_of(cells.begin() + std::ssize(headings_), cells.end(), is_blank)) {
      throw InputError(place(),
                       fmt::format("has {} cells for {}; put any cell that holds {} in quotes", cells.size(),
                                   count_text(headings_.size(), "column"),
                                   separator() == '\t' ? "a tab" : in_quotes(std::string{separator()})));
    }
    totals_line_ = is_totals_label(cells.front()) ? row_line_ : 0;
    return true;
  }
  // It would pass for one very large host or VM.
  if (totals_line_ != 0) throw InputError(lines_.place(totals_line_), "the last row holds totals; remove it");
  return false;
}

// As where several exports were joined.
bool RowReader::repeats_header() const { return std::ranges::equal(splitter_.cells(), headings_); }

std::optional<std::size_t> RowReader::find(std::string_view name) const {
  const std::string key = column_key(name);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return std::nullopt;
  if (std::find(found + 1, keys_.end(), key) != keys_.end())
    throw InputError(lines_.place(header_line_), fmt::format("two columns are named {}", name));
  return found - keys_.begin();
}

std::size_t RowReader::column(std::string_view name) const {
  const std::optional<std::size_t> found = find(name);
  if (!found) fail_invariant("the layout names the column", std::source_location::current());
  return *found;
}

std::string RowReader::place(std::size_t column) const { return place() + ": " + headings_[column]; }

}  // namespace berth
