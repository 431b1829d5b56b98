#include "cli/replay_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/common_options.h"
#include "cli/power_options.h"
#include "cli/value_parsers.h"
#include "cli/weights_option.h"
#include "formats/values.h"

namespace berth {
namespace {

constexpr const char* kLifetimeGroup = "Lifetimes and DVLA";

std::map<std::string, bool*> switches(ReplaySettings& settings) {
  DvlaSettings& dvla = settings.policy.dvla;
  PackSettings& pack = settings.policy.pack;
  LifetimeSettings& lifetimes = settings.lifetimes;
  return {{"affinity", &dvla.affinity},
          {"groups", &dvla.dynamic_groups},
          {"daily-tagging", &dvla.daily_tagging},
          {"event-tagging", &dvla.event_tagging},
          {"rectification", &dvla.rectification},
          {"initial-model", &lifetimes.initial_model},
          {"remaining-model", &lifetimes.remaining_model},
          {"tenant-table", &lifetimes.tenant_table},
          {"cache", &lifetimes.cache},
          {"tuning", &pack.tuning.on},
          {"emptying", &pack.rectify.emptying},
          {"chains", &pack.rectify.chains},
          {"mending", &pack.rectify.mending},
          {"saving", &pack.rectify.saving}};
}

Names switch_names() {
  ReplaySettings unused;
  Names names;
  for (const auto& [name, value] : switches(unused)) names.push_back(name);
  return names;
}

void switch_off(const Arguments& args, ReplaySettings& settings) {
  const auto parts = switches(settings);
  for (const std::string& name : args.listed("--without")) {
    if (name == "patience") continue;  // Earlier releases had this part, so scripts may still name it.
    const auto part = parts.find(name);
    if (part == parts.end()) {
      throw InputError("--without", fmt::format("unknown part \"{}\"; choose from {}", name,
                                                fmt::join(switch_names(), ", ")));
    }
    *part->second = false;
  }
}

std::vector<Millis> parse_edges(const std::vector<std::string>& items) {
  std::vector<Millis> edges;
  for (const std::string& item : items) edges.push_back(parse_duration(item));
  if (edges.empty() || edges.size() > SurvivalCurve::kMaxKnots) {
    throw InputError(fmt::format("give from 1 to {} edges", SurvivalCurve::kMaxKnots));
  }
  if (edges.front() <= 0 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    throw InputError("the edges must be above zero and rising, as in 1h,1d,7d,30d,365d");
  }
  return edges;
}

HostClassRule host_class_rule(const Arguments& args) {
  const auto rule = args.choice("--host-class", {"auto", "mean", "max"});
  if (rule == "mean") return HostClassRule::kMean;
  return rule == "max" ? HostClassRule::kMax : HostClassRule::kAuto;
}

}  // namespace

std::vector<Option> replay_options() {
  return {
      move_budget_option("the policy's own"),
      {.name = "--seed",
       .value = "N",
       .help = "Seeds every random choice, and the built-in fleet (default: 1)"},
      weights_option(),
      {.name = "--search", .value = "index|scan", .help = "How hosts are searched", .hidden = true},
      {.name = "--predictions",
       .value = "learned|oracle",
       .help = "Learn lifetimes from the past (default), or tell policies the true ones",
       .group = kLifetimeGroup},
      {.name = "--recall",
       .value = "SHARE",
       .help = "With the oracle, the share of long-lived VMs that it reveals (default: 100%)",
       .group = kLifetimeGroup},
      {.name = "--class-edges",
       .value = "LIST",
       .help = "Where lifetime classes end (default: 1h,1d,7d,30d,365d); the last two classes are long-lived",
       .group = kLifetimeGroup},
      {.name = "--host-class",
       .value = "auto|mean|max",
       .help = "How dvla classes a host by its VMs (default: auto)",
       .group = kLifetimeGroup},
      {.name = "--affinity-weight",
       .value = "N",
       .help = fmt::format("How much dvla values affinity, against 100 for fit (default: {})",
                           DvlaSettings().affinity_weight),
       .group = kLifetimeGroup},
      {.name = "--without",
       .value = "PART",
       .help = fmt::format("Switch off one of: {}", fmt::join(switch_names(), ", ")),
       .repeatable = true,
       .group = kLifetimeGroup,
       .choices = switch_names()},
      {.name = "--debt-target",
       .value = "SHARE",
       .help = "The long-lived density at which there is no debt (default: 90%)",
       .group = kLifetimeGroup},
      {.name = "--risk-threshold",
       .value = "N",
       .help = "How many of a tenant's VMs may share a host before they count as a risk (default: 2)",
       .group = kLifetimeGroup},
  };
}

ReplaySettings replay_settings(const Arguments& args) {
  ReplaySettings settings;
  settings.seed = args.whole_number("--seed").value_or(settings.seed);
  settings.move_budget = args.parsed("--move-budget", parse_share);
  if (args.choice("--search", {"index", "scan"}) == "scan") settings.policy.search = HostSearch::kScan;

  settings.oracle = args.choice("--predictions", {"learned", "oracle"}) == "oracle";
  if (args.has("--recall") && !settings.oracle) throw InputError("--recall", "needs --predictions oracle");
  settings.oracle_recall = args.parsed("--recall", parse_fraction).value_or(settings.oracle_recall);
  const auto edges = args.parsed(
      "--class-edges", [&](const std::string&) { return parse_edges(args.listed("--class-edges")); });
  if (edges) settings.lifetimes.classes.edges = *edges;
  DvlaSettings& dvla = settings.policy.dvla;
  dvla.host_class = host_class_rule(args);
  dvla.affinity_weight = args.whole_number("--affinity-weight", 0, 100'000).value_or(dvla.affinity_weight);
  settings.policy.pack.weights = read_weights(args, usual_weights());
  switch_off(args, settings);
  read_power_options(args, settings);

  MetricSettings& metrics = settings.metrics;
  metrics.debt_target = args.parsed("--debt-target", parse_fraction).value_or(metrics.debt_target);
  if (metrics.debt_target == 0) throw InputError("--debt-target", "must be above zero");
  metrics.risk_threshold = args.whole_number("--risk-threshold", 1).value_or(metrics.risk_threshold);
  return settings;
}

}  // namespace berth
