#include "config/serve_config.h"

#include <algorithm>
#include <array>
#include <utility>

#include "config/config_file.h"
#include "config/durations.h"
#include "config/state_config.h"
#include "formats/text.h"

namespace berth::serve {
namespace {

using Keys = std::vector<std::string_view>;

constexpr std::size_t kMostClusters = 200;
constexpr std::size_t kMostWebhooks = 20;
constexpr std::int64_t kMostMoves = 10'000'000;
constexpr double kMostPrice = 1e6;

// Those that each cluster's own file may set again.
Keys loop_keys() {
  Keys keys{"goal", "moves_per_day", "every", "retrain_every", "keep_history", "price_per_kwh", "currency"};
  keys.insert(keys.end(), kCapabilityNames.begin(), kCapabilityNames.end());
  return keys;
}

Keys main_keys() {
  Keys keys = loop_keys();
  keys.insert(keys.end(), {"clusters", "url", "webhooks"});
  keys.insert(keys.end(), listener_keys().begin(), listener_keys().end());
  return keys;
}

void read_duration(const JsonObject& table, std::string_view key, Millis least, Millis most,
                   Millis& duration) {
  if (const auto value = table.find(key)) duration = duration_within(*value, least, most);
}

LoopSettings read_loop_settings(const JsonObject& table, LoopSettings settings) {
  for (std::size_t index = 0; index < kCapabilityNames.size(); ++index) {
    if (const auto value = table.find(kCapabilityNames.at(index)))
      settings.autonomy.at(index) = static_cast<Autonomy>(value->word(kAutonomyNames));
  }
  static constexpr auto kGoals = std::to_array<std::string_view>({"relieve", "even"});
  if (const auto goal = table.find("goal")) settings.goal = static_cast<Goal>(goal->word(kGoals));
  if (const auto moves = table.find("moves_per_day"))
    settings.moves_per_day = moves->whole_number(1, kMostMoves);
  constexpr Millis kYear = 365 * kDay;
  read_duration(table, "every", kSecond, kHour, settings.every_ms);
  read_duration(table, "retrain_every", kHour, kYear, settings.retrain_every_ms);
  // Cool-downs, refusals and the limit on moves all look a day back.
  read_duration(table, "keep_history", 2 * kDay, 100 * kYear, settings.keep_ms);
  if (const auto price = table.find("price_per_kwh")) settings.price_per_kwh = price->number(0, kMostPrice);
  if (const auto currency = table.find("currency")) settings.currency = currency->name();
  return settings;
}

WebhookSettings read_webhook(const JsonValue& value, const ConfigPlace& place) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"url", "url_file", "url_env", "token_file", "token_env", "severity",
                                       "ca_file", "fingerprint", "timeout"});
  const JsonObject table(value, kKeys);
  const auto written = table.find("url");
  const std::optional<std::string> secret = read_secret(table, "url", place);
  if (written.has_value() == secret.has_value()) table.fail("needs one of url, url_file and url_env");
  WebhookSettings webhook{.url = written ? written->name() : secret.value_or(""),
                          .token = read_secret(table, "token", place),
                          .http = read_http_settings(table, place)};
  if (!webhook.url.starts_with("https://") && !webhook.url.starts_with("http://"))
    table.fail("its address must begin with https:// or http://");
  if (const auto severity = table.find("severity"))
    webhook.least = static_cast<Alert::Severity>(severity->word(Alert::kSeverityNames));
  return webhook;
}

void add_cluster(ServeConfig& serve, const JsonValue& entry, const ConfigPlace& place) {
  ServedCluster cluster{.config = entry.in_place([&] { return load_config(place.resolve(entry)); }),
                        .settings = serve.settings};
  const Config& config = cluster.config;
  if (const auto table = config.table("serve"))
    cluster.settings = read_loop_settings(JsonObject(*table, loop_keys()), serve.settings);
  if (const auto services = config.table("services")) services->fail("belong in " + serve.file.string());
  // With a journal of its own, `berth apply` on that file would not see the service's lease.
  if (read_state_place(config.root(), config.place) != serve.state)
    entry.fail("keeps its records elsewhere; give both files the same `state` or [database]");
  if (std::ranges::any_of(serve.clusters,
                          [&](const ServedCluster& other) { return other.config.cluster == config.cluster; }))
    entry.fail("is the second file for the cluster " + in_quotes(config.cluster));
  serve.clusters.push_back(std::move(cluster));
}

// Without a platform, no other reader would notice a misspelt table.
void check_bare_top(const JsonValue& root) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"version", "state", "database", "serve"});
  const JsonObject top = checked_top(root, kKeys);
  if (const auto table = top.find("serve");
      !table || !table->find("clusters") || member(*table, "clusters").items().empty())
    top.fail("has nothing to serve: give it a platform's table, [services], or `clusters` in [serve]");
}

}  // namespace

ServeConfig load_serve_config(const std::optional<std::filesystem::path>& given) {
  const auto [path, document] = read_config_file(
      given, "write one with 'berth init', name one with --config, or try 'berth serve --demo'");
  const JsonValue root(document);
  ServeConfig serve{.file = path};
  const ConfigPlace place{serve.file.parent_path()};
  if (!has_platform(root) && !root.find("services")) check_bare_top(root);
  serve.state = read_state_place(root, place);

  std::vector<JsonValue> others;
  if (const auto value = root.find("serve")) {
    const JsonObject table(*value, main_keys());
    serve.settings = read_loop_settings(table, {});
    serve.listener = read_listener_settings(table, place);
    if (const auto url = table.find("url")) serve.url = read_url(*url);
    if (const auto clusters = table.find("clusters")) others = clusters->items(kMostClusters);
    if (const auto webhooks = table.find("webhooks")) {
      for (const JsonValue& webhook : webhooks->items(kMostWebhooks))
        serve.webhooks.push_back(read_webhook(webhook, place));
    }
  }
  if (has_platform(root)) serve.clusters.push_back({read_config(document, place.folder), serve.settings});
  for (const JsonValue& entry : others) add_cluster(serve, entry, place);
  return serve;
}

}  // namespace berth::serve
