#include <cstdint>
#include <fstream>
#include <utility>

#include "cli/commands.h"
#include "cli/common_options.h"
#include "config/state_config.h"
#include "report/facts.h"
#include "report/text.h"
#include "store/backup.h"
#include "store/sqlite_file.h"

namespace berth {
namespace {

// An earlier backup, by SQLite's header, or an empty file such as mktemp makes.
bool is_replaceable(const std::filesystem::path& file) {
  constexpr std::size_t kApplicationIdAt = 68;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return false;
  if (std::filesystem::is_empty(file, absent)) return true;
  std::string header(kApplicationIdAt + sizeof(std::uint32_t), '\0');
  std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
  std::uint32_t id = 0;
  for (const char byte : header.substr(kApplicationIdAt)) id = (id << 8U) | static_cast<unsigned char>(byte);
  return header.starts_with("SQLite format 3") && std::cmp_equal(id, kSqliteApplicationId);
}

ExitStatus backup(const Arguments& args, Console& console) {
  const StatePlace place = load_state_place(config_path(args));
  const std::string& target = args.required("FILE");
  if (target == "-") throw InputError("FILE", "a backup cannot go to standard output; name a file");
  if (!is_replaceable(target)) refuse_to_replace(target, args);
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
