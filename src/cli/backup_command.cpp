#include "cli/commands.h"
#include "cli/common_options.h"
#include "config/state_config.h"
#include "report/facts.h"
#include "report/text.h"
#include "store/backup.h"

namespace berth {
namespace {

ExitStatus backup(const Arguments& args, Console& console) {
  const StatePlace place = load_state_place(config_path(args));
  const std::string& target = args.required("FILE");
  if (target == "-") throw InputError("FILE", "a backup cannot go to standard output; name a file");
  if (!holds_backup_or_nothing(target)) refuse_to_replace(target, args);
  console.during("Copying", [&] { back_up(place, target); });
  console.out << (args.has("--json") ? facts_json({{"source", place.file.string()}, {"file", target}})
                                     : printable("Copied " + place.file.string() + " to " + target) + ".\n");
  return ExitStatus::kDone;
}

}  // namespace

Command backup_command() {
  return {.name = "backup",
          .summary = "Copy Berth's records to a file, even while it runs",
          .footer =
              "To restore them, stop Berth and put the copy in the state file's place. For PostgreSQL, "
              "use pg_dump.",
          .examples = {"berth backup /var/backups/berth.db"},
          .positionals = {{.name = "FILE",
                           .help = "The copy, which replaces an earlier backup",
                           .required = true}},
          .options = {force_option("the file although it is no backup"), json_option(), config_option()},
          .run = backup};
}

}  // namespace berth
