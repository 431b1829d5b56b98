#include "app/snapshot_lookup.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "cli/vm_options.h"
#include "decide/explain/questions.h"

namespace berth {
namespace {

ExitStatus capacity(const Arguments& args, Console& console) {
  std::optional<Resources> size = read_vm_size(args);
  Inquiry inquiry = open_inquiry(args.text("SNAPSHOT"), args, console);
  inquiry.list_all = args.has("--all");
  const bool assumed = !size;
  if (assumed) size = commonest_size(inquiry.snapshot);
  if (!size) throw InputError("the snapshot has no running VM to take a size from; give --cpus and --memory");

  const VmSpec vm{.name = "the new VM", .size = *size, .needs = read_vm_needs(args)};
  const CapacityReport answer =
      console.during("Counting", [&] { return cluster_capacity(inquiry.snapshot, vm, inquiry.settings); });
  print_answer(
      args.has("--json") ? capacity_json(inquiry, answer, assumed) : capacity_text(inquiry, answer, assumed),
      inquiry, console);
  return ExitStatus::kDone;
}

}  // namespace

Command capacity_command() {
  return {.name = "capacity",
          .summary = "Count how many more VMs fit, and say which host failures are survivable",
          .footer = "Without --cpus and --memory, it counts VMs of the commonest running size.",
          .examples = {"berth capacity cluster.json",
                       "berth capacity cluster.json --cpus 8 --memory 32G --spare-hosts 2"},
          .positionals = {snapshot_positional()},
          .options = vm_options(/*size_required=*/false) +
                     Options{spare_hosts_option(), all_option(), json_option(), config_option()},
          .run = capacity};
}

}  // namespace berth
