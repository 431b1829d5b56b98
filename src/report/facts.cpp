#include "report/facts.h"

#include "report/json.h"

namespace berth {
namespace {

std::string value_text(const Fact& fact) {
  return std::visit([](const auto& value) { return dump(Json(value), -1); }, fact);
}

}  // namespace

std::string facts_json(const Facts& facts) {
  std::string text = R"({"version": 1)";
  for (const auto& [key, fact] : facts) text += ", " + dump(Json(key), -1) + ": " + value_text(fact);
  return text + "}\n";
}

}  // namespace berth
