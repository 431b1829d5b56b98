#include <fmt/format.h>

#include <algorithm>

#include "app/export/export_history.h"
#include "app/live_cluster.h"
#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "formats/json/document.h"
#include "formats/trace_writer.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/figures.h"
#include "report/text.h"

namespace berth {
namespace {

// A time, or a duration with its unit before now.
Millis parse_start(const std::string& text) {
  const bool is_duration = text.find_first_of("-/:, ") == std::string::npos &&
                           text.find_last_of("smhdwy") + 1 == text.size() && !text.empty();
  return is_duration ? wall_clock() - parse_duration(text) : parse_time(text);
}

Millis parse_step(const std::string& text) {
  const Millis step = parse_duration(text);
  if (step < kSecond || step > kDay || step % kSecond != 0)
    throw InputError("must be whole seconds, from 1s to 1d");
  return step;
}

std::size_t standing_vms(const Trace& trace) {
  return std::ranges::count_if(trace.vms, [](const TraceVm& vm) { return !vm.start; });
}

std::size_t ended_vms(const Trace& trace) {
  return std::ranges::count_if(trace.vms, [](const TraceVm& vm) { return vm.end.has_value(); });
}

std::optional<Millis> step_of(const Trace& trace) {
  return trace.usage.times.empty() ? std::nullopt : std::optional(trace.usage.end - trace.usage.times.back());
}

std::string summary_json(const ExportedHistory& history, const std::string& dir) {
  std::vector<std::string> members;
  const auto add = [&members](std::string_view key, const auto& value) {
    members.push_back(fmt::format(R"("{}": {})", key, value));
  };
  add("version", 1);
  add("dir", json_quoted(dir));
  add("written", history.trace.has_value());
  add("reason", json_quoted(history.reason));
  add("complete_from_s", seconds_text(history.complete_from));
  if (const auto& trace = history.trace) {
    add("begin_s", seconds_text(trace->begin));
    add("finish_s", seconds_text(trace->finish));
    const std::optional<Millis> step = step_of(*trace);
    add("step_s", step ? seconds_text(*step) : "null");
    add("survivors_only", trace->survivors_only);
    add("hosts", trace->hosts.size());
    add("vms", trace->vms.size());
    add("already_running", standing_vms(*trace));
    add("ended", ended_vms(*trace));
    add("rules", trace->rules.size());
    std::vector<std::string> caveats(trace->caveats.size());
    std::ranges::transform(trace->caveats, caveats.begin(), json_quoted);
    add("caveats", fmt::format("[{}]", fmt::join(caveats, ", ")));
  }
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

std::string summary_text(const ExportedHistory& history, const std::string& dir) {
  if (!history.trace) return "Wrote nothing.\n\n" + paragraph(history.reason);
  const Trace& trace = *history.trace;
  std::string text = fmt::format(
      "Wrote {}{}, {} and {}, spanning {}, to {}\nAlready running at the start: {}. Ended since: {}.\n\n",
      trace.survivors_only ? "survivors only: " : "", quantity_text(trace.vms.size(), "VM"),
      quantity_text(trace.hosts.size(), "host"), quantity_text(trace.rules.size(), "rule"),
      duration_text(trace.finish - trace.begin), printable(dir), whole_text(standing_vms(trace)),
      whole_text(ended_vms(trace)));
  text +=
      paragraph(history.reason + (history.cut_short ? " That is later than --from asks; --survivors reaches "
                                                      "further, without the VMs that were deleted unseen."
                                                    : ""));
  if (!trace.caveats.empty()) text += "\nUnknown or assumed\n";
  for (const std::string& sentence : trace.caveats) text += paragraph(sentence, "- ");
  return text + fmt::format("\nReplay it with: berth simulate {}\n", printable(dir));
}

ExitStatus run_export(const Arguments& args, Console& console) {
  const std::string& dir = args.required("DIR");
  const ExportRequest request{.from = args.parsed("--from", parse_start),
                              .step_ms = args.parsed("--step", parse_step).value_or(ExportRequest().step_ms),
                              .survivors = args.has("--survivors")};
  if (!args.has("--force")) refuse_to_replace_trace(dir);
  const LiveCluster live = open_cluster(config_path(args));
  std::vector<std::string> warnings;
  const ExportedHistory history = export_history(live.cluster, *live.records, request, warnings);
  for (const std::string& warning : warnings) console.warn(warning);
  if (history.trace) write_trace(*history.trace, dir);
  console.out << (args.has("--json") ? summary_json(history, dir) : summary_text(history, dir));
  return history.trace && !history.cut_short ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Write the configured cluster's known history as a trace",
      .footer =
          "Each 'berth snapshot' adds to the history, so run it every few minutes from cron.\n\n"
          "Examples:\n"
          "  berth export my-trace && berth simulate my-trace\n"
          "  berth export last-week --from 7d --survivors",
      .positionals = {{.name = "DIR", .help = "The folder to write the trace to", .required = true}},
      .options =
          {{.name = "--from",
            .value = "TIME",
            .help = "A date, or how long ago (default: where deletions are known from)"},
           {.name = "--step", .value = "DURATION", .help = "The time between rows of load (default: 5m)"},
           {.name = "--survivors", .help = "Reach further back, without the VMs that were deleted unseen"},
           {.name = "--force", .help = "Replace a trace that is already in DIR"},
           {.name = "--json", .help = "Print the summary as JSON"},
           config_option()},
      .run = run_export};
}

}  // namespace berth
