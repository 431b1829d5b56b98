#include <fmt/core.h>

#include <mutex>
#include <ostream>

#include "app/serve/configured_estate.h"
#include "app/serve/demo/demo.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "formats/values.h"
#include "io/service_signals.h"
#include "report/facts.h"
#include "report/text.h"
#include "server/running_service.h"
#include "store/lease.h"
#include "store/tokens.h"

namespace berth {
namespace {

using serve::DemoOptions;
using serve::RunningService;
using serve::ServeConfig;

constexpr std::int64_t kMostSpeed = 3600;
// The demo keeps no more history than this.
constexpr Millis kMostWarmUp = 30 * kDay;
constexpr auto kDemoFlags = {"--hosts", "--speed", "--seed", "--warm-up", "--autonomy"};

RunningService::Log timed_log(const Console& console) {
  return [&console, mutex = std::make_shared<std::mutex>()](const std::string& text) {
    const std::scoped_lock lock(*mutex);
    console.err << iso_second_text(wall_clock()) + ' ' + printable(text) + '\n' << std::flush;
  };
}

ServeConfig with_flags(ServeConfig config, const Arguments& args) {
  config.listener.address = args.parsed("--listen", parse_listen_address).value_or(config.listener.address);
  config.listener.refuse_exposure();
  return config;
}

void wait_for_stop(const RunningService::Log& log, const std::function<void()>& reload) {
  while (ServiceSignals::wait() == ServiceSignals::Wish::kReload) {
    try {
      reload();
      log("the configuration is reloaded");
    } catch (const std::runtime_error& error) {
      log(std::string("the old configuration stays in force: ") + error.what());
    }
  }
  log("stopping once the actions under way have ended; a second signal leaves them to the next start");
}

DemoOptions demo_options(const Arguments& args) {
  DemoOptions options;
  options.hosts =
      args.whole_number("--hosts", DemoOptions::kLeastHosts, DemoOptions::kMostHosts).value_or(options.hosts);
  if (const auto speed = args.whole_number("--speed", 1, kMostSpeed))
    options.speed = static_cast<double>(*speed);
  options.seed = args.whole_number("--seed").value_or(options.seed);
  options.warm_up_ms = args.parsed("--warm-up", duration_between(0, kMostWarmUp));
  options.autonomy = args.choice_as<Autonomy>("--autonomy", kAutonomyNames);
  return options;
}

ExitStatus serve_demo(const Arguments& args, Console& console) {
  if (args.has("--config")) throw InputError("give --config or --demo, not both");
  const ServeConfig config = with_flags({}, args);
  const ServiceSignals signals;
  serve::Demo demo(demo_options(args));
  const RunningService::Log log = timed_log(console);
  const serve::Estate estate = demo.estate();
  const RunningService service(config, estate, log);
  const std::string token = service.records().use([&](Database& records) {
    return create_token(records, "demo", serve::TokenRole::kOperator, operator_name(), estate.clock.now());
  });
  console.out << fmt::format("The console of a simulated fleet is at {}/#token={}\n", service.url(), token)
              << "That token is good for this demo alone. Ctrl-C ends it, and leaves nothing behind.\n"
              << std::flush;
  wait_for_stop(log, [] { throw InputError("the demo has no file to read"); });
  return ExitStatus::kDone;
}

void warn_of_idle_autonomy(const ServeConfig& config, const serve::Estate& estate, const Console& console) {
  for (const serve::ServedCluster& cluster : config.clusters) {
    for (const auto& [capability, table] :
         {std::pair(Capability::kPower, "power"), std::pair(Capability::kUpgrades, "upgrade")}) {
      if (cluster.settings.of(capability) != Autonomy::kAuto || cluster.config.table(table)) continue;
      console.warn(fmt::format(R"({}: {} = "auto" does nothing without [{}])", cluster.config.cluster,
                               kCapabilityNames.at(static_cast<std::size_t>(capability)), table));
    }
  }
  if (config.settings.of(Capability::kScaling) == Autonomy::kAuto && !estate.services.open)
    console.warn(R"(scaling = "auto" does nothing without [services])");
}

std::string check_text(const ServeConfig& config, const serve::Estate& estate) {
  return fmt::format("{} is sound: {}{}.\n", printable(config.file.string()),
                     count_text(estate.clusters.size(), "cluster"),
                     estate.services.open ? ", and services" : "");
}

std::string check_json(const ServeConfig& config, const serve::Estate& estate) {
  return facts_json({{"file", config.file.string()},
                     {"clusters", estate.clusters.size()},
                     {"services", static_cast<bool>(estate.services.open)}});
}

ExitStatus serve_configured(const Arguments& args, Console& console) {
  for (const char* flag : kDemoFlags) {
    if (args.has(flag)) throw InputError(flag, "needs --demo");
  }
  const ServeConfig config = with_flags(serve::load_serve_config(config_path(args)), args);
  serve::Estate estate = configured_estate(config);
  warn_of_idle_autonomy(config, estate, console);
  if (args.has("--check")) {
    console.out << (args.has("--json") ? check_json : check_text)(config, estate);
    return ExitStatus::kDone;
  }
  const ServiceSignals signals;
  const RunningService::Log log = timed_log(console);
  RunningService service(config, std::move(estate), log);
  console.out << fmt::format("The console is at {}/\n", service.url());
  if (service.records().use(serve::stored_tokens).empty())
    console.out << "To approve plans, make a token with: berth token create NAME --role operator\n";
  console.out << std::flush;
  wait_for_stop(log, [&] {
    service.note_reload(false);
    const ServeConfig next = with_flags(serve::load_serve_config(config.file), args);
    service.reload(next, configured_estate(next));
    service.note_reload(true);
  });
  return ExitStatus::kDone;
}

}  // namespace

Command serve_command() {
  const DemoOptions usual;
  return {
      .name = "serve",
      .summary = "Watch and run clusters and services continuously, with an API and a web console",
      .footer = "It only advises until [serve] in berth.toml allows more. SIGHUP reloads that file.",
      .examples = {"berth serve --demo", "berth serve", "berth serve --config /etc/berth/berth.toml --check"},
      .options =
          {config_option(),
           {.name = "--listen", .value = "ADDRESS:PORT", .help = "Where to listen (default: 127.0.0.1:8470)"},
           {.name = "--check", .help = "Only check the configuration"},
           {.name = "--json", .help = "With --check, print one JSON document instead of text"},
           {.name = "--demo", .help = "Run a simulated fleet at speed, with no set-up"},
           {.name = "--hosts",
            .value = "N",
            .help = fmt::format("The demo's hosts (default: {})", usual.hosts)},
           {.name = "--speed",
            .value = "N",
            .help = fmt::format("How many times faster the demo's clock runs (default: {:g})", usual.speed)},
           {.name = "--warm-up",
            .value = "DURATION",
            .help = "How much history the demo starts with (default: 2d; none above 100 hosts)"},
           {.name = "--autonomy",
            .value = "off|advise|auto",
            .help = "What the demo may do (default: advise)"},
           {.name = "--seed",
            .value = "N",
            .help = fmt::format("For the demo's fleet (default: {})", usual.seed)}},
      .run = [](const Arguments& args, Console& console) {
        if (args.has("--demo") && args.has("--check"))
          throw InputError("--check", "is for a configuration, not --demo");
        if (args.has("--json") && !args.has("--check")) throw InputError("--json", "needs --check");
        return args.has("--demo") ? serve_demo(args, console) : serve_configured(args, console);
      }};
}

}  // namespace berth
