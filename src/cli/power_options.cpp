#include "cli/power_options.h"

#include <fmt/format.h>

#include <map>

#include "cli/migration_options.h"
#include "cli/value_parsers.h"
#include "formats/values.h"
#include "predict/load/forecaster.h"

namespace berth {
namespace {

constexpr double kMaxPrice = 1e6;

std::map<std::string, double*> penalties(Prices& prices) {
  return {{"batch-wait", &prices.batch_wait_per_hour},
          {"missed-deadline", &prices.missed_deadline},
          {"web-slow", &prices.web_slow_per_hour},
          {"web-very-slow", &prices.web_very_slow_per_hour},
          {"web-down", &prices.web_down_per_hour}};
}

std::string penalty_names() {
  Prices unused;
  std::vector<std::string> names;
  for (const auto& [name, price] : penalties(unused)) names.push_back(name);
  return fmt::format("{}", fmt::join(names, ", "));
}

void read_prices(const Arguments& args, Prices& prices) {
  prices.per_kwh = args.parsed("--price-per-kwh", number_between(0, kMaxPrice)).value_or(prices.per_kwh);
  const std::map<std::string, double*> table = penalties(prices);
  const auto read_penalty = [&table](const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto penalty = table.find(text.substr(0, equals));
    if (equals == std::string::npos || penalty == table.end())
      throw InputError(fmt::format("\"{}\" is not NAME=PRICE with a name from {}", text, penalty_names()));
    return std::pair(penalty->second, number_between(0, kMaxPrice)(text.substr(equals + 1)));
  };
  for (const auto& [price, value] : args.all_parsed("--penalty", read_penalty)) *price = value;
}

void read_band(const Arguments& args, const std::string& flag, LoadThresholds& band) {
  const auto parse_band = [&](const std::string&) {
    const std::vector<std::string> shares = args.listed(flag);
    if (shares.size() != 2) throw InputError("give a lower and an upper share, as in 30%,85%");
    const LoadThresholds given{.upper = parse_fraction(shares[1]), .lower = parse_fraction(shares[0])};
    if (given.lower >= given.upper) throw InputError("the first share must be below the second");
    return given;
  };
  band = args.parsed(flag, parse_band).value_or(band);
}

std::string band_text(const LoadThresholds& band) {
  return fmt::format("{:g}%,{:g}%", 100 * band.lower, 100 * band.upper);
}

}  // namespace

std::vector<Option> power_options() {
  const PowerSettings power;
  const ExecutorSettings executor;
  const Options of_power{
      {.name = "--overload-price",
       .value = "WATTS",
       .help = fmt::format("The power that berth spends to avoid overloading one cpu; lower saves more "
                           "energy (default: {:g})",
                           power.overload_watts_per_cpu)},
      {.name = "--spare-hosts",
       .value = "N",
       .help = "How many host failures berth keeps room for (default: 1)"},
      {.name = "--thresholds",
       .value = "LOW,HIGH",
       .help = "The CPU loads that raise alerts, and that gp-threshold acts on (default: " +
               band_text(power.thresholds) + ")"},
      {.name = "--working-shares",
       .value = "LOW,HIGH",
       .help = "The share of powered hosts that cost-matrix keeps working (default: " +
               band_text(power.working_shares) + ")"},
      {.name = "--lr-safety",
       .value = "FACTOR",
       .help = fmt::format("What lr-mmt multiplies its forecast by (default: {:g})", power.lr_safety)},
      {.name = "--forecaster",
       .value = "NAME",
       .help = "A model of berth forecast, for berth and gp-threshold (default: auto)",
       .choices = names_of(forecasters())},
      {.name = "--price-per-kwh",
       .value = "PRICE",
       .help = fmt::format("In any currency (default: {:.2f})", Prices().per_kwh)},
      {.name = "--penalty",
       .value = "NAME=PRICE",
       .help = "Price one of: " + penalty_names(),
       .repeatable = true},
      {.name = "--restart-delay",
       .value = "DURATION",
       .help = "From a host's failure until its VMs may restart (default: 60s)"},
      {.name = "--queue", .help = "Let requests wait for room under every policy, rather than be rejected"}};
  const Options of_moves{
      {.name = "--moves-per-host",
       .value = "N",
       .help =
           fmt::format("How many migrations may share a host's link (default: {})", executor.moves_per_host)},
      {.name = "--parallel-moves",
       .value = "N",
       .help = fmt::format("How many may run in the whole fleet (default: {})", executor.moves_per_cluster)}};
  return grouped("Load and power", of_power) + grouped("Migration", migration_options() + of_moves);
}

void read_power_options(const Arguments& args, ReplaySettings& settings) {
  PowerSettings& power = settings.policy.power;
  power.overload_watts_per_cpu =
      args.parsed("--overload-price", number_between(1, kMaxPrice)).value_or(power.overload_watts_per_cpu);
  power.spare_hosts = args.whole_number("--spare-hosts", 0, 1000).value_or(power.spare_hosts);
  read_band(args, "--thresholds", power.thresholds);
  read_band(args, "--working-shares", power.working_shares);
  power.lr_safety = args.parsed("--lr-safety", number_between(0.1, 10)).value_or(power.lr_safety);
  const auto forecaster_name = [](const std::string& name) { return find_forecaster(name).name; };
  if (const auto name = args.parsed("--forecaster", forecaster_name)) power.forecaster = *name;
  read_prices(args, settings.policy.prices);
  settings.queue = args.has("--queue");
  settings.restart_delay_ms =
      args.parsed("--restart-delay", parse_duration).value_or(settings.restart_delay_ms);

  settings.policy.migration = migration_settings(args);
  ExecutorSettings& executor = settings.executor;
  executor.moves_per_host = args.whole_number("--moves-per-host", 1, 64).value_or(executor.moves_per_host);
  executor.moves_per_cluster =
      args.whole_number("--parallel-moves", 1, 4096).value_or(executor.moves_per_cluster);
}

}  // namespace berth
