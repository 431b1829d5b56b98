#include <set>

#include "app/snapshot_lookup.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "cli/vm_options.h"
#include "cli/weights_option.h"
#include "decide/explain/questions.h"

namespace berth {
namespace {

NewVm read_new_vm(const Arguments& args, const Snapshot& snapshot) {
  const auto named =
      args.all_parsed("--rule", [&snapshot](const std::string& id) { return find_rule(snapshot, id); });
  const std::set<std::size_t> rules(named.begin(), named.end());
  // The frame has seen to it that a size is given.
  return {.spec = {.name = "the new VM",
                   .size = read_vm_size(args).value_or(Resources{}),
                   .needs = read_vm_needs(args)},
          .tenant = args.text("--tenant").value_or(""),
          .rules = {rules.begin(), rules.end()}};
}

ExitStatus place(const Arguments& args, Console& console) {
  Inquiry inquiry = open_inquiry(args.text("SNAPSHOT"), args, console);
  inquiry.settings.hot_cpu = read_hot_cpu(args, inquiry.settings.hot_cpu);
  read_placement(args, inquiry.settings);
  const NewVm vm = read_new_vm(args, inquiry.snapshot);

  const HostRanking answer = place_vm(inquiry.snapshot, vm, inquiry.settings, read_top(args));
  if (!answer.best.empty()) {
    const SnapshotHost& best = inquiry.snapshot.hosts[answer.best.front().host];
    if (!best.degraded.empty()) inquiry.warnings.push_back(best.spec.name + " is degraded: " + best.degraded);
  }
  print_answer(args.has("--json") ? placement_json(inquiry, answer) : placement_text(inquiry, answer),
               inquiry, console);
  return answer.best.empty() ? ExitStatus::kBlocked : ExitStatus::kDone;
}

}  // namespace

Command place_command() {
  std::vector<Option> options = vm_options(/*size_required=*/true);
  options.insert(options.end(),
                 {{.name = "--tenant",
                   .value = "NAME",
                   .help = "Its owner, whose VMs are spread over hosts where there is a choice",
                   .group = kVmGroup},
                  {.name = "--rule",
                   .value = "ID",
                   .help = "A rule of the snapshot that it joins",
                   .repeatable = true,
                   .group = kVmGroup},
                  top_option(),
                  spare_hosts_option(),
                  hot_cpu_option(),
                  placement_option(),
                  weights_option(),
                  json_option(),
                  config_option()});
  return {
      .name = "place",
      .summary = "Name the best host for a new VM, and the runners-up",
      .footer = "Nothing is changed. The exit status is 1 if no host fits.",
      .examples = {"berth place cluster.json --cpus 4 --memory 16G",
                   "berth place cluster.json --cpus 8 --memory 64G --requires storage:ceph --device gpu=2",
                   "berth place cluster.json --cpus 2 --memory 4G --tenant shop --json | jq -r .host"},
      .positionals = {snapshot_positional()},
      .options = std::move(options),
      .run = place};
}

}  // namespace berth
