#include "report/trace_summary.h"

#include "report/comparison/wording.h"
#include "report/figures.h"
#include "report/table.h"

namespace berth {

std::string trace_summary_text(const TraceSummary& trace) {
  Table table{.columns = {{"Lifetime", Align::kLeft}, {"Requests"}, {"Core-hours"}}};
  for (const LifetimeBand& band : trace.lifetimes) {
    table.rows.push_back(
        {{band.label, percent_text(band.request_share), percent_text(band.core_hour_share)}});
  }
  return paragraph(trace.name + (trace.synthetic ? " (synthetic): " : ": ") + trace_description(trace)) +
         '\n' + table_text(table);
}

}  // namespace berth
