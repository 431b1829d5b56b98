#include <fmt/core.h>

#include <algorithm>

#include "config/scale_config.h"
#include "formats/text.h"
#include "formats/values.h"
#include "report/text.h"

namespace berth {
namespace {

constexpr const char* kHead = R"(# Services for 'berth scale run'. docs/kubernetes.md describes every key.
version = 1
# Models are kept under this name.
cluster = {}

[prometheus]
url = {}
# token_file = "prometheus.token"

[kubernetes]
{}
[scale]
# For every service, unless it says otherwise. "publish" gives the count to an HPA, and "write" sets it.
mode = "recommend"
# These capacities already hold the HPAs' targets. If you raise one to all that a replica can serve,
# give that service a lower reactive_target, such as "70%".
reactive_target = "100%"
)";

// TOML's strings take JSON's escapes, and one more character needs one.
std::string toml_quoted(std::string_view text) {
  std::string written;
  for (const char letter : json_quoted(text))
    written += letter == '\x7f' ? "\\u007f" : std::string(1, letter);
  return written;
}

std::string toml_key(const std::string& name) {
  const bool bare = std::ranges::all_of(
      name, [](char letter) { return is_letter(letter) || is_digit(letter) || letter == '-'; });
  return bare ? name : toml_quoted(name);
}

// Without escapes if it can be, so that it can be pasted into Prometheus.
std::string toml_query(const std::string& query) {
  const bool plain = std::ranges::all_of(query, [](char letter) {
    return letter == '\n' || (letter >= ' ' && letter <= '~' && letter != '\'');
  });
  if (!plain) return toml_quoted(query);
  return query.find('\n') == std::string::npos ? '\'' + query + '\'' : "'''\n" + query + "'''";
}

std::string rate_line(std::string_view key, const std::optional<RateLimit>& limit) {
  if (!limit) return {};
  return fmt::format("{} = {{ replicas = {}, share = \"{:.0f}%\", period = \"{}s\" }}\n", key,
                     limit->replicas, limit->share * 100, seconds_text(limit->period_ms));
}

std::string service_tables(const kubernetes::DerivedService& derived) {
  const ScaledService& service = derived.service;
  const ScaleSettings& settings = service.settings;
  const WorkloadId workload = service.workload.value_or(WorkloadId());
  const std::string key = "services." + toml_key(service.name);
  std::string text = fmt::format("\n# From the HPA {}.\n", printable(derived.autoscaler));
  for (const std::string& warning : derived.warnings) text += fmt::format("# Note: {}\n", printable(warning));
  text += fmt::format("[{}]\nnamespace = {}\nworkload = {}\n", key, toml_quoted(workload.space),
                      toml_quoted(workload.kind + '/' + workload.name));
  if (workload.api_version != "apps/v1")
    text += fmt::format("api_version = {}\n", toml_quoted(workload.api_version));
  text += fmt::format("min_replicas = {}\nmax_replicas = {}\n", settings.min_replicas, settings.max_replicas);
  text += derived.timed_pods == 0
              ? "# A guess, since no pod showed how long it took to turn ready.\n"
              : fmt::format("# From creation to readiness, by {}.\n", count_text(derived.timed_pods, "pod"));
  text += fmt::format("startup = \"{}s\"\n", seconds_text(settings.startup_ms));
  if (settings.stabilization_ms != ScaleSettings().stabilization_ms)
    text += fmt::format("stabilization = \"{}s\"\n", seconds_text(settings.stabilization_ms));
  text += rate_line("rise", settings.rise) + rate_line("fall", settings.fall);
  for (std::size_t index = 0; index < service.sources.size(); ++index) {
    const MetricSource& source = service.sources[index];
    text += fmt::format("\n[[{}.metrics]]\nname = {}\nquery = {}\n# {}\ncapacity = {:.12g}\n", key,
                        toml_quoted(settings.metrics[index].name), toml_query(source.query),
                        derived.metric_notes[index], settings.metrics[index].capacity.value_or(0));
    if (source.limit)
      text += fmt::format("# Near this limit, use is only a lower bound on demand.\nlimit = {:.12g}\n",
                          *source.limit);
  }
  return text;
}

}  // namespace

std::string ScaleStarter::text() const {
  std::string access =
      kubeconfig.empty() ? "" : fmt::format("kubeconfig = {}\n", toml_quoted(kubeconfig.string()));
  if (!context.empty())
    access += fmt::format("# In a pod, leave this table empty to use its service account.\ncontext = {}\n",
                          toml_quoted(context));
  std::string text = fmt::format(kHead, toml_quoted(context.empty() ? "default" : context),
                                 toml_quoted(prometheus_url), access);
  for (const kubernetes::DerivedService& derived : services) text += service_tables(derived);
  return text;
}

}  // namespace berth
