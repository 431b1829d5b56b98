#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/common_options.h"
#include "cli/scale_command.h"
#include "config/scale_config.h"
#include "config/toml_document.h"
#include "formats/files/output_file.h"
#include "io/clock.h"
#include "report/facts.h"
#include "report/text.h"

namespace berth {
namespace {

using kubernetes::DerivedService;

std::string parse_prometheus_url(const std::string& text) {
  const JsonDocument document = parse_json(json_quoted(text), "the address", "text");
  return read_url(JsonValue(document));
}

// By its workload, with the namespace and then the HPA where that is not enough.
void name_services(std::vector<DerivedService>& all) {
  const auto workload_of = [](const DerivedService& derived) {
    return derived.service.workload.value_or(WorkloadId());
  };
  std::multiset<std::string> taken;
  for (const DerivedService& derived : all) {
    taken.insert(workload_of(derived).name);
    taken.insert(workload_of(derived).space + '/' + workload_of(derived).name);
  }
  for (DerivedService& derived : all) {
    std::string& name = derived.service.name;
    name = workload_of(derived).name;
    if (taken.count(name) > 1) name.insert(0, workload_of(derived).space + '/');
    if (taken.count(name) > 1) name += '/' + derived.autoscaler;
  }
}

std::vector<DerivedService> derive(const Arguments& args, const std::shared_ptr<kubernetes::Login>& login,
                                   std::vector<std::string>& warnings) {
  const std::vector<std::string> listed = args.listed("--namespace");
  std::set<std::string> spaces(listed.begin(), listed.end());
  if (args.has("--all-namespaces") && !spaces.empty())
    throw InputError("give --namespace or --all-namespaces, not both");
  if (spaces.contains("")) throw InputError("--namespace", "is empty");
  if (spaces.empty()) spaces.insert(args.has("--all-namespaces") ? "" : login->access().space);
  kubernetes::ApiWorkloads workloads(login);
  std::vector<DerivedService> all;
  for (const std::string& space : spaces) {
    std::vector<DerivedService> found = kubernetes::derive_services(workloads, space);
    if (found.empty())
      warnings.push_back(space.empty() ? "the cluster has no HPA"
                                       : "the namespace " + space + " has no HPA; see --namespace");
    for (DerivedService& derived : found) {
      const std::string title = fmt::format(
          "HPA {}/{}: ", derived.service.workload.value_or(WorkloadId()).space, derived.autoscaler);
      for (const std::string& warning : derived.warnings) warnings.push_back(title + warning);
      if (derived.service.sources.empty()) {
        warnings.push_back(title + "no service is made of it");
      } else {
        all.push_back(std::move(derived));
      }
    }
  }
  name_services(all);
  return all;
}

// The queries assume the usual exporters and labels, so each is asked once.
void try_queries(const ScaleConfig& config, std::vector<std::string>& warnings) {
  const std::unique_ptr<ServiceMetrics> metrics = config.connect_metrics();
  try {
    for (const ScaledService& service : config.services) {
      for (std::size_t index = 0; index < service.sources.size(); ++index) {
        if (metrics->read(service.sources[index], wall_clock()).value) continue;
        warnings.push_back(
            fmt::format("{}: the query for {} gives nothing; check it, and that Prometheus scrapes cAdvisor "
                        "and kube-state-metrics",
                        service.name, service.settings.metrics[index].name));
      }
    }
  } catch (const RemoteError& error) {
    warnings.push_back(fmt::format("the queries could not be tried; see to [prometheus]: {}", error.what()));
  }
}

ExitStatus init(const Arguments& args, Console& console) {
  const std::filesystem::path file = config_path(args).value_or("berth.toml");
  if (!args.has("--print")) refuse_to_replace(file, args);
  ScaleStarter starter{.prometheus_url = args.parsed("--prometheus", parse_prometheus_url).value_or("")};
  if (const auto path = args.text("--kubeconfig")) starter.kubeconfig = std::filesystem::absolute(*path);
  const auto login = std::make_shared<kubernetes::Login>(
      kubernetes::Settings{.kubeconfig = starter.kubeconfig, .context = args.text("--context").value_or("")});
  starter.context = login->access().context;

  std::vector<std::string> warnings;
  starter.services = console.during("Reading the HPAs", [&] { return derive(args, login, warnings); });
  if (starter.services.empty()) {
    console.warn_all(warnings);
    console.error(
        "nothing was written, since no HPA gave a service; docs/kubernetes.md shows how to write one");
    return ExitStatus::kBlocked;
  }
  const std::string text = starter.text();
  const bool writes = !args.has("--print");
  if (writes) {
    OutputFile output(file);
    output.write(text);
    refuse_to_replace(file, args);
    output.commit();
  }
  if (args.has("--json")) {
    console.out << facts_json({{"file", writes ? Fact(file.string()) : Fact()},
                               {"services", starter.services.size()},
                               {"text", text}});
  } else if (!writes) {
    console.out << text;
  } else {
    const std::string name = printable(file.string());
    console.out << fmt::format("Wrote {}, with {}. Read it, then:\n  berth scale run --once{}\n", name,
                               count_text(starter.services.size(), "service"),
                               args.has("--config") ? " --config " + name : "");
  }
  try {
    const ScaleConfig config = read_scale_config(parse_toml(text, file.string()), ".");
    console.during("Trying the queries", [&] { try_queries(config, warnings); });
  } catch (const InputError& error) {
    warnings.push_back(fmt::format("correct this before running it: {}", error.what()));
  }
  console.warn_all(warnings);
  return ExitStatus::kDone;
}

}  // namespace

Command scale_init_command() {
  return {
      .name = "init",
      .summary = "Write a berth.toml with a service for each existing HPA",
      .footer = "The cluster is only read.",
      .examples = {"berth scale init --prometheus http://localhost:9090 --namespace shop",
                   "berth scale init --prometheus https://prometheus.example.org --all-namespaces --print"},
      .options = {{.name = "--prometheus",
                   .value = "URL",
                   .help = "The server that has the pods' metrics",
                   .required = true},
                  {.name = "--namespace",
                   .value = "NAME",
                   .help = "Where to look (default: the context's)",
                   .repeatable = true},
                  {.name = "--all-namespaces", .help = "Look everywhere"},
                  {.name = "--kubeconfig",
                   .value = "FILE",
                   .help = "Instead of KUBECONFIG or ~/.kube/config"},
                  {.name = "--context", .value = "NAME", .help = "Instead of the current one"},
                  {.name = "--config", .value = "FILE", .help = "The file to write (default: berth.toml)"},
                  force_option("the file if it exists"),
                  {.name = "--print", .help = "Print the file instead of writing it"},
                  json_option()},
      .run = init};
}

}  // namespace berth
