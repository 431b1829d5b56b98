#include "platforms/kubernetes/autoscalers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/phrases.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "platforms/prometheus/selectors.h"

namespace berth::kubernetes {
namespace {

// A pod that turned ready later than this lost its readiness and won it back.
constexpr Millis kLongestStartup = 30 * kMinute;

// What a container, or a whole pod, asks for and may use, by resource.
struct Allowance {
  std::map<std::string, double> requests;
  std::map<std::string, double> limits;
};

struct Pods {
  std::string matchers;                         // PromQL that selects them, and those to come.
  std::map<std::string, Allowance> allowances;  // By container, and the whole pod's under "".
  std::vector<Millis> startups;
};

struct DerivedMetric {
  ScaleMetric metric;
  MetricSource source;
  std::string note;
};

bool is_word_letter(char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; }

// Made-up parts of names have no vowels, which keeps web's pods apart from web-api's.
std::string pod_pattern(const WorkloadId& workload) {
  constexpr std::string_view kMadeUp = "bcdfghjklmnpqrstvwxz2456789";
  constexpr std::size_t kLongestStem = 58;  // A longer one is cut, before five letters are added.
  constexpr std::size_t kLongestHash = 10;
  if (workload.kind == "StatefulSet") return literal_pattern(workload.name) + "-[0-9]+";
  const bool has_hash = workload.kind != "ReplicaSet" && workload.kind != "ReplicationController";
  const std::string stem = literal_pattern((workload.name + '-').substr(0, kLongestStem));
  if (!has_hash) return fmt::format("{}[{}]{{5}}", stem, kMadeUp);
  if (workload.name.size() + kLongestHash + 2 > kLongestStem)
    return fmt::format("{}[-{}]{{5,16}}", stem, kMadeUp);
  return fmt::format("{0}[{1}]{{1,10}}-[{1}]{{5}}", stem, kMadeUp);
}

double quantity(const JsonValue& value) {
  return value.in_place([text = value.label()] { return parse_quantity(text); });
}

Allowance allowance_of(const JsonValue& owner) {
  Allowance allowance;
  for (const char* resource : {"cpu", "memory"}) {
    if (const auto request = find_at(owner, {"resources", "requests", resource}))
      allowance.requests[resource] = quantity(*request);
    if (const auto limit = find_at(owner, {"resources", "limits", resource}))
      allowance.limits[resource] = quantity(*limit);
  }
  return allowance;
}

// A sum holds only if every container has a part in it.
void add_to(std::map<std::string, double>& sums, const std::map<std::string, double>& parts) {
  std::erase_if(sums, [&](const auto& sum) { return !parts.contains(sum.first); });
  for (auto& [resource, sum] : sums) sum += parts.at(resource);
}

std::map<std::string, Allowance> allowances_of(const JsonValue& spec) {
  std::vector<JsonValue> containers = items_at(spec, {"containers"});
  for (const JsonValue& container : items_at(spec, {"initContainers"})) {
    if (text_at(container, "restartPolicy") == "Always") containers.push_back(container);
  }
  const std::map<std::string, double> nothing{{"cpu", 0}, {"memory", 0}};
  Allowance sum{nothing, nothing};
  std::map<std::string, Allowance> allowances;
  for (const JsonValue& container : containers) {
    const Allowance& own = allowances[text_at(container, "name")] = allowance_of(container);
    add_to(sum.requests, own.requests);
    add_to(sum.limits, own.limits);
  }
  // What is set for the whole pod comes first.
  Allowance& whole = allowances[""] = allowance_of(spec);
  whole.requests.merge(sum.requests);
  whole.limits.merge(sum.limits);
  return allowances;
}

std::optional<Millis> startup_of(const JsonValue& pod, Millis created) {
  for (const JsonValue& container : items_at(pod, {"status", "containerStatuses"})) {
    if (count_at(container, {"restartCount"}).value_or(0) > 0) return std::nullopt;
  }
  const std::optional<JsonValue> ready = condition_of(pod, "Ready");
  if (!ready || text_at(*ready, "status") != "True") return std::nullopt;
  const std::optional<JsonValue> since = ready->find("lastTransitionTime");
  if (!since || since->time() < created || since->time() > created + kLongestStartup) return std::nullopt;
  return since->time() - created;
}

Pods read_pods(ApiWorkloads& workloads, const WorkloadId& workload) {
  Pods pods{.matchers = fmt::format("namespace={},pod=~{}", json_quoted(workload.space),
                                    json_quoted(pod_pattern(workload)))};
  const std::string path = workloads.path_of(workload);
  workloads.api().get(path, [&](const JsonValue& object) {
    if (const auto spec = find_at(object, {"spec", "template", "spec"}))
      pods.allowances = allowances_of(*spec);
  });
  std::string selector;
  workloads.api().get(path + "/scale",
                      [&](const JsonValue& scale) { selector = text_at(scale, {"status", "selector"}); });
  if (selector.empty()) return pods;
  Millis newest = 0;
  workloads.api().list("/api/v1/namespaces/" + url_escaped(workload.space) + "/pods",
                       {{"labelSelector", selector}}, [&](const JsonValue& pod) {
                         const Millis created = member(member(pod, "metadata"), "creationTimestamp").time();
                         if (const auto startup = startup_of(pod, created)) pods.startups.push_back(*startup);
                         // A real pod also has the sidecars and defaults that admission gave it.
                         if (created >= newest) pods.allowances = allowances_of(member(pod, "spec"));
                         newest = std::max(newest, created);
                       });
  return pods;
}

// A ready pod without samples counts as an average one, so that a failed scrape does not look like less load.
std::string over_ready_pods(const std::string& per_pod, const Pods& pods) {
  const std::string ready =
      fmt::format(R"(kube_pod_status_ready{{{},condition="true"}} == 1)", pods.matchers);
  return fmt::format("avg({0}\n  and on (pod) {1})\n* count(max by (pod) ({1}))", per_pod, ready);
}

// Each of these throws an InputError that says why the metric cannot be restated.
DerivedMetric resource_metric(const JsonValue& spec, const Pods& pods) {
  const std::string resource = text_at(spec, "name");
  const std::string container = text_at(spec, "container");
  if (resource != "cpu" && resource != "memory") throw InputError("no query is known for " + resource);
  const auto found = pods.allowances.find(container);
  const Allowance allowance = found == pods.allowances.end() ? Allowance() : found->second;
  DerivedMetric derived{.metric = {.name = container.empty() ? resource : container + ' ' + resource}};
  const char* unit = resource == "cpu" ? "cores" : "bytes";
  if (const auto percent = count_at(spec, {"target", "averageUtilization"})) {
    if (!allowance.requests.contains(resource))
      throw InputError("a container has no request for " + resource);
    derived.metric.capacity = allowance.requests.at(resource) * *percent / 100;
    derived.note = fmt::format("The request of {:.12g} {}, times the HPA's target of {}%.",
                               allowance.requests.at(resource), unit, *percent);
  } else {
    derived.metric.capacity = quantity(member(member(spec, "target"), "averageValue"));
    derived.note = fmt::format("The HPA's target, in {}.", unit);
  }
  if (resource == "cpu" && allowance.limits.contains(resource) && allowance.limits.at(resource) > 0)
    derived.source.limit = allowance.limits.at(resource);
  // The series without a container is the pod's own total. One container may be scraped twice.
  const std::string matchers = pods.matchers + (container.empty() ? R"(,container!="",container!="POD")"
                                                                  : ",container=" + json_quoted(container));
  const std::string use = resource == "cpu"
                              ? fmt::format("rate(container_cpu_usage_seconds_total{{{}}}[2m])", matchers)
                              : fmt::format("container_memory_working_set_bytes{{{}}}", matchers);
  derived.source.query =
      over_ready_pods(fmt::format("sum by (pod) (max by (pod, container) (\n    {}))", use), pods);
  return derived;
}

// As Prometheus renames Kubernetes' labels.
std::string label_name(std::string name) {
  std::ranges::replace_if(name, [](char letter) { return !is_word_letter(letter); }, '_');
  return name.empty() || is_digit(name.front()) ? '_' + name : name;
}

std::vector<std::string> matchers_of(const JsonValue& selector) {
  std::vector<std::string> matchers;
  if (const auto labels = selector.find("matchLabels")) {
    for (const JsonValue& label : labels->members())
      matchers.push_back(label_name(std::string(label.key())) + '=' + json_quoted(label.text()));
  }
  for (const JsonValue& expression : items_at(selector, {"matchExpressions"})) {
    const std::string relation = text_at(expression, "operator");
    std::vector<std::string> values;
    for (const JsonValue& value : items_at(expression, {"values"}))
      values.push_back(literal_pattern(value.text()));
    // An absent label is an empty one.
    matchers.push_back(label_name(text_at(expression, "key")) +
                       (relation == "NotIn" || relation == "Exists" ? "!~" : "=~") +
                       json_quoted(fmt::to_string(fmt::join(values, "|"))));
  }
  return matchers;
}

DerivedMetric custom_metric(const JsonValue& spec, const std::string& type, const WorkloadId& workload,
                            const Pods& pods) {
  const std::string name = text_at(spec, {"metric", "name"});
  if (name == "berth_wanted_replicas") throw InputError(name + " is Berth's own");
  if (find_at(spec, {"metric", "selector", "matchLabels", "scaledobject.keda.sh/name"}))
    throw InputError(name + " is KEDA's, so its query is in the ScaledObject");
  const std::optional<JsonValue> target = find_at(spec, {"target", "averageValue"});
  if (!target) throw InputError(name + " has a target that is not per replica");
  std::vector<std::string> matchers{"__name__=" + json_quoted(name)};
  if (type == "Pods") matchers.push_back(pods.matchers);
  if (type == "Object") {
    matchers.push_back(fmt::format("namespace={},{}={}", json_quoted(workload.space),
                                   label_name(lower_case(text_at(spec, {"describedObject", "kind"}))),
                                   json_quoted(text_at(spec, {"describedObject", "name"}))));
  }
  if (const auto selector = find_at(spec, {"metric", "selector"})) {
    for (std::string& matcher : matchers_of(*selector)) matchers.push_back(std::move(matcher));
  }
  const std::string series = fmt::format("{{{}}}", fmt::join(matchers, ","));
  return {.metric = {.name = name, .capacity = quantity(*target)},
          .source = {.query = type == "Pods" ? over_ready_pods("sum by (pod) (" + series + ')', pods)
                                             : "sum(" + series + ')'},
          .note = "The HPA's target. The query is a guess, since the metrics adapter has the real one."};
}

void add_metric(const JsonValue& entry, const WorkloadId& workload, const Pods& pods,
                DerivedService& derived) {
  const std::string type = text_at(entry, "type");
  try {
    const JsonValue spec =
        member(entry, lower_case(type.substr(0, 1)) + type.substr(std::min<std::size_t>(type.size(), 1)));
    DerivedMetric found =
        type.ends_with("Resource") ? resource_metric(spec, pods) : custom_metric(spec, type, workload, pods);
    if (found.metric.capacity <= 0)
      throw InputError(found.metric.name + " has a request or a target of zero");
    std::vector<ScaleMetric>& metrics = derived.service.settings.metrics;
    if (std::ranges::count(metrics, found.metric.name, &ScaleMetric::name) > 0)
      found.metric.name += fmt::format(" {}", metrics.size() + 1);
    // The first metric is the load to forecast, for which memory is a poor choice.
    const auto place = found.metric.name.ends_with("cpu") ? 0 : std::ssize(metrics);
    metrics.insert(metrics.begin() + place, found.metric);
    derived.service.sources.insert(derived.service.sources.begin() + place, found.source);
    derived.metric_notes.insert(derived.metric_notes.begin() + place, found.note);
  } catch (const InputError& error) {
    derived.warnings.push_back(fmt::format("a metric is left out: {}", error.what()));
  }
}

std::optional<RateLimit> rate_limit_of(const JsonValue& behavior, const std::string& direction,
                                       std::vector<std::string>& warnings) {
  const std::vector<JsonValue> policies = items_at(behavior, {direction, "policies"});
  if (policies.empty()) return std::nullopt;
  const std::string choice = text_at(behavior, {direction, "selectPolicy"});
  RateLimit limit{.period_ms = count_at(policies.front(), {"periodSeconds"}).value_or(0) * kSecond};
  bool fits = choice != "Disabled" && (choice != "Min" || policies.size() == 1);
  for (const JsonValue& policy : policies) {
    fits = fits && count_at(policy, {"periodSeconds"}).value_or(0) * kSecond == limit.period_ms;
    const int value = count_at(policy, {"value"}).value_or(0);
    if (text_at(policy, "type") == "Pods") {
      limit.replicas = std::max(limit.replicas, value);
    } else {
      limit.share = std::max(limit.share, value / 100.0);
    }
  }
  if (!fits)
    warnings.push_back(fmt::format("the policies of {} have no counterpart, and are left out", direction));
  // A fall by everything is no limit.
  return fits && (direction == "scaleUp" || limit.share < 1) ? std::optional(limit) : std::nullopt;
}

void read_bounds(const JsonValue& spec, DerivedService& derived) {
  ScaleSettings& settings = derived.service.settings;
  settings.min_replicas = std::clamp(count_at(spec, {"minReplicas"}).value_or(1), 1, kMostReplicas);
  settings.max_replicas =
      std::clamp(count_at(spec, {"maxReplicas"}).value_or(1), settings.min_replicas, kMostReplicas);
  const std::optional<JsonValue> behavior = spec.find("behavior");
  if (!behavior) return;
  // The rate of a series that has stopped sinks for a while before it counts as stale.
  if (const auto window = count_at(*behavior, {"scaleDown", "stabilizationWindowSeconds"}))
    settings.stabilization_ms = std::max(*window * kSecond, derived.service.stale_after_ms);
  settings.rise = rate_limit_of(*behavior, "scaleUp", derived.warnings);
  settings.fall = rate_limit_of(*behavior, "scaleDown", derived.warnings);
}

DerivedService derive(ApiWorkloads& workloads, const JsonValue& autoscaler) {
  const WorkloadId workload = target_of(autoscaler);
  DerivedService derived{.autoscaler = text_at(autoscaler, {"metadata", "name"}),
                         .service = {.workload = workload}};
  Pods pods;
  try {
    pods = read_pods(workloads, workload);
  } catch (const RemoteError& error) {
    if (!error.did_nothing()) throw;
    derived.warnings.emplace_back(error.what());
    return derived;
  }
  read_bounds(member(autoscaler, "spec"), derived);
  for (const JsonValue& entry : items_at(autoscaler, {"spec", "metrics"}))
    add_metric(entry, workload, pods, derived);
  derived.timed_pods = pods.startups.size();
  if (!pods.startups.empty()) {
    // Nine in ten were ready by then.
    std::ranges::sort(pods.startups);
    derived.service.settings.startup_ms =
        std::max(pods.startups[(pods.startups.size() * 9 - 1) / 10], kSecond);
  }
  return derived;
}

}  // namespace

double parse_quantity(std::string_view text) {
  constexpr std::string_view kMultiples = "KMGTPE";
  constexpr std::string_view kDecimal = "num kMGTPE";
  if (const auto plain = plain_number(text)) return *plain;
  const bool binary = text.ends_with('i');
  const std::size_t digits = text.size() - std::min<std::size_t>(text.size(), binary ? 2 : 1);
  const std::optional<double> number = plain_number(text.substr(0, digits));
  const std::size_t place =
      number ? (binary ? kMultiples : kDecimal).find(text[digits]) : std::string_view::npos;
  if (!number || place == std::string_view::npos) throw InputError(in_quotes(text) + " is not a quantity");
  const auto steps = static_cast<double>(place);
  // Dividing keeps 700m at exactly 0.7.
  const double decimal =
      steps < 3 ? *number / std::pow(1000, 3 - steps) : *number * std::pow(1000, steps - 3);
  const double amount = binary ? *number * std::pow(1024, steps + 1) : decimal;
  if (!std::isfinite(amount)) throw InputError(in_quotes(text) + " is too large");
  return amount;
}

std::vector<DerivedService> derive_services(ApiWorkloads& workloads, const std::string& space) {
  std::vector<DerivedService> services;
  workloads.api().list(autoscalers_path(space), {}, [&](const JsonValue& autoscaler) {
    services.push_back(derive(workloads, autoscaler));
  });
  return services;
}

}  // namespace berth::kubernetes
