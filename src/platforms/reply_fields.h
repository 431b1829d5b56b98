// Reading a remote system's JSON, which leaves out what is empty. Failures are InputErrors, which
// `read_reply` turns into RemoteErrors.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platforms/connection.h"

namespace berth {

using KeyPath = std::initializer_list<std::string_view>;

// The value at the end of these keys. Absent if any of them is missing or null.
std::optional<JsonValue> find_at(const JsonValue& object, KeyPath keys);

// These are empty where that is absent.
std::string text_at(const JsonValue& object, KeyPath keys);
std::string text_at(const JsonValue& object, std::string_view key);
std::vector<JsonValue> items_at(const JsonValue& object, KeyPath keys);

std::vector<std::string> texts_of(const JsonValue& list);

// The error for a reply that is not ok, with the explanation that `read` finds in its body. A body that
// is not such JSON, like a proxy's page, says no more than the status does.
RemoteError explained_error(const HttpRequest& request, const HttpReply& reply,
                            const std::function<std::string(const JsonValue&)>& read);

}  // namespace berth
