#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/scale/round_json.h"
#include "app/scale/scale_runner.h"
#include "cli/common_options.h"
#include "cli/scale_command.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"
#include "io/interrupts.h"
#include "report/table.h"

namespace berth {
namespace {

constexpr Millis kGlanceMs = 50;

template <typename Number>
std::string or_else(const std::optional<Number>& number, const char* absent) {
  return number ? fmt::to_string(*number) : absent;
}

std::optional<int> wanted_in(const ServiceReport& report) {
  return report.decision ? std::optional(report.decision->replicas) : std::nullopt;
}

std::string time_text(const ServiceReport& report) { return iso_second_text(report.time); }

std::string news_json(const ServiceNews& news) {
  return fmt::format(R"({{"version": 1, "time": "{}", "service": {}, "mode": "{}", {}}})",
                     time_text(news.report), json_quoted(news.service->name),
                     service_mode_name(news.service->mode), round_members(news.report));
}

std::string deed_text(const ServiceReport& report, int wanted) {
  const std::string has = report.replicas ? fmt::format(", and has {}", *report.replicas) : "";
  const std::string count = count_text(wanted, "replica");
  switch (report.action) {
    case ScaleAction::kRecommended:
      return fmt::format("should have {}{}", count, has);
    case ScaleAction::kPublished:
      return fmt::format("asks for {}{}", count, has);
    case ScaleAction::kKept:
      return "stays at " + count;
    case ScaleAction::kWritten:
      return fmt::format("scaled from {} to {}", report.replicas.value_or(0), count);
    case ScaleAction::kNone:
    case ScaleAction::kHeld:
      break;
  }
  return "is left alone at " + count_text(report.replicas.value_or(0), "replica");
}

std::string news_line(const ServiceNews& news) {
  const auto& [service, report] = news;
  const std::string what = report.decision
                               ? deed_text(report, report.decision->replicas) + ". " + report.decision->reason
                               : "is left alone, since nothing can be decided.";
  return printable(fmt::format("{} {} {}", time_text(report), service->name, what));
}

// Tells each change, and each problem when it begins.
class Teller {
 public:
  Teller(const Arguments& args, Console& console)
      : json_(args.has("--json")), all_(args.has("--all")), console_(console) {}

  void tell(const ServiceNews& news) {
    const ServiceReport& report = news.report;
    Told now{.wanted = wanted_in(report), .acted = report.action != ScaleAction::kNone};
    if (report.decision) now.basis = report.decision->mode;
    const auto [entry, is_first] = told_.try_emplace(news.service);
    for (const std::string& problem : report.problems) {
      std::string gist = gist_of(problem);
      if (!entry->second.problems.contains(gist)) console_.warn(news.service->name + ": " + problem);
      now.problems.insert(std::move(gist));
    }
    if (all_ || is_first || report.action == ScaleAction::kWritten || now != entry->second)
      console_.out << (json_ ? news_json(news) : news_line(news)) << '\n' << std::flush;
    entry->second = std::move(now);
  }

 private:
  struct Told {
    std::optional<int> wanted;
    bool acted = false;
    std::optional<ScaleMode> basis;
    std::set<std::string> problems;

    bool operator==(const Told&) const = default;
  };

