// A table as data, so that the terminal and a page show the same one. Cells may hold any text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/terminal.h"
#include "report/text.h"

namespace berth {

enum class Align { kLeft, kRight };

struct Column {
  std::string heading;  // On a terminal, it wraps at spaces to the width of the cells.
  Align align = Align::kRight;
};

// How a row is set off. Without colour all look alike, so the cells must say it too.
enum class RowKind { kPlain, kBest, kFlagged, kReference };

struct Row {
  std::vector<std::string> cells;  // One for each column.
  RowKind kind = RowKind::kPlain;
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
};

// Aligned under a ruled heading. Left-aligned columns wrap to fit `width`; numbers are never broken.
// One that is still too wide for a terminal is shown in parts, each with the columns that name a row.
std::string table_text(const Table& table, std::size_t width = text_width());

// After a blank line and a title. Nothing for a table without rows.
std::string table_section(std::string_view title, const Table& table);

}  // namespace berth
