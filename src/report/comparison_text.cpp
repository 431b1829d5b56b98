#include "report/comparison.h"
#include "report/comparison_tables.h"
#include "report/comparison_wording.h"

namespace berth {
namespace {

constexpr std::size_t kNotesPerRun = 4;

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  const TraceSummary& trace = comparison.trace;
  std::string text = paragraph(trace.name, "Trace: ") + paragraph(trace_description(trace));
  text += paragraph(provenance(comparison)) + '\n' + table_text(hosts_table(comparison));

  const std::vector<std::string> warnings = caveats(comparison);
  if (!warnings.empty()) text += '\n';
  for (const std::string& warning : warnings) text += paragraph(warning);

  text += table_section("Long-lived VMs (over " + duration_text(trace.long_lived_ms) + ")",
                        long_lived_table(comparison));
  text += table_section(
      "Lifetime predictions, on each policy's own classes (recall and precision: long-lived VMs)",
      predictions_table(comparison));
  text += table_section("Policy notes", notes_table(comparison, kNotesPerRun));
  // Last, because that is what stays in view when the output scrolls.
  return text + '\n' + paragraph(conclusion(comparison));
}

}  // namespace berth
