// The parts from which the answers' text is assembled.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "report/answers/answers.h"
#include "report/table.h"

namespace berth {

// How many entries of one list the text shows.
inline std::size_t list_limit(const Inquiry& inquiry, std::size_t usual = 30) {
  return inquiry.list_all ? std::numeric_limits<std::size_t>::max() : usual;
}

// The line that ends a list of `count` entries of which `limit` are shown. Nothing if that is all.
std::string omission_text(std::size_t count, std::size_t limit);

// After a blank line and a title, the lines that `entry` gives for each index. Nothing for no entries.
std::string list_section(std::string_view title, std::size_t count, std::size_t limit,
                         const std::function<std::string(std::size_t)>& entry);
std::string bullet_section(std::string_view title, const std::vector<std::string>& items, std::size_t limit);

// As `table_section`, with at most `limit` rows.
std::string capped_table_section(std::string_view title, Table table, std::size_t limit);

// After a blank line. Nothing when no room for failures was asked for.
std::string failover_section(std::string_view lead, const FailoverSummary& failover);

// The columns for HostFigures, apart from the state, and a host's cells in them.
void add_figure_columns(Table& table);
std::vector<std::string> figure_cells(const HostFigures& figures);

}  // namespace berth
