#include "server/route.h"

#include <fmt/core.h>

#include <charconv>

#include "base/error.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth::serve {

std::optional<std::string> Request::text(std::string_view key) const {
  const auto found = query.find(key);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> Request::whole_number(std::string_view key, std::int64_t least,
                                                  std::int64_t most) const {
  const auto given = text(key);
  if (!given) return std::nullopt;
  std::int64_t number = 0;
  const char* const last = given->data() + given->size();
  const auto [end, failure] = std::from_chars(given->data(), last, number);
  if (failure != std::errc() || end != last || number < least || number > most) {
    throw InputError(std::string(key),
                     fmt::format("{} is not a whole number from {} to {}", in_quotes(*given), least, most));
  }
  return number;
}

std::optional<std::int64_t> Request::duration(std::string_view key) const {
  const auto given = text(key);
  if (!given) return std::nullopt;
  try {
    return parse_duration(*given);
  } catch (const InputError& error) {
    throw InputError(std::string(key), error.what());
  }
}

JsonDocument Request::json() const {
  // The parser would take it for the end.
  if (body.find('\0') != std::string::npos) throw InputError("the body", "holds a zero byte");
  return parse_json(body.empty() ? std::string_view("{}") : body, "the body", "an object");
}

}  // namespace berth::serve
