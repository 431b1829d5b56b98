#include "report/comparison/comparison.h"
#include "report/comparison/operations.h"
#include "report/comparison/tables.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"

namespace berth {
namespace {

constexpr std::size_t kNotesPerRun = 4;

std::string packing_sections(const Comparison& comparison) {
  std::string text = has_power(comparison) ? table_section("Hosts in use", hosts_table(comparison)) : "";
  if (has_lifetimes(comparison)) {
    text += table_section("Long-lived VMs (over " + duration_text(comparison.trace.long_lived_ms) + ")",
                          long_lived_table(comparison));
  }
  if (has_predictions(comparison)) {
    text += table_section(
        "Lifetime predictions, on each policy's own classes (recall and precision: long-lived VMs)",
        predictions_table(comparison));
  }
  return text;
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  const TraceSummary& trace = comparison.trace;
  std::string text = paragraph(trace.name, "Trace: ") + paragraph(trace_description(trace));
  text += paragraph(provenance(comparison)) + '\n';
  text += table_text(has_power(comparison) ? energy_table(comparison) : hosts_table(comparison));

  const std::vector<std::string> warnings = caveats(comparison);
  if (!warnings.empty()) text += '\n';
  for (const std::string& warning : warnings) text += paragraph(warning);

  for (const TitledTable& titled : operation_tables(comparison))
    text += table_section(titled.title, titled.table);
  if (has_packing(comparison)) text += packing_sections(comparison);
  text += table_section("Policy notes", notes_table(comparison, kNotesPerRun));
  // Last, because that is what stays in view when the output scrolls.
  return text + '\n' + paragraph(conclusion(comparison));
}

}  // namespace berth
