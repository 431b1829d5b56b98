#include <filesystem>

#include "app/snapshot_lookup.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "decide/explain/questions.h"

namespace berth {
namespace {

bool names_a_file(const std::string& word) {
  std::error_code unreadable;
  return word == "-" ||
         (std::filesystem::exists(word, unreadable) && !std::filesystem::is_directory(word, unreadable));
}

ExitStatus explain(const Arguments& args, Console& console) {
  std::string vm = args.required("VM");
  std::optional<std::string> path = args.text("SNAPSHOT");
  // The other commands take the snapshot first, so habit puts it there.
  if (names_a_file(vm) && !args.has("--config")) {
    if (!path) throw InputError("name a VM too, as in: berth explain VM " + vm);
    if (!names_a_file(*path)) std::swap(vm, *path);
  }
  Inquiry inquiry = open_inquiry(path, args, console);
  read_plan_flags(args, inquiry);
  inquiry.list_all = args.has("--all");

  const VmId id = find_vm(inquiry.snapshot, vm);
  const std::size_t top = read_top(args);
  const VmExplanation answer =
      console.during("Planning", [&] { return explain_vm(inquiry.snapshot, id, inquiry.settings, top); });
  print_answer(args.has("--json") ? explanation_json(inquiry, answer) : explanation_text(inquiry, answer),
               inquiry, console);
  return ExitStatus::kDone;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Say why a VM is where it is, where it could go, and what a plan would do with it",
          .examples = {"berth explain db1 cluster.json", "berth explain db1 cluster.json --drain pve2"},
          .positionals = {{.name = "VM", .help = "Its id, or a name that no other VM has", .required = true},
                          snapshot_positional()},
          .options = Options{top_option(), all_option(), json_option(), config_option()} +
                     grouped("The plan, as for 'berth plan'", plan_options()),
          .run = explain};
}

}  // namespace berth
