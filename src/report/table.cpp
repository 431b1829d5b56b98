#include "report/table.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace berth {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowestWrap = 18;
constexpr std::size_t kHeadingLines = 2;

using Widths = std::vector<std::size_t>;

// The least width at which a heading keeps its words whole and takes few lines.
std::size_t heading_width(const std::string& heading) {
  std::size_t width = 1;
  for (std::size_t start = 0; start < heading.size();) {
    const std::size_t end = std::min(heading.find(' ', start), heading.size());
    width = std::max(width, display_width(printable(heading.substr(start, end - start))));
    start = end + 1;
  }
  while (wrap(heading, width).size() > kHeadingLines) ++width;
  return width;
}

Widths natural_widths(const Table& table) {
  Widths widths;
  widths.reserve(table.columns.size());
  for (const Column& column : table.columns) widths.push_back(heading_width(column.heading));
  for (const Row& row : table.rows) {
    ensure(row.cells.size() == widths.size(), "a row has a cell for each column");
    for (std::size_t index = 0; index < widths.size(); ++index) {
      widths[index] = std::max(widths[index], display_width(printable(row.cells[index])));
    }
  }
  return widths;
}

std::size_t total_width(const Widths& widths) {
  return std::accumulate(widths.begin(), widths.end(), kGap * (widths.size() - 1));
}

Widths fitted_widths(const Table& table, std::size_t limit) {
  Widths widths = natural_widths(table);
  for (std::size_t total = total_width(widths); total > limit; --total) {
    std::size_t* widest = nullptr;
    for (std::size_t index = 0; index < widths.size(); ++index) {
      const bool can_shrink = table.columns[index].align == Align::kLeft && widths[index] > kNarrowestWrap;
      if (can_shrink && (widest == nullptr || widths[index] > *widest)) widest = &widths[index];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

enum class Anchor { kTop, kBottom };

std::string row_text(const Table& table, const Widths& widths, const std::vector<std::string>& cells,
                     Anchor anchor) {
  std::vector<std::vector<std::string>> wrapped(cells.size());
  std::size_t height = 0;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    wrapped[index] = wrap(cells[index], widths[index]);
    height = std::max(height, wrapped[index].size());
  }
  for (std::vector<std::string>& lines : wrapped) {
    lines.insert(anchor == Anchor::kTop ? lines.end() : lines.begin(), height - lines.size(), "");
  }

  std::string text;
  for (std::size_t level = 0; level < height; ++level) {
    std::string line;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string& part = wrapped[index][level];
      const std::string padding(widths[index] - display_width(part), ' ');
      line += table.columns[index].align == Align::kLeft ? part + padding : padding + part;
      line.append(kGap, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string styled_row(RowKind kind, const std::string& text) {
  switch (kind) {
    case RowKind::kBest:
      return styled(Style::kGood, text);
    case RowKind::kFlagged:
      return styled(Style::kWarning, text);
    case RowKind::kReference:
      return styled(Style::kFaint, text);
    case RowKind::kPlain:
      break;
  }
  return text;
}

std::string whole_table(const Table& table, const Widths& widths) {
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (std::size_t index = 0; index < widths.size(); ++index) {
    headings.push_back(table.columns[index].heading);
    rules.emplace_back(widths[index], '-');
  }
  std::string text = row_text(table, widths, headings, Anchor::kBottom);
  text += styled(Style::kFaint, row_text(table, widths, rules, Anchor::kTop));
  for (const Row& row : table.rows)
    text += styled_row(row.kind, row_text(table, widths, row.cells, Anchor::kTop));
  return text;
}

// The first `keys` items, then those from `begin` to before `end`.
template <typename Item>
std::vector<Item> part_of(std::vector<Item> items, std::size_t keys, std::size_t begin, std::size_t end) {
  items.erase(items.begin() + end, items.end());
  items.erase(items.begin() + keys, items.begin() + begin);
  return items;
}

// A row is named by its first column of text, with any rank or number before that.
std::size_t naming_columns(const Table& table) {
  const auto text = std::ranges::find(table.columns, Align::kLeft, &Column::align);
  return text == table.columns.end() ? 1 : text - table.columns.begin() + 1;
}

std::string table_in_parts(const Table& table, const Widths& narrowest, std::size_t limit) {
  const std::size_t keys = naming_columns(table);
  std::string text;
  for (std::size_t begin = keys; begin < narrowest.size();) {
    std::size_t end = begin + 1;
    while (end < narrowest.size() && total_width(part_of(narrowest, keys, begin, end + 1)) <= limit) ++end;
    Table part{.columns = part_of(table.columns, keys, begin, end)};
    for (const Row& row : table.rows) part.rows.push_back({part_of(row.cells, keys, begin, end), row.kind});
    text += (text.empty() ? "" : "\n") + whole_table(part, fitted_widths(part, limit));
    begin = end;
  }
  return text;
}

}  // namespace

std::string table_text(const Table& table, std::size_t width) {
  ensure(!table.columns.empty(), "a table has a column");
  const Widths widths = fitted_widths(table, width);
  const bool overflows = terminal().columns > 0 && total_width(widths) > terminal().columns;
  return overflows && naming_columns(table) < widths.size() ? table_in_parts(table, widths, width)
                                                            : whole_table(table, widths);
}

std::string table_section(std::string_view title, const Table& table) {
  return table.rows.empty() ? "" : heading_text(title) + table_text(table);
}

}  // namespace berth