  bool json_;
  bool all_;
  Console& console_;
  std::map<const ScaledService*, Told> told_;
};

std::string trial_table(const std::vector<ServiceNews>& all) {
  Table table{
      .columns = {
          {"Service", Align::kLeft}, {"Has"}, {"Wants"}, {"Basis", Align::kLeft}, {"Why", Align::kLeft}}};
  for (const auto& [service, report] : all) {
    table.rows.push_back(
        {{service->name, or_else(report.replicas, kAbsent), or_else(wanted_in(report), kAbsent),
          std::string(report.decision ? scale_mode_name(report.decision->mode) : kAbsent),
          report.decision ? report.decision->reason : "Nothing can be decided."}});
  }
  return table_text(table) + "\nNothing was changed.\n";
}

ExitStatus run_trial(const ScaleConfig& config, bool json, Console& console) {
  ScaleRunner runner(config, wall_clock, true);
  std::vector<ServiceNews> all;
  console.during("Training", [&] {
    for (; all.size() < config.services.size(); sleep_for(kGlanceMs / 5))
      std::ranges::move(runner.poll(), std::back_inserter(all));
  });
  std::ranges::sort(all, {}, &ServiceNews::service);
  if (json) {
    std::vector<std::string> lines;
    std::ranges::transform(all, std::back_inserter(lines), news_json);
    console.out << fmt::format("{{\"version\": 1, \"services\": [\n  {}\n]}}\n", fmt::join(lines, ",\n  "));
  } else {
    console.out << trial_table(all) << std::flush;
  }
  ExitStatus status = ExitStatus::kDone;
  for (const auto& [service, report] : all) {
    for (const std::string& problem : report.problems) console.warn(service->name + ": " + problem);
    if (!report.problems.empty())
      status = std::max(status, report.remote_failed ? ExitStatus::kRemoteFailure : ExitStatus::kBlocked);
  }
  return status;
}

std::string opening_line(const ScaleConfig& config, const ScaleRunner& runner, const PageServer* server) {
  std::vector<std::string> modes;
  for (const ServiceMode mode : {ServiceMode::kRecommend, ServiceMode::kPublish, ServiceMode::kWrite}) {
    if (const auto count = std::ranges::count(config.services, mode, &ScaledService::mode); count > 0)
      modes.push_back(fmt::format("{} for {}", service_mode_name(mode), count_text(count, "service")));
  }
  return fmt::format("Every {}, Berth will {}{}.{}", pause_text(config.every_ms), list_text(modes),
                     runner.api_server().empty() ? "" : " on " + runner.api_server(),
                     server == nullptr
                         ? ""
                         : fmt::format(" Its metrics are at http://{}/metrics", server->address().text()));
}

ExitStatus run(const Arguments& args, Console& console) {
  ScaleConfig config = load_scale_config(config_path(args));
  if (args.has("--service")) {
    std::vector<ScaledService> chosen;
    const auto is_name = [&config](const std::string& text) {
      return std::ranges::count(config.services, text, &ScaledService::name) > 0;
    };
    const Names& given = args.texts("--service");
    const Names names = std::ranges::all_of(given, is_name) ? given : args.listed("--service");
    if (names.empty()) throw InputError("--service", "is empty");
    for (const std::string& name : std::set(names.begin(), names.end()))
      chosen.push_back(config.service(name));
    config.services = std::move(chosen);
  }
  if (const auto address = args.parsed("--listen", parse_listen_address)) config.listen = address;
  if (args.has("--once")) return run_trial(config, args.has("--json"), console);

  const Interrupts interrupts;
  ScaleRunner runner(config, wall_clock, false);
  std::unique_ptr<PageServer> server;
  if (config.listen) {
    server = std::make_unique<PageServer>(*config.listen,
                                          [&runner](std::string_view path) -> std::optional<std::string> {
                                            if (path == "/metrics") return runner.metrics_page();
                                            return path == "/healthz" ? std::optional("ok\n") : std::nullopt;
                                          });
  }
  console.err << printable(opening_line(config, runner, server.get())) << '\n';
  Teller teller(args, console);
  for (; Interrupts::count() == 0 && console.out; sleep_for(kGlanceMs)) {
    for (const ServiceNews& news : runner.poll()) teller.tell(news);
  }
  server.reset();
  std::vector<std::string> warnings;
  for (const ServiceNews& news : runner.finish(warnings)) teller.tell(news);
  console.warn_all(warnings);
  return ExitStatus::kDone;
}

}  // namespace

Command scale_run_command() {
  return {
      .name = "run",
      .summary = "Recommend, publish or write replica counts for the services in berth.toml",
      .footer = "It runs until it is stopped, and only recommends unless a service's mode says otherwise.",
      .examples = {"berth scale run --once", "berth scale run --json --listen 0.0.0.0:8471"},
      .options = {config_option(),
                  {.name = "--once", .help = "A trial: train, decide once, change nothing, and exit"},
                  {.name = "--service", .value = "NAME", .help = "Only this service", .repeatable = true},
                  {.name = "--listen",
                   .value = "ADDRESS:PORT",
                   .help = "Where to serve /metrics, in place of the file's"},
                  {.name = "--all", .help = "Print every decision, not only changes"},
                  {.name = "--json", .help = "Print each as a line of JSON, or one document with --once"}},
      .run = run};
}

}  // namespace berth
