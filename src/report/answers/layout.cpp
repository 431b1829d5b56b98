#include "report/answers/layout.h"

#include <fmt/core.h>

#include "report/answers/wording.h"
#include "report/figures.h"

namespace berth {

std::string omission_text(std::size_t count, std::size_t limit) {
  return count <= limit ? "" : fmt::format("  and {} more; see --json or --all\n", whole_text(count - limit));
}

std::string list_section(std::string_view title, std::size_t count, std::size_t limit,
                         const std::function<std::string(std::size_t)>& entry) {
  if (count == 0) return "";
  std::string text = heading_text(title);
  for (std::size_t index = 0; index < std::min(count, limit); ++index) text += entry(index);
  return text + omission_text(count, limit);
}

std::string bullet_section(std::string_view title, const std::vector<std::string>& items, std::size_t limit) {
  return list_section(title, items.size(), limit,
                      [&items](std::size_t index) { return paragraph(items[index], "  - "); });
}

std::string capped_table_section(std::string_view title, Table table, std::size_t limit) {
  const std::size_t count = table.rows.size();
  table.rows.resize(std::min(count, limit));
  return table_section(title, table) + omission_text(count, limit);
}

std::string failover_section(std::string_view lead, const FailoverSummary& failover) {
  return failover.wanted == 0 ? "" : '\n' + paragraph(failover_text(failover), lead);
}

void add_figure_columns(Table& table) {
  table.columns.insert(table.columns.end(),
                       {{"VMs"}, {"CPUs allocated"}, {"Memory allocated"}, {"CPU used"}, {"Memory used"}});
}

std::vector<std::string> figure_cells(const HostFigures& figures) {
  return {whole_text(figures.vms), percent_text(figures.cpus_allocated, 0),
          percent_text(figures.memory_allocated, 0), percent_text(figures.cpu_used, 0),
          percent_text(figures.memory_used, 0)};
}

}  // namespace berth
