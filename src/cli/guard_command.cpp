#include <algorithm>

#include "app/guard.h"
#include "app/live_cluster.h"
#include "base/blocked.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/facts.h"
#include "report/text.h"

namespace berth {
namespace {

// A problem that lasts is told once.
void tell(const GuardReport& report, const std::vector<std::string>& told, bool json, Console& console) {
  const std::string time = iso_second_text(wall_clock());
  for (const std::string& problem : report.problems) {
    if (std::ranges::count(told, problem) == 0) console.warn(problem);
  }
  if (json) {
    console.out << facts_json({{"time", time}, {"done", report.done}, {"problems", report.problems}});
  } else {
    for (const std::string& deed : report.done) console.out << time << ' ' << printable(deed) << '\n';
  }
  console.out.flush();
}

// Every step is recorded first, so it may be killed at any moment.
ExitStatus guard(const Arguments& args, Console& console) {
  const Millis period =
      args.parsed("--every", duration_between(kSecond, 10 * kMinute)).value_or(30 * kSecond);
  const LiveCluster live = open_cluster(config_path(args));
  if (args.has("--once")) {
    const GuardReport report = guard_cluster(live, wall_clock);
    tell(report, {}, args.has("--json"), console);
    return report.problems.empty() ? ExitStatus::kDone : ExitStatus::kBlocked;
  }
  for (std::vector<std::string> told;; sleep_for(period)) {
    GuardReport report;
    try {
      report = guard_cluster(live, wall_clock);
    } catch (const RemoteError& error) {
      report.problems.emplace_back(error.what());
    } catch (const Blocked& error) {
      report.problems.emplace_back(error.what());
    }
    tell(report, told, args.has("--json"), console);
    told = std::move(report.problems);
  }
}

}  // namespace

Command guard_command() {
  return {
      .name = "guard",
      .summary = "Take checkpoints of libvirt VMs, and restart those whose host is off",
      .footer = "It touches only the VMs listed in [libvirt.guard], and runs until it is stopped.",
      .examples = {"berth guard", "berth guard --once --json"},
      .options = {config_option(),
                  {.name = "--once", .help = "Make one round, and exit"},
                  {.name = "--every", .value = "DURATION", .help = "The pause between rounds (default: 30s)"},
                  {.name = "--json", .help = "Print one line of JSON for each round"}},
      .run = guard};
}

}  // namespace berth
