#include "formats/trace/trace_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/phrases.h"
#include "formats/near_names.h"
#include "formats/tag_list.h"
#include "formats/text.h"

namespace berth {

std::vector<std::string> read_tag_list(const TableReader& table, std::size_t column) {
  return table.in_place(column, [&] { return parse_tag_list(table.text(column)); });
}

std::size_t read_word(const TableReader& table, std::size_t column, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, lower_case(table.name(column)));
  if (found == words.end()) {
    table.fail(column, fmt::format("{} is not allowed here; write one of: {}", in_quotes(table.text(column)),
                                   list_text(std::vector<std::string>(words.begin(), words.end()), "or")));
  }
  return found - words.begin();
}

HostId read_host_id(const TableReader& table, std::size_t column, const NameIndex& hosts) {
  if (const auto row = hosts.find(table.text(column))) return HostId(*row);
  if (table.has_value(column))
    table.fail(column, in_quotes(table.text(column)) + " is an unknown host; hosts.csv does not list it" +
                           id_hint(table.text(column), hosts));
  return {};
}

HostId read_required_host(const TableReader& table, std::size_t column, const NameIndex& hosts) {
  const HostId host = read_host_id(table, column, hosts);
  if (!host) table.fail(column, "is empty");
  return host;
}

void warn_of_unknown_columns(const TableReader& table, std::span<const std::string_view> known,
                             std::vector<std::string>& warnings) {
  for (const std::string& heading : table.headings()) {
    if (heading.empty() || std::ranges::count(known, column_key(heading)) > 0) continue;
    warnings.push_back(fmt::format("{}: the unknown column {} is ignored{}", table.place(),
                                   in_quotes(heading), spelling_hint(table, heading, known)));
  }
}

std::string spelling_hint(const TableReader& table, std::string_view heading,
                          std::span<const std::string_view> known) {
  const std::string key = column_key(heading);
  for (const std::string_view name : known) {
    if (is_near_miss(key, name) && !table.find(name)) return fmt::format("; did you mean {}?", name);
  }
  return "";
}

}  // namespace berth
