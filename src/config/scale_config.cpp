#include "config/scale_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/config.h"
#include "config/config_file.h"
#include "config/durations.h"
#include "config/state_config.h"
#include "decide/scale/scaler.h"
#include "formats/series/series_reader.h"
#include "formats/text.h"
#include "platforms/prometheus/service_metrics.h"

namespace berth {
namespace {

using Keys = std::vector<std::string_view>;

constexpr std::size_t kMostServices = 5000;
constexpr std::size_t kLongestName = 200;  // Once escaped, since it names a file.
constexpr auto kModes = std::to_array<std::string_view>({"recommend", "publish", "write"});

// With the keys that [scale] may set for every service.
Keys with_shared_keys(Keys keys) {
  for (const char* key : {"mode", "policy", "startup", "shortfall", "min_replicas", "max_replicas", "rise",
                          "fall", "aggregation", "reactive_target", "stabilization", "step", "history",
                          "retrain", "stale_after", "rollout_settle", "namespace"})
    keys.emplace_back(key);
  return keys;
}

double positive(const JsonValue& value) {
  const double number = value.number(0, limits::kSeriesValue);
  if (number == 0) value.fail("must be above zero");
  return number;
}

int replica_count(const JsonValue& value, int least) {
  return static_cast<int>(value.whole_number(least, kMostReplicas));
}

RateLimit read_rate(const JsonValue& value) {
  const JsonObject table(value, Keys{"replicas", "share", "period"});
  RateLimit limit;
  if (const auto replicas = table.find("replicas")) limit.replicas = replica_count(*replicas, 0);
  if (const auto share = table.find("share")) limit.share = share->share();
  if (const auto period = table.find("period")) limit.period_ms = duration_within(*period, kSecond, kDay);
  if (limit.replicas == 0 && limit.share == 0) table.fail("needs replicas or a share above zero");
  return limit;
}

void read_policy_settings(const JsonObject& table, ScaleSettings& settings) {
  if (const auto value = table.find("startup")) settings.startup_ms = value->duration();
  if (const auto value = table.find("shortfall")) settings.shortfall = value->share();
  if (const auto value = table.find("min_replicas")) settings.min_replicas = replica_count(*value, 1);
  if (const auto value = table.find("max_replicas")) settings.max_replicas = replica_count(*value, 1);
  if (const auto value = table.find("rise")) settings.rise = read_rate(*value);
  if (const auto value = table.find("fall")) settings.fall = read_rate(*value);
  if (const auto value = table.find("aggregation")) settings.aggregation = value->share();
  if (const auto value = table.find("reactive_target")) settings.reactive_target = value->share();
  if (const auto value = table.find("stabilization")) settings.stabilization_ms = value->duration();
  if (const auto value = table.find("step")) settings.step_ms = duration_within(*value, kSecond, kDay);
  if (const auto value = table.find("history")) settings.history_ms = value->duration();
  if (const auto value = table.find("retrain")) settings.retrain_ms = value->duration();
}

void read_shared(const JsonObject& table, ScaledService& service, std::string& space) {
  if (const auto value = table.find("namespace")) space = value->name();
  if (const auto value = table.find("mode")) service.mode = static_cast<ServiceMode>(value->word(kModes));
  if (const auto value = table.find("policy"))
    service.policy = value->in_place([name = value->text()] { return find_scale_policy(name).name; });
  if (const auto value = table.find("stale_after"))
    service.stale_after_ms = duration_within(*value, kSecond, kDay);
  if (const auto value = table.find("rollout_settle"))
    service.rollout_settle_ms = duration_within(*value, 0, kHour);
  read_policy_settings(table, service.settings);
}

void add_metric(const JsonObject& table, const std::string& name, ScaledService& service) {
  ScaleMetric metric{.name = name};
  MetricSource source{.query = table.at("query").name()};
  if (const auto capacity = table.find("capacity")) metric.capacity = positive(*capacity);
  if (const auto outside = table.find("outside")) metric.outside = outside->boolean();
  if (const auto limit = table.find("limit")) source.limit = positive(*limit);
  if (const auto query = table.find("time_query")) source.time_query = trimmed(query->text());
  if (service.sources.empty() && !metric.capacity)
    table.fail("needs a capacity: how much of the load one replica serves");
  service.settings.metrics.push_back(std::move(metric));
  service.sources.push_back(std::move(source));
}

void read_metrics(const JsonObject& table, ScaledService& service) {
  const auto metrics = table.find("metrics");
  if (table.find("query")) {
    add_metric(table, "load", service);
  } else {
    for (const char* key : {"capacity", "limit", "time_query"}) {
      if (const auto stray = table.find(key)) stray->fail("belongs beside a query");
    }
  }
  for (const JsonValue& entry : metrics ? metrics->items(limits::kSeriesMetrics) : std::vector<JsonValue>()) {
    const JsonObject metric(entry, Keys{"name", "query", "capacity", "outside", "limit", "time_query"});
    const std::string name = metric.at("name").name();
    if (std::ranges::count(service.settings.metrics, name, &ScaleMetric::name) > 0)
      metric.fail("another metric has this name");
    add_metric(metric, name, service);
  }
  if (service.sources.empty()) table.fail("needs a query and a capacity");
}

ScaledService read_service(const JsonValue& value, ScaledService service, std::string space) {
  const JsonObject table(value, with_shared_keys({"workload", "api_version", "query", "capacity", "limit",
                                                  "time_query", "metrics"}));
  service.name = value.key();
  if (trimmed(service.name).empty() || url_escaped(service.name).size() > kLongestName)
    table.fail(
        fmt::format("its name must have from 1 to {} letters, where a sign counts as three", kLongestName));
  read_shared(table, service, space);
  read_metrics(table, service);
  if (const auto workload = table.find("workload")) {
    // The kubeconfig's own namespace changes too easily to decide what is scaled.
    if (space.empty()) table.fail("needs the namespace of its workload");
    const auto version = table.find("api_version");
    service.workload = workload->in_place([&, text = workload->name(), api = version ? version->name() : ""] {
      return kubernetes::parse_workload(text, api, space);
    });
  } else if (service.mode != ServiceMode::kRecommend) {
    table.fail(fmt::format(R"(needs a workload to {} for, such as "Deployment/web")",
                           service_mode_name(service.mode)));
  }
  // A wrong query must not be able to fill the cluster.
  if (service.mode == ServiceMode::kWrite && service.settings.max_replicas == kMostReplicas)
    table.fail("needs max_replicas, since it writes");
  value.in_place([&] { check_scale_settings(service.settings); });
  return service;
}

void read_services(const JsonValue& tables, const ScaledService& defaults, const std::string& space,
                   ScaleConfig& config) {
  for (const JsonValue& table : tables.members(kMostServices)) {
    ScaledService service = read_service(table, defaults, space);
    if (service.settings.step_ms < config.every_ms) table.fail("its step is shorter than every, in [scale]");
    for (const ScaledService& other : config.services) {
      const bool both_act = other.mode != ServiceMode::kRecommend && service.mode != ServiceMode::kRecommend;
      if (both_act && other.workload && service.workload && other.workload->is(*service.workload))
        table.fail(fmt::format("the service {} scales the same workload", in_quotes(other.name)));
    }
    if (service.mode == ServiceMode::kPublish && !config.listen) config.listen = {"127.0.0.1", 8471};
    config.services.push_back(std::move(service));
  }
}

void read_scale_table(const JsonObject& table, ScaleConfig& config) {
  constexpr Millis kShortestPause = 100;
  if (const auto every = table.find("every"))
    config.every_ms = duration_within(*every, kShortestPause, kHour);
  config.expiry_ms = std::max(4 * config.every_ms, config.expiry_ms);
  if (const auto expiry = table.find("expiry"))
    config.expiry_ms = duration_within(*expiry, 2 * config.every_ms, kDay);
  if (const auto listen = table.find("listen"))
    config.listen = listen->in_place([text = trimmed(listen->text())] { return parse_listen_address(text); });
  if (const auto models = table.find("models")) config.models = config.place.resolve(*models);
}

std::shared_ptr<const JsonDocument> with_checked_top(JsonDocument document,
                                                     const std::filesystem::path& folder) {
  const JsonValue root(document);
  if (has_platform(root)) return read_config(std::move(document), folder).document;
  checked_top(root, Keys{"version", "cluster", "state", "prometheus", "kubernetes", "scale", "services",
                         "database", "serve"});
  return std::make_shared<const JsonDocument>(std::move(document));
}

}  // namespace

std::string_view service_mode_name(ServiceMode mode) { return kModes.at(static_cast<std::size_t>(mode)); }

const ScaledService& ScaleConfig::service(const std::string& name) const {
  Keys names;
  for (const ScaledService& known : services) {
    if (known.name == name) return known;
    names.push_back(known.name);
  }
  throw InputError(document->file, "has no service " + in_quotes(name) + choices_hint(name, names));
}

std::unique_ptr<ServiceMetrics> ScaleConfig::connect_metrics() const {
  return std::make_unique<PromServiceMetrics>(member(JsonValue(*document), "prometheus"), place);
}

ScaleConfig read_scale_config(JsonDocument document, const std::filesystem::path& folder) {
  ScaleConfig config{.document = with_checked_top(std::move(document), folder), .place = {folder}};
  const JsonValue root(*config.document);
  const auto cluster = root.find("cluster");
  config.models = read_state_place(root, config.place).file.parent_path() / "models" /
                  url_escaped(cluster ? cluster->name() : "default");
  if (const auto table = root.find("kubernetes"))
    config.kubernetes = kubernetes::read_settings(*table, config.place);

  ScaledService defaults{.policy = std::string(kDefaultScalePolicy)};
  std::string space;
  if (const auto value = root.find("scale")) {
    const JsonObject table(*value, with_shared_keys({"every", "expiry", "listen", "models"}));
    read_scale_table(table, config);
    read_shared(table, defaults, space);
  }
  if (const auto tables = root.find("services")) read_services(*tables, defaults, space, config);
  if (config.services.empty()) root.fail("has no [services.NAME]; 'berth scale init' derives them from HPAs");
  if (!root.find("prometheus")) root.fail("needs [prometheus], with a url, for its services' queries");
  return config;
}

ScaleConfig load_scale_config(const std::optional<std::filesystem::path>& given) {
  ConfigFile file = read_config_file(given, "write one with 'berth scale init', or name one with --config");
  return read_scale_config(std::move(file.document), file.path.parent_path());
}

}  // namespace berth
