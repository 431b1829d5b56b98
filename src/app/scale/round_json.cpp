#include "app/scale/round_json.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "formats/json/document.h"
#include "formats/text.h"

namespace berth {
namespace {

// In the order of ScaleAction.
constexpr auto kActionNames =
    std::to_array<std::string_view>({"none", "recommended", "published", "kept", "written", "held"});

}  // namespace

std::string number_json(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::to_string(*number) : "null";
}

std::string round_members(const ServiceReport& report) {
  const std::optional<ScaleDecision>& decision = report.decision;
  std::vector<std::string> problems;
  for (const std::string& problem : report.problems) problems.push_back(json_quoted(problem));
  return fmt::format(
      R"("action": "{}", "replicas": {}, "ready": {}, "wanted": {}, "load": {}, "forecast": {}, "basis": {}, )"
      R"("reason": {}, "problems": [{}])",
      kActionNames.at(static_cast<std::size_t>(report.action)), number_json(report.replicas),
      number_json(report.ready), decision ? fmt::to_string(decision->replicas) : "null",
      number_json(report.load), number_json(decision ? decision->forecast : std::nullopt),
      decision ? json_quoted(scale_mode_name(decision->mode)) : "null",
      decision ? json_quoted(decision->reason) : "null", fmt::join(problems, ", "));
}

std::string gist_of(std::string problem) {
  std::erase_if(problem, is_digit);
  return problem;
}

}  // namespace berth
