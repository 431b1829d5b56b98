#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "config/location.h"
#include "config/state_config.h"
#include "config/toml_document.h"
#include "report/text.h"
#include "store/backup.h"

namespace berth {
namespace {

// It reads no more of the file than this, so that it serves one with only services too.
StatePlace configured_place(const Arguments& args) {
  const std::optional<std::filesystem::path> path = find_config(config_path(args));
  if (!path)
    throw InputError(
        "there is no berth.toml here, in ~/.config/berth or in /etc/berth; name one with --config");
  const JsonDocument document = read_toml(*path);
  return read_state_place(JsonValue(document), {std::filesystem::absolute(*path).parent_path()});
}

ExitStatus backup(const Arguments& args, Console& console) {
  const StatePlace place = configured_place(args);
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
