#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "config/state_config.h"
#include "report/text.h"
#include "store/backup.h"

namespace berth {
namespace {

ExitStatus backup(const Arguments& args, Console& console) {
  const StatePlace place = load_state_place(config_path(args));
  const std::string target = args.required("FILE");
  back_up(place, target);
  console.out << "Copied " << printable(place.file.string()) << " to " << printable(target) << ".\n";
  return ExitStatus::kDone;
}

}  // namespace

Command backup_command() {
  return {
      .name = "backup",
      .summary = "Copy Berth's records to a file, even while it runs",
      .footer =
          "To restore them, stop Berth and put the copy in the state file's place. For PostgreSQL, use "
          "pg_dump.\n\nExample:\n  berth backup /var/backups/berth.db",
      .positionals = {{.name = "FILE", .help = "The copy, which replaces any older one", .required = true}},
      .options = {config_option()},
      .run = backup};
}

}  // namespace berth
