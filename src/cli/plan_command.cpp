#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "decide/explain/questions.h"

namespace berth {
namespace {

ExitStatus plan(const Arguments& args, Console& console) {
  Inquiry inquiry = open_inquiry(args.text("SNAPSHOT"), args);
  read_plan_flags(args, inquiry);
  inquiry.list_all = args.has("--all");

  const ExplainedPlan answer = plan_cluster(inquiry.snapshot, inquiry.settings);
  print_answer(args.has("--json") ? plan_json(inquiry, answer) : plan_text(inquiry, answer), inquiry,
               console);
  for (const std::string& warning : answer.warnings) console.warn(warning);
  return answer.blockers.empty() ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command plan_command() {
  std::vector<Option> options = plan_options();
  options.insert(options.end(), {all_option(), json_option()});
  return {.name = "plan",
          .summary = "Plan few, safe moves for a cluster, with the reason for each",
          .footer =
              "Nothing is changed. The exit status is 1 if something asked for is blocked.\n\n"
              "Examples:\n"
              "  berth plan cluster.json\n"
              "  berth plan cluster.json --drain pve2\n"
              "  berth plan cluster.json --drain pve2 --copy-mode hybrid --downtime-limit 100ms\n"
              "  berth plan cluster.json --goal even --tolerance 5 --max-moves 10\n"
              "  berth plan cluster.json --goal pack --json > plan.json",
          .positionals = {snapshot_positional()},
          .options = std::move(options),
          .run = plan};
}

}  // namespace berth
