#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "formats/import/import.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/trace_writer.h"
#include "formats/values.h"
#include "report/figures.h"
#include "report/text.h"

namespace berth {
namespace {

const ImportFormat& chosen_format(const Arguments& args) {
  std::vector<std::string> names;
  for (const ImportFormat& format : import_formats()) names.emplace_back(format.name);
  return *std::ranges::find(import_formats(), args.choice("FORMAT", names).value_or(""), &ImportFormat::name);
}

MilliCpus parse_host_cpus(const std::string& text) {
  const double cpus = parse_number(text);
  if (cpus < to_cpus(1) || cpus > limits::kCpus)
    throw InputError(fmt::format("{} is not from {} to {} cpus", text, to_cpus(1), limits::kCpus));
  return from_cpus(cpus);
}

Mebibytes parse_host_memory(const std::string& text) {
  const Mebibytes memory = parse_size(text);
  if (memory == 0) throw InputError("a host needs more than zero memory");
  return memory;
}

std::string summary_json(const ImportFormat& format, const ImportRequest& request,
                         const ImportSummary& summary) {
  using Json = nlohmann::ordered_json;
  Json skipped = Json::array();
  for (const auto& [what, count] : summary.skipped) skipped.push_back({{"what", what}, {"count", count}});
  const Json document{{"format", format.name},
                      {"dir", request.dir.string()},
                      {"vms", summary.vms},
                      {"already_running", summary.already_running},
                      {"still_running", summary.still_running},
                      {"hosts", summary.hosts},
                      {"span_s", to_seconds(summary.span_ms)},
                      {"skipped", skipped},
                      {"assumptions", summary.assumptions}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string summary_text(const ImportRequest& request, const ImportSummary& summary) {
  const std::string dir = printable(request.dir.string());
  std::string text = fmt::format(
      "Wrote {} and {}, spanning {}, to {}\nAlready running at the start: {}. Still running at the end: "
      "{}.\n",
      quantity_text(summary.vms, "VM"), quantity_text(summary.hosts, "host"), duration_text(summary.span_ms),
      dir, whole_text(summary.already_running), whole_text(summary.still_running));
  if (!summary.skipped.empty()) text += "\nLeft out\n";
  for (const auto& [what, count] : summary.skipped) text += paragraph(what + ": " + whole_text(count), "- ");
  text += "\nAssumed\n";
  for (const std::string& sentence : summary.assumptions) text += paragraph(sentence, "- ");
  return text + fmt::format("\nReplay it with: berth simulate {}\n", dir);
}

ExitStatus run_import(const Arguments& args, Console& console) {
  const ImportFormat& format = chosen_format(args);
  const ImportRequest request{.source = args.required("SOURCE"),
                              .dir = args.required("DIR"),
                              .hosts = args.whole_number("--hosts", 1, limits::kHosts),
                              .host_cpus = args.parsed("--host-cpus", parse_host_cpus),
                              .host_memory = args.parsed("--host-memory", parse_host_memory),
                              .machine = args.whole_number("--machine")};
  if (request.machine && !format.has_machine_types)
    throw InputError("--machine", fmt::format("the {} format has no machine types", format.name));
  if (!args.has("--force")) refuse_to_replace_trace(request.dir);
  const ImportSummary summary = import_trace(format, request);
  console.out << (args.has("--json") ? summary_json(format, request, summary)
                                     : summary_text(request, summary));
  return ExitStatus::kDone;
}

std::string help_footer() {
  std::string footer = "Formats:\n";
  for (const ImportFormat& format : import_formats())
    footer += fmt::format("  {:<15}{}\n", format.name, format.source);
  return footer + "\nExample:\n  berth import azure vmtable.csv.gz azure-2019";
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Convert a published VM trace into a folder that Berth can replay",
      .footer = help_footer(),
      .positionals = {{.name = "FORMAT", .help = "One of the formats below", .required = true},
                      {.name = "SOURCE", .help = "The published file or folder", .required = true},
                      {.name = "DIR", .help = "The folder to write the trace to", .required = true}},
      .options =
          {{.name = "--hosts", .value = "N", .help = "How many hosts to list (default: from peak demand)"},
           {.name = "--host-cpus", .value = "N", .help = "The cpus of each host (default: by format)"},
           {.name = "--host-memory", .value = "SIZE", .help = "The memory of each host, such as 256GiB"},
           {.name = "--machine",
            .value = "ID",
            .help = "For azure-packing, the machine type (default: the one that runs the most requests)"},
           {.name = "--force", .help = "Replace a trace that is already in DIR"},
           {.name = "--json", .help = "Print the summary as JSON"}},
      .run = run_import};
}

}  // namespace berth
