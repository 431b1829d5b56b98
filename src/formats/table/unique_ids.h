#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/name_index.h"
#include "formats/table/table_reader.h"
#include "formats/text.h"

namespace berth {

// The id column of a table, in which each row must have its own value.
class UniqueIds {
 public:
  // The current row's id. Throws InputError if it is empty or was seen before.
  std::string_view read(const TableReader& table, std::size_t column) {
    const std::string_view id = table.name(column);
    const auto [row, is_new] = rows_.add(id);
    if (!is_new)
      table.fail(column, fmt::format("{} is a duplicate of the id on line {}", in_quotes(id), lines_[row]));
    lines_.push_back(static_cast<std::uint32_t>(table.line()));
    return id;
  }

  const NameIndex& rows() const { return rows_; }

 private:
  NameIndex rows_;
  std::vector<std::uint32_t> lines_;
};

}  // namespace berth
