#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "formats/import/import.h"
#include "formats/limits.h"
#include "formats/trace/trace_writer.h"
#include "report/written_trace.h"

namespace berth {
namespace {

ExitStatus run_import(const Arguments& args, Console& console) {
  const ImportFormat& format =
      import_formats()[args.choice_as<std::size_t>("FORMAT", names_of(import_formats())).value_or(0)];
  const ImportRequest request{.source = args.required("SOURCE"),
                              .dir = args.required("DIR"),
                              .hosts = args.whole_number("--hosts", 1, limits::kHosts),
                              .host_cpus = args.parsed("--host-cpus", parse_cpus),
                              .host_memory = args.parsed("--host-memory", parse_memory),
                              .machine = args.whole_number("--machine")};
  if (request.machine && !format.has_machine_types)
    throw InputError("--machine", fmt::format("the {} format has no machine types", format.name));
  if (!args.has("--force")) refuse_to_replace_trace(request.dir);
  const ImportSummary summary = console.during("Converting", [&] { return import_trace(format, request); });
  console.out << (args.has("--json") ? import_json(summary, request.dir, format.name)
                                     : import_text(summary, request.dir));
  return ExitStatus::kDone;
}

Glossary format_glossary() {
  Glossary glossary{.title = "Formats"};
  for (const ImportFormat& format : import_formats())
    glossary.entries.push_back({std::string(format.name), std::string(format.source)});
  return glossary;
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Convert a published VM trace into a folder that Berth can replay",
      .glossary = format_glossary(),
      .examples = {"berth import azure vmtable.csv.gz azure-2019"},
      .positionals = {{.name = "FORMAT",
                       .help = "One of the formats below",
                       .required = true,
                       .choices = names_of(import_formats())},
                      {.name = "SOURCE", .help = "The published file or folder", .required = true},
                      {.name = "DIR", .help = "The folder to write the trace to", .required = true}},
      .options =
          {{.name = "--hosts", .value = "N", .help = "How many hosts to list (default: from peak demand)"},
           {.name = "--host-cpus", .value = "N", .help = "The cpus of each host (default: by format)"},
           {.name = "--host-memory", .value = "SIZE", .help = "The memory of each host, such as 256GiB"},
           {.name = "--machine",
            .value = "ID",
            .help = "For azure-packing, the machine type (default: the one that runs the most requests)"},
           force_option("a trace that is already in DIR"),
           json_option()},
      .run = run_import};
}

}  // namespace berth
