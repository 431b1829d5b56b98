#include <fmt/core.h>

#include "cli/commands.h"
#include "formats/trace_writer.h"
#include "report/trace_summary.h"
#include "simulate/generate/generated_fleet.h"
#include "simulate/metrics/trace_summary.h"

namespace berth {
namespace {

constexpr std::int64_t kMaxHosts = 100'000;
constexpr std::int64_t kMaxDays = 3650;
// About 25 million VMs.
constexpr std::int64_t kMaxHostDays = 4'000'000;

FleetSettings fleet_settings(const Arguments& args) {
  FleetSettings settings;
  const std::int64_t hosts = args.whole_number("--hosts", 1, kMaxHosts).value_or(settings.hosts);
  const std::int64_t days = args.whole_number("--days", 1, kMaxDays).value_or(settings.length_ms / kDay);
  if (hosts * days > kMaxHostDays) {
    throw InputError("--hosts", fmt::format("hosts times days may be at most {}", kMaxHostDays));
  }
  settings.hosts = hosts;
  settings.length_ms = days * kDay;
  settings.load = args.parsed("--load", parse_fraction).value_or(settings.load);
  if (settings.load < 0.01) throw InputError("--load", "must be at least 1%");
  settings.unmovable_share = args.parsed("--unmovable", parse_fraction).value_or(settings.unmovable_share);
  settings.drift = !args.has("--no-drift");
  settings.standing = !args.has("--start-empty");
  settings.seed = args.whole_number("--seed").value_or(settings.seed);
  return settings;
}

ExitStatus generate(const Arguments& args, Console& console) {
  const std::string& dir = args.required("DIR");
  const FleetSettings settings = fleet_settings(args);
  if (!args.has("--force")) refuse_to_replace_trace(dir);
  const Trace trace = generate_fleet(settings);
  if (trace.begin == trace.finish) {
    throw InputError("--hosts", "so small a fleet gets no requests; raise --hosts, --days or --load");
  }
  write_trace(trace, dir);

  TraceSummary summary = summarise(Schedule(trace), {});
  summary.name = dir;
  console.out << (args.has("--json") ? trace_summary_json(summary) : trace_summary_text(summary));
  return ExitStatus::kDone;
}

}  // namespace

Command generate_command() {
  return {
      .name = "generate",
      .summary = "Write a synthetic trace with DVLA's published workload shares",
      .footer =
          "Example:\n"
          "  berth generate fleet --hosts 500 --seed 7\n"
          "  berth simulate fleet",
      .positionals = {{.name = "DIR", .help = "The folder to write", .required = true}},
      .options =
          {{.name = "--hosts", .value = "N", .help = "Hosts, each of 96 cpus and 384 GiB (default: 200)"},
           {.name = "--days", .value = "N", .help = "The trace's length (default: 60)"},
           {.name = "--load", .value = "SHARE", .help = "The mean share of cpus allocated (default: 70%)"},
           {.name = "--unmovable", .value = "SHARE", .help = "VMs that cannot migrate (default: 40%)"},
           {.name = "--no-drift", .help = "Keep the workload the same throughout"},
           {.name = "--start-empty", .help = "Leave out the VMs that are already running"},
           {.name = "--seed", .value = "N", .help = "The same seed gives the same trace (default: 1)"},
           {.name = "--force", .help = "Replace a trace that is already in DIR"},
           {.name = "--json", .help = "Print one JSON document instead of a table"}},
      .run = generate};
}

}  // namespace berth
