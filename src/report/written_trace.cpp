#include "report/written_trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/document.h"
#include "report/figures.h"
#include "report/terminal.h"
#include "report/text.h"

namespace berth {
namespace {

std::size_t standing_vms(const Trace& trace) {
  return std::ranges::count_if(trace.vms, [](const TraceVm& vm) { return !vm.start; });
}

std::size_t ended_vms(const Trace& trace) {
  return std::ranges::count_if(trace.vms, [](const TraceVm& vm) { return vm.end.has_value(); });
}

// Whole seconds have no decimals, as in the trace's own files.
Json seconds_json(Millis time) { return time % kSecond == 0 ? Json(time / kSecond) : Json(to_seconds(time)); }

std::string bullets(std::string_view title, const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : heading_text(title);
  for (const std::string& sentence : sentences) text += paragraph(sentence, "- ");
  return text;
}

std::string next_step(const std::string& dir) {
  return fmt::format("\nReplay it with: berth simulate {}\n", printable(dir));
}

}  // namespace

std::string import_text(const ImportSummary& summary, const std::string& dir) {
  std::vector<std::string> skipped;
  for (const auto& [what, count] : summary.skipped) skipped.push_back(what + ": " + whole_text(count));
  return fmt::format("Wrote {} and {}, spanning {}, to {}\n", quantity_text(summary.vms, "VM"),
                     quantity_text(summary.hosts, "host"), duration_text(summary.span_ms), printable(dir)) +
         paragraph(fmt::format("Already running at the start: {}. Still running at the end: {}.",
                               whole_text(summary.already_running), whole_text(summary.still_running))) +
         bullets("Left out", skipped) + bullets("Assumed", summary.assumptions) + next_step(dir);
}

std::string import_json(const ImportSummary& summary, const std::string& dir, std::string_view format) {
  const auto skipped_json = [](const auto& entry) {
    return Json{{"what", entry.first}, {"count", entry.second}};
  };
  return document_text({{"format", format},
                        {"dir", dir},
                        {"vms", summary.vms},
                        {"already_running", summary.already_running},
                        {"still_running", summary.still_running},
                        {"hosts", summary.hosts},
                        {"span_s", to_seconds(summary.span_ms)},
                        {"skipped", array_json(summary.skipped, skipped_json)},
                        {"assumptions", summary.assumptions}});
}

std::string export_text(const ExportSummary& summary) {
  if (summary.trace == nullptr) return "Wrote nothing.\n\n" + paragraph(summary.reason);
  const Trace& trace = *summary.trace;
  const char* further = summary.cut_short ? " That is later than --from asks; --survivors reaches further, "
                                            "without the VMs that were deleted unseen."
                                          : "";
  return fmt::format("Wrote {}{}, {} and {}, spanning {}, to {}\n",
                     trace.survivors_only ? "survivors only: " : "", quantity_text(trace.vms.size(), "VM"),
                     quantity_text(trace.hosts.size(), "host"), quantity_text(trace.rules.size(), "rule"),
                     duration_text(trace.finish - trace.begin), printable(summary.dir)) +
         paragraph(fmt::format("Already running at the start: {}. Ended since: {}.",
                               whole_text(standing_vms(trace)), whole_text(ended_vms(trace)))) +
         '\n' + paragraph(summary.reason + further) + bullets("Unknown or assumed", trace.caveats) +
         next_step(summary.dir);
}

std::string export_json(const ExportSummary& summary) {
  Json json{{"dir", summary.dir},
            {"written", summary.trace != nullptr},
            {"reason", summary.reason},
            {"complete_from_s", seconds_json(summary.complete_from)}};
  if (summary.trace != nullptr) {
    const Trace& trace = *summary.trace;
    const auto& usage = trace.usage;
    json.update({{"begin_s", seconds_json(trace.begin)},
                 {"finish_s", seconds_json(trace.finish)},
                 {"step_s", usage.times.empty() ? Json() : seconds_json(usage.end - usage.times.back())},
                 {"survivors_only", trace.survivors_only},
                 {"hosts", trace.hosts.size()},
                 {"vms", trace.vms.size()},
                 {"already_running", standing_vms(trace)},
                 {"ended", ended_vms(trace)},
                 {"rules", trace.rules.size()},
                 {"caveats", trace.caveats}});
  }
  return document_text(std::move(json));
}

}  // namespace berth
