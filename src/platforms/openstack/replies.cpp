#include "platforms/openstack/replies.h"

#include "formats/text.h"

namespace berth::openstack {
namespace {

// Placement begins with a paragraph that only spells out the status.
std::string last_paragraph(const std::string& text) {
  const std::size_t gap = text.substr(0, text.find_last_not_of(" \n")).rfind("\n\n");
  return gap == std::string::npos ? text : std::string(trimmed(text.substr(gap + 2)));
}

// Placement sends {"errors": [{"detail": ...}]}, and the others {KIND: {"message": ...}}.
std::string explanation(const HttpReply& reply) {
  try {
    const JsonDocument document = parse_json(reply.body, "the reply", "an object");
    for (const JsonValue& fault : JsonValue(document).members()) {
      if (fault.kind() != JsonKind::kArray) return text_or_empty(fault, "message");
      if (const auto errors = fault.items(); !errors.empty())
        return last_paragraph(text_or_empty(errors.front(), "detail"));
    }
    return {};
  } catch (const InputError&) {
    return {};  // A proxy's page, which says no more than its status does.
  }
}

}  // namespace

std::string text_or_empty(const JsonValue& object, std::string_view key) {
  const auto value = object.find(key);
  return value ? value->label() : std::string();
}

std::vector<std::string> texts_of(const JsonValue& list) {
  std::vector<std::string> texts;
  for (const JsonValue& item : list.items()) texts.push_back(item.label());
  return texts;
}

void expect_success(const HttpRequest& request, const HttpReply& reply) {
  if (!reply.ok()) throw http_error(request, reply, explanation(reply));
}

}  // namespace berth::openstack
