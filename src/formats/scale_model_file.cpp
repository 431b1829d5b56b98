#include "formats/scale_model_file.h"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "formats/files/output_file.h"
#include "formats/json/object.h"

namespace berth {
namespace {

// Rises whenever the layout or the meaning of either list of numbers changes.
constexpr std::int64_t kVersion = 1;
constexpr std::array<std::string_view, 8> kKeys{"version", "policy",  "step_ms", "startup_ms",
                                                "metrics", "queries", "state",   "model"};

std::vector<double> numbers_of(const JsonValue& list) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  std::vector<double> numbers;
  for (const JsonValue& item : list.items()) numbers.push_back(item.number(-kLargest, kLargest));
  return numbers;
}

std::string quoted_list(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  for (const std::string& text : texts) quoted.push_back(json_quoted(text));
  return fmt::to_string(fmt::join(quoted, ", "));
}

}  // namespace

void write_scale_model(const std::filesystem::path& path, const SavedScaler& saved) {
  OutputFile file(path);
  // fmt writes the shortest digits that read back as the same number.
  file.write(fmt::format(
      "{{\"version\": {}, \"policy\": {}, \"step_ms\": {}, \"startup_ms\": {},\n"
      " \"metrics\": [{}],\n \"queries\": [{}],\n \"state\": [{}],\n \"model\": [{}]}}\n",
      kVersion, json_quoted(saved.policy), saved.step_ms, saved.startup_ms, quoted_list(saved.metrics),
      quoted_list(saved.queries), fmt::join(saved.state, ","), fmt::join(saved.model, ",")));
  file.commit();
}

SavedScaler read_scale_model(const std::filesystem::path& path) {
  const JsonDocument document = read_json(path, "a scaling model");
  refuse_newer_version(JsonValue(document), kVersion);
  const JsonObject root(JsonValue(document), kKeys);
  SavedScaler saved{.policy = root.at("policy").name(),
                    .step_ms = root.at("step_ms").whole_number(1, kNever),
                    .startup_ms = root.at("startup_ms").whole_number(0, kNever),
                    .model = numbers_of(root.at("model")),
                    .state = numbers_of(root.at("state"))};
  for (const JsonValue& name : root.at("metrics").items()) saved.metrics.emplace_back(name.text());
  for (const JsonValue& query : root.at("queries").items()) saved.queries.emplace_back(query.text());
  return saved;
}

}  // namespace berth
