#include "app/export/export_history.h"
#include "app/live_cluster.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "formats/trace/trace_writer.h"
#include "formats/values.h"
#include "report/written_trace.h"

namespace berth {
namespace {

Millis parse_step(const std::string& text) {
  const Millis step = parse_duration(text);
  if (step < kSecond || step > kDay || step % kSecond != 0)
    throw InputError("must be whole seconds, from 1s to 1d");
  return step;
}

ExitStatus run_export(const Arguments& args, Console& console) {
  const std::string& dir = args.required("DIR");
  const ExportRequest request{.from = args.parsed("--from", parse_since),
                              .step_ms = args.parsed("--step", parse_step).value_or(ExportRequest().step_ms),
                              .survivors = args.has("--survivors")};
  if (!args.has("--force")) refuse_to_replace_trace(dir);
  const LiveCluster live = open_cluster(config_path(args));
  std::vector<std::string> warnings;
  const ExportedHistory history = console.during(
      "Reading the history", [&] { return export_history(live.cluster, *live.records, request, warnings); });
  console.warn_all(warnings);
  if (history.trace) write_trace(*history.trace, dir);
  const ExportSummary summary{.dir = dir,
                              .trace = history.trace ? &*history.trace : nullptr,
                              .reason = history.reason,
                              .complete_from = history.complete_from,
                              .cut_short = history.cut_short};
  console.out << (args.has("--json") ? export_json(summary) : export_text(summary));
  return history.trace && !history.cut_short ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Write the configured cluster's known history as a trace",
      .footer = "Each 'berth snapshot' adds to the history, so run it every few minutes from cron.",
      .examples = {"berth export my-trace && berth simulate my-trace",
                   "berth export last-week --from 7d --survivors"},
      .positionals = {{.name = "DIR", .help = "The folder to write the trace to", .required = true}},
      .options =
          {{.name = "--from",
            .value = "TIME",
            .help = "A date, or how long ago (default: where deletions are known from)",
            .alias = "--since"},
           {.name = "--step", .value = "DURATION", .help = "The time between rows of load (default: 5m)"},
           {.name = "--survivors", .help = "Reach further back, without the VMs that were deleted unseen"},
           force_option("a trace that is already in DIR"),
           json_option(),
           config_option()},
      .run = run_export};
}

}  // namespace berth
