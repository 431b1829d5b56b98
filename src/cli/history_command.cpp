#include "app/live_cluster.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "report/runs.h"
#include "store/action_log.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

ExitStatus history(const Arguments& args, Console& console) {
  HistoryQuery query{.subject = args.text("SUBJECT").value_or("")};
  if (const auto since = args.parsed("--since", parse_since)) query.since = *since;
  query.most = args.whole_number("--last", 1).value_or(query.most);
  const LiveCluster live = open_cluster(config_path(args), Access::kReadOnly);
  const std::vector<RunRecord> runs = past_runs(*live.records, live.name, query);
  const std::vector<LoneAction> others = past_lone_actions(*live.records, live.name, query);
  const std::vector<VisitRecord> visits = past_visits(*live.records, live.name, query);
  console.out << (args.has("--json") ? history_json : history_text)(runs, others, live.name, visits);
  return ExitStatus::kDone;
}

}  // namespace

Command history_command() {
  return {.name = "history",
          .summary = "Show what Berth has done to the configured cluster, and why",
          .footer = "It reads only Berth's own records.",
          .examples = {"berth history --since 7d", "berth history pve2 --json"},
          .positionals = {{.name = "SUBJECT",
                           .help = "Only what concerns this host, or the VM with this id or name"}},
          .options = {config_option(),
                      {.name = "--since",
                       .value = "TIME",
                       .help = "Only what was done since this date, or this long ago",
                       .alias = "--from"},
                      {.name = "--last",
                       .value = "N",
                       .help = "At most this many plans, and as many of each other kind (default: 20)"},
                      json_option()},
          .run = history};
}

}  // namespace berth
