#include "report/facts.h"

#include <fmt/format.h>

#include "report/json.h"

namespace berth {
namespace {

template <typename Value>
std::string text_of(const Value& value) {
  return dump(Json(value), -1);
}

std::string text_of(const std::vector<TextMembers>& objects) {
  std::vector<std::string> texts;
  texts.reserve(objects.size());
  for (const TextMembers& object : objects) {
    std::vector<std::string> members;
    members.reserve(object.size());
    for (const auto& [key, text] : object) members.push_back(text_of(key) + ": " + text_of(text));
    texts.push_back(fmt::format("{{{}}}", fmt::join(members, ", ")));
  }
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace

std::string facts_json(const Facts& facts) {
  std::string text = R"({"version": 1)";
  for (const auto& [key, fact] : facts)
    text += ", " + text_of(key) + ": " + std::visit([](const auto& value) { return text_of(value); }, fact);
  return text + "}\n";
}

}  // namespace berth
