#include "platforms/reply_fields.h"

namespace berth {

std::optional<JsonValue> find_at(const JsonValue& object, KeyPath keys) {
  std::optional<JsonValue> value = object;
  for (const std::string_view key : keys) value = value ? value->find(key) : std::nullopt;
  return value;
}

std::string text_at(const JsonValue& object, KeyPath keys) {
  const std::optional<JsonValue> value = find_at(object, keys);
  return value ? value->label() : "";
}

std::string text_at(const JsonValue& object, std::string_view key) { return text_at(object, KeyPath{key}); }

std::vector<JsonValue> items_at(const JsonValue& object, KeyPath keys) {
  const std::optional<JsonValue> value = find_at(object, keys);
  return value ? value->items() : std::vector<JsonValue>();
}

std::vector<std::string> texts_of(const JsonValue& list) {
  std::vector<std::string> texts;
  for (const JsonValue& item : list.items()) texts.push_back(item.label());
  return texts;
}

RemoteError explained_error(const HttpRequest& request, const HttpReply& reply,
                            const std::function<std::string(const JsonValue&)>& read) {
  try {
    const JsonDocument document = parse_json(reply.body, "its reply", "an object");
    return http_error(request, reply, read(JsonValue(document)));
  } catch (const InputError&) {
    return http_error(request, reply);
  }
}

}  // namespace berth
