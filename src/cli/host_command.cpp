#include <fmt/core.h>

#include "app/live_cluster.h"
#include "app/open_host.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "report/facts.h"
#include "report/text.h"

namespace berth {
namespace {

ExitStatus answer(const Arguments& args, Console& console, bool changed, const std::string& text) {
  console.out << (args.has("--json")
                      ? facts_json({{"host", args.required("HOST")}, {"changed", changed}, {"summary", text}})
                      : paragraph(text));
  return ExitStatus::kDone;
}

ExitStatus open(const Arguments& args, Console& console) {
  LiveCluster live = open_cluster(config_path(args));
  const std::string& host = args.required("HOST");
  const bool changed = open_host(live, host);
  return answer(args, console, changed, host + (changed ? " is open again." : " was not closed."));
}

ExitStatus close(const Arguments& args, Console& console) {
  LiveCluster live = open_cluster(config_path(args));
  const std::string& host = args.required("HOST");
  const std::optional<std::string> detail = close_host(live, host);
  if (!detail) return answer(args, console, false, host + " was not open.");
  return answer(args, console, true,
                fmt::format("{} is closed{}{}.", host, detail->empty() ? "" : " ", *detail));
}

Command subcommand(const std::string& name, std::string summary,
                   ExitStatus (*run)(const Arguments&, Console&)) {
  return {.name = name,
          .summary = std::move(summary),
          .examples = {"berth host " + name + " pve2"},
          .positionals = {{.name = "HOST", .help = "A host's id", .required = true}},
          .options = {config_option(), json_option()},
          .run = run};
}

}  // namespace

Command host_command() {
  return {
      .name = "host",
      .summary = "Close a host to new VMs, or open it again after a drain",
      .subcommands = {subcommand("open", "Let VMs onto a host that Berth closed", open),
                      subcommand("close", "Keep new VMs off a host, and leave those that it has", close)}};
}

}  // namespace berth
