#include <algorithm>

#include "app/doctor.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "config/config.h"
#include "report/checkup.h"

namespace berth {
namespace {

ExitStatus doctor(const Arguments& args, Console& console) {
  const Checkup checkup =
      console.during("Checking", [&args] { return examine(load_config(config_path(args))); });
  console.out << (args.has("--json") ? checkup_json(checkup.findings) : checkup_text(checkup.findings));
  if (checkup.connection_failed) return ExitStatus::kRemoteFailure;
  const bool sound = std::ranges::count(checkup.findings, Diagnosis::Verdict::kBad, &Diagnosis::verdict) == 0;
  return sound ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check the configuration, connections, permissions and readiness to migrate",
          .footer =
              "The cluster is only read. The exit status is 3 if a connection fails, 2 if berth.toml is "
              "not valid, and 1 for any other bad finding. Warnings do not count.",
          .examples = {"berth doctor", "berth doctor --config lab.toml --json"},
          .options = {config_option(), json_option()},
          .run = doctor};
}

}  // namespace berth
