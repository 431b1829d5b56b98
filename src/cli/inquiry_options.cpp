#include "cli/inquiry_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/snapshot_lookup.h"
#include "cli/common_options.h"
#include "cli/migration_options.h"
#include "cli/value_parsers.h"
#include "cli/weights_option.h"
#include "config/location.h"
#include "formats/numbers.h"
#include "formats/snapshot/snapshot_reader.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/answers/wording.h"
#include "report/figures.h"
#include "store/recollection.h"

namespace berth {
namespace {

constexpr std::int64_t kUsualTop = 5;

// Unlike other shares, a bare 0.5 is half a point and not half of the whole.
double parse_points(const std::string& text) {
  std::string_view digits = trimmed(text);
  if (digits.ends_with('%')) digits.remove_suffix(1);
  return checked_number(parse_number(digits), 0, 100) / 100;
}

Goal read_goal(const Arguments& args) {
  const std::array names{goal_name(Goal::kRelieve), goal_name(Goal::kEven), goal_name(Goal::kPack)};
  return args.choice_as<Goal>("--goal", names).value_or(Goal::kRelieve);
}

// A comma separates hosts, unless it is part of an id.
std::vector<HostId> read_drains(const Arguments& args, const Snapshot& snapshot) {
  const auto named_host = [&snapshot](const std::string& id) { return find_host(snapshot, id); };
  const auto is_id = [&snapshot](const std::string& text) {
    return std::ranges::any_of(snapshot.hosts,
                               [&text](const SnapshotHost& host) { return host.spec.name == text; });
  };
  const Names& given = args.texts("--drain");
  const bool whole = std::ranges::all_of(given, is_id) || std::ranges::count(given, "") > 0;
  return whole ? args.all_parsed("--drain", named_host) : args.items_parsed("--drain", named_host);
}

Inquiry begin_inquiry(const PlanSettings& defaults, const Arguments& args) {
  Inquiry inquiry{.settings = defaults};
  inquiry.settings.spare_hosts = args.whole_number("--spare-hosts").value_or(defaults.spare_hosts);
  return inquiry;
}

}  // namespace

Positional snapshot_positional() {
  return {.name = "SNAPSHOT",
          .help = "A cluster as a JSON file, or - for standard input (default: the cluster in berth.toml)"};
}

std::vector<Option> plan_options() {
  const PlanSettings usual;
  return Options{
             {.name = "--goal",
              .value = "relieve|even|pack",
              .help =
                  "relieve (default) repairs rules, empties drained hosts and relieves overloaded ones; even "
                  "also balances the hosts; pack also empties hosts and powers them off"},
             {.name = "--tolerance",
              .value = "POINTS",
              .help = fmt::format("For even, the percentage points that hosts may differ by (default: {:g})",
                                  usual.tolerance * 100)},
             {.name = "--drain",
              .value = "HOST",
              .help = "Close this host and move its VMs away",
              .repeatable = true},
             spare_hosts_option(),
             {.name = "--max-moves",
              .value = "N",
              .help = "Plan at most this many migrations (default: no cap)"},
             {.name = "--cooldown",
              .value = "DURATION",
              .help = fmt::format("A VM that moved this recently moves only for a drain (default: {})",
                                  duration_text(usual.cooldown_ms))},
             hot_cpu_option(),
             placement_option(),
             weights_option(),
             {.name = "--move-stopped", .help = "Also move stopped VMs and templates"}} +
         migration_options();
}

Option spare_hosts_option() {
  return {
      .name = "--spare-hosts",
      .value = "N",
      .help = fmt::format("Keep room for this many hosts to fail (default: {})", PlanSettings().spare_hosts)};
}

Option hot_cpu_option() {
  return {.name = "--hot-cpu",
          .value = "SHARE",
          .help = fmt::format("A host that uses more of its cpus is hot (default: {})",
                              percent_text(PlanSettings().hot_cpu, 0))};
}

Option placement_option() {
  return {.name = "--placement",
          .value = "berth|spread",
          .help = "berth (default) fills hosts so that few are needed; spread sends VMs to the roomiest"};
}

Option top_option() {
  return {
      .name = "--top", .value = "N", .help = fmt::format("How many hosts to rank (default: {})", kUsualTop)};
}

void require_snapshot_or_config(const std::optional<std::string>& path, const Arguments& args) {
  if (path || find_config(config_path(args))) return;
  throw InputError(
      "give a SNAPSHOT, a JSON file that describes the cluster, as in Berth's examples/ folder; or connect "
      "to a cluster with 'berth init'");
}

std::optional<LiveCluster> open_cluster_unless(const std::optional<std::string>& path,
                                               const Arguments& args) {
  if (path && args.has("--config")) throw InputError("give a SNAPSHOT or --config, not both");
  require_snapshot_or_config(path, args);
  if (path) return std::nullopt;
  return open_cluster(config_path(args), Access::kReadOnly);
}

Snapshot read_cluster(const Cluster& cluster, const Console& console, std::vector<std::string>& warnings) {
  return console.during("Reading the cluster",
                        [&] { return cluster.inventory->snapshot(Inventory::Look::kThorough, warnings); });
}

Inquiry open_live_inquiry(LiveCluster& live, const Arguments& args, const Console& console) {
  Inquiry inquiry = begin_inquiry(live.plan, args);
  inquiry.snapshot = read_cluster(live.cluster, console, inquiry.warnings);
  inquiry.settings.now = inquiry.snapshot.created.value_or(wall_clock());
  inquiry.settings.refused = refused_moves(*live.records, inquiry.snapshot);
  return inquiry;
}

Inquiry open_file_inquiry(const std::string& path, const Arguments& args) {
  Inquiry inquiry = begin_inquiry({}, args);
  inquiry.snapshot = read_snapshot(path, inquiry.warnings);
  inquiry.settings.now = inquiry.snapshot.created.value_or(round_down(wall_clock(), kSecond));
  return inquiry;
}

Inquiry open_inquiry(const std::optional<std::string>& path, const Arguments& args, const Console& console) {
  std::optional<LiveCluster> live = open_cluster_unless(path, args);
  return live ? open_live_inquiry(*live, args, console) : open_file_inquiry(path.value_or(""), args);
}

void read_plan_flags(const Arguments& args, Inquiry& inquiry) {
  PlanSettings& settings = inquiry.settings;
  settings.goal = read_goal(args);
  settings.tolerance = args.parsed("--tolerance", parse_points).value_or(settings.tolerance);
  if (args.has("--tolerance") && settings.goal != Goal::kEven) {
    inquiry.warnings.emplace_back("--tolerance has no effect without --goal even");
  }
  for (const HostId host : read_drains(args, inquiry.snapshot)) {
    if (std::ranges::find(settings.drain, host) == settings.drain.end()) settings.drain.push_back(host);
  }
  if (const auto cap = args.whole_number("--max-moves")) settings.max_moves = *cap;
  settings.cooldown_ms = args.parsed("--cooldown", parse_duration).value_or(settings.cooldown_ms);
  settings.hot_cpu = read_hot_cpu(args, settings.hot_cpu);
  read_placement(args, settings);
  settings.move_stopped = args.has("--move-stopped");
  settings.migration = migration_settings(args, settings.migration);
}

double read_hot_cpu(const Arguments& args, double usual) {
  const std::optional<double> share = args.parsed("--hot-cpu", parse_fraction);
  if (share == 0) throw InputError("--hot-cpu", "must be above zero");
  return share.value_or(usual);
}

void read_placement(const Arguments& args, PlanSettings& settings) {
  if (const auto placement = args.choice("--placement", {"berth", "spread"}))
    settings.spread = placement == "spread";
  if (settings.spread && args.has("--weights")) throw InputError("--weights", "needs --placement berth");
  settings.weights = read_weights(args, settings.weights);
}

std::size_t read_top(const Arguments& args) { return args.whole_number("--top", 1).value_or(kUsualTop); }

void print_answer(const std::string& answer, const Inquiry& inquiry, Console& console) {
  console.out << answer << std::flush;
  console.warn_all(inquiry.warnings);
}

}  // namespace berth
