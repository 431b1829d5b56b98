#include "platforms/prometheus/selectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "formats/json/document.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr auto kBeforeLabels =
    std::to_array<std::string_view>({"by", "without", "on", "ignoring", "group_left", "group_right"});
constexpr auto kOperators =
    std::to_array<std::string_view>({"and", "or", "unless", "bool", "offset", "atan2", "inf", "nan"});

bool is_name_letter(char letter) {
  return is_letter(letter) || is_digit(letter) || letter == '_' || letter == ':';
}

// Takes a name, a number, a string or one other character off the front, after any spaces and comments.
std::string_view take_token(std::string_view& rest) {
  while (!rest.empty() && (rest.front() == '#' || static_cast<unsigned char>(rest.front()) <= ' '))
    rest.remove_prefix(rest.front() == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
  if (rest.empty()) return {};
  const char first = rest.front();
  std::size_t size = 1;
  if (is_name_letter(first)) {
    while (size < rest.size() && is_name_letter(rest[size])) ++size;
  } else if (first == '"' || first == '\'' || first == '`') {
    while (size < rest.size() && rest[size] != first) size += rest[size] == '\\' && first != '`' ? 2 : 1;
    size = std::min(size + 1, rest.size());
  }
  const std::string_view token = rest.substr(0, size);
  rest.remove_prefix(size);
  return token;
}

// Up to and including `last`.
std::string take_until(std::string_view& rest, std::string_view last) {
  std::string taken;
  for (std::string_view token; token != last && !rest.empty(); taken += token) token = take_token(rest);
  return taken;
}

bool is_among(std::string_view token, std::span<const std::string_view> words) {
  return std::ranges::count(words, lower_case(token)) > 0;
}

}  // namespace

std::string first_selector(std::string_view query) {
  while (!query.empty()) {
    const std::string_view token = take_token(query);
    if (token == "{") return '{' + take_until(query, "}");
    if (token == "[") take_until(query, "]");
    if (token.empty() || !is_name_letter(token.front()) || is_digit(token.front())) continue;
    std::string_view ahead = query;
    const std::string_view next = take_token(ahead);
    if (next == "(" && is_among(token, kBeforeLabels)) take_until(query, ")");
    // A function, or an aggregation with its labels first.
    if (next == "(" || is_among(next, kBeforeLabels) || is_among(token, kBeforeLabels) ||
        is_among(token, kOperators))
      continue;
    return std::string(token) + (next == "{" ? take_until(query, "}") : "");
  }
  return {};
}

std::string narrowed_selector(std::string selector, std::string_view label,
                              const std::vector<std::string>& values) {
  if (selector.ends_with('}')) {
    selector.pop_back();
  } else {
    selector += '{';
  }
  if (!selector.ends_with('{') && !selector.ends_with(',')) selector += ',';
  std::vector<std::string> patterns;
  for (const std::string& value : values) patterns.push_back(literal_pattern(value));
  return fmt::format("{}{}=~{}}}", selector, label, json_quoted(fmt::to_string(fmt::join(patterns, "|"))));
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

}  // namespace berth
