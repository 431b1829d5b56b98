#include "server/openapi.h"

#include <yaml-cpp/yaml.h>

#include "report/json.h"

namespace berth::serve {
namespace {

Json as_json(const YAML::Node& node) {
  if (node.IsScalar()) {
    // An unquoted scalar has this tag, and is a number or a boolean if it reads as one.
    const Json typed = node.Tag() == "?" ? Json::parse(node.Scalar(), nullptr, false) : Json();
    return typed.is_number() || typed.is_boolean() ? typed : Json(node.Scalar());
  }
  if (node.IsSequence()) return array_json(node, as_json);
  if (!node.IsMap()) return {};
  Json object = Json::object();
  for (const auto& member : node) object[member.first.Scalar()] = as_json(member.second);
  return object;
}

}  // namespace

const std::string& openapi_json() {
  static const std::string text = [] {
    Json document = Json::object();
    for (const YAML::Node& part : YAML::LoadAll(std::string(kApiDescriptions)))
      document.update(as_json(part), true);
    return dump(document, 1) + '\n';
  }();
  return text;
}

}  // namespace berth::serve
