#include "app/advised_plan.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "report/text.h"

namespace berth {
namespace {

ExitStatus plan(const Arguments& args, Console& console) {
  std::optional<LiveCluster> live = open_cluster_unless(args.text("SNAPSHOT"), args);
  Inquiry inquiry =
      live ? open_live_inquiry(*live, args, console) : open_file_inquiry(args.required("SNAPSHOT"), args);
  read_plan_flags(args, inquiry);
  inquiry.list_all = args.has("--all");

  const ExplainedPlan answer = console.during("Planning", [&] {
    return advised_plan(inquiry.snapshot, inquiry.settings, live ? &live->cluster : nullptr);
  });
  print_answer(args.has("--json") ? plan_json(inquiry, answer) : plan_text(inquiry, answer), inquiry,
               console);
  console.warn_all(answer.warnings);
  if (live && !answer.plan.actions.empty() && !args.has("--json")) {
    console.err
        << '\n'
        << paragraph(
               "Nothing was changed. To carry this out, repeat the command with 'apply' in place of 'plan'.")
        << paragraph(
               "To keep it for review, add '--json > plan.json', and later run 'berth apply plan.json'.");
  }
  return answer.blockers.empty() ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "Plan few, safe moves for a cluster, with the reason for each",
          .footer = "Nothing is changed. The exit status is 1 if something asked for is blocked.",
          .examples = {"berth plan", "berth plan cluster.json", "berth plan cluster.json --drain pve2",
                       "berth plan cluster.json --drain pve2 --copy-mode hybrid --downtime-limit 100ms",
                       "berth plan cluster.json --goal even --tolerance 5 --max-moves 10",
                       "berth plan cluster.json --goal pack --json > plan.json"},
          .positionals = {snapshot_positional()},
          .options = plan_options() + Options{all_option(), json_option(), config_option()},
          .run = plan};
}

}  // namespace berth
