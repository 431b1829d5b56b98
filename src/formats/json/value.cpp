#include "formats/json/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {

std::vector<JsonValue> JsonValue::children(std::size_t most) const {
  constexpr std::size_t kUsualCount = 16;
  std::vector<JsonValue> found;
  found.reserve(kUsualCount);
  for (std::uint32_t child = node_ + 1; child < node().end; child = document_->nodes[child].end) {
    if (found.size() == most) fail(fmt::format("has more than the limit of {} entries", most));
    found.emplace_back(*document_, child);
  }
  return found;
}

std::vector<JsonValue> JsonValue::items(std::size_t most) const {
  if (kind() != JsonKind::kArray) fail_type("a list in [ ]");
  return children(most);
}

std::vector<JsonValue> JsonValue::members(std::size_t most) const {
  if (kind() != JsonKind::kObject) fail_type("an object in { }");
  return children(most);
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  if (kind() != JsonKind::kObject) return std::nullopt;
  for (std::uint32_t child = node_ + 1; child < node().end; child = document_->nodes[child].end) {
    const JsonValue member(*document_, child);
    if (member.key() == key && member.kind() != JsonKind::kNull) return member;
  }
  return std::nullopt;
}

bool JsonValue::boolean() const {
  if (kind() == JsonKind::kText && (letters() == "true" || letters() == "false"))
    fail(fmt::format("expected true or false, not {}; remove the quotes", description()));
  if (kind() != JsonKind::kBoolean) fail_type("true or false");
  return node().integer != 0;
}

std::string_view JsonValue::letters() const {
  return std::string_view(document_->letters).substr(node().text.start, node().text.size);
}

std::string_view JsonValue::text() const {
  if (kind() != JsonKind::kText) fail_type("text in quotes");
  if (letters().size() > limits::kJsonTextBytes)
    fail(fmt::format("is longer than the limit of {} bytes", limits::kJsonTextBytes));
  return letters();
}

std::string JsonValue::label() const {
  return kind() == JsonKind::kInteger ? std::to_string(node().integer) : std::string(text());
}

std::string JsonValue::name() const {
  std::string name = label();
  if (trimmed(name).empty()) fail("is empty");
  return name;
}

double JsonValue::number(double least, double most) const {
  if (kind() == JsonKind::kText && plain_number(trimmed(letters())))
    fail(fmt::format("expected a number, not {}; remove the quotes", description()));
  if (kind() != JsonKind::kInteger && kind() != JsonKind::kReal) fail_type("a number");
  const double value = kind() == JsonKind::kReal ? node().real : static_cast<double>(node().integer);
  return in_place([=] { return checked_number(value, least, most); });
}

std::int64_t JsonValue::whole_number(std::int64_t least, std::int64_t most) const {
  const double value = number(static_cast<double>(least), static_cast<double>(most));
  if (value != std::floor(value)) fail_type("a whole number");
  return std::llround(value);
}

MilliCpus JsonValue::cpus() const { return from_cpus(number(0, limits::kCpus)); }

Mebibytes JsonValue::gib() const { return from_gib(number(0, limits::kGibibytes)); }

Millis JsonValue::time() const {
  if (kind() == JsonKind::kText) return in_place([written = text()] { return parse_time(written); });
  constexpr double kAny = std::numeric_limits<double>::max();
  return in_place([seconds = number(-kAny, kAny)] { return checked_time(seconds); });
}

Millis JsonValue::duration() const {
  if (kind() != JsonKind::kText) return from_seconds(number(0, limits::kSeconds));
  const std::string_view written = text();
  return in_place([written] { return parse_duration(written); });
}

double JsonValue::share() const {
  const std::string written =
      kind() == JsonKind::kText ? std::string(text()) : fmt::to_string(number(0, limits::kPercent));
  return in_place([&] { return parse_share(written); });
}

std::size_t JsonValue::word(std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, lower_case(trimmed(text())));
  if (found == words.end()) fail(in_quotes(text()) + " is unknown" + choices_hint(text(), words));
  return found - words.begin();
}

std::string JsonValue::step_from_parent() const {
  const JsonValue parent(*document_, node().parent);
  if (parent.kind() == JsonKind::kObject) {
    constexpr std::size_t kLongestPlainKey = 40;
    const bool plain =
        !key().empty() && key().size() <= kLongestPlainKey && std::ranges::all_of(key(), [](char letter) {
          return is_letter(letter) || is_digit(letter) || letter == '_';
        });
    return (parent.node_ == 0 ? "" : ".") + (plain ? std::string(key()) : in_quotes(key()));
  }
  const std::vector<JsonValue> siblings = parent.items();
  std::string step =
      fmt::format("[{}]", std::ranges::find(siblings, node_, &JsonValue::node_) - siblings.begin());
  // People find an entry by its id, not by counting.
  const std::optional<JsonValue> id = find("id");
  if (id && id->kind() == JsonKind::kText) step += fmt::format(" ({})", in_quotes(id->letters()));
  if (id && id->kind() == JsonKind::kInteger) step += fmt::format(" ({})", id->node().integer);
  return step;
}

std::string JsonValue::path() const {
  std::string steps;
  for (JsonValue value = *this; value.node_ != 0; value.node_ = value.node().parent)
    steps.insert(0, value.step_from_parent());
  return steps;
}

std::string JsonValue::description() const {
  switch (kind()) {
    case JsonKind::kBoolean:
      return node().integer != 0 ? "true" : "false";
    case JsonKind::kInteger:
      return fmt::format("the number {}", node().integer);
    case JsonKind::kReal:
      return fmt::format("the number {:#}", node().real);
    case JsonKind::kText:
      return "the text " + in_quotes(letters());
    case JsonKind::kArray:
      return "a list";
    case JsonKind::kObject:
      return "an object";
    case JsonKind::kNull:
      break;
  }
  return "null";
}

std::string JsonValue::place() const {
  if (node_ == 0) return document_->file;
  if (document_->lines.empty()) return document_->file + ": " + path();
  return fmt::format("{}:{}: {}", document_->file, document_->lines[node_], path());
}

void JsonValue::fail(const std::string& cause) const { throw InputError(place(), cause); }

void JsonValue::fail_type(std::string_view expected) const {
  fail(fmt::format("expected {}, not {}", expected, description()));
}

std::string choices_hint(std::string_view typed, std::span<const std::string_view> known) {
  const std::string words = column_key(typed);
  auto meant = std::ranges::find(known, words);
  if (meant == known.end())
    meant = std::ranges::find_if(known, [&](std::string_view name) { return is_near_miss(words, name); });
  // As in "memory", which lacks its unit.
  if (meant == known.end())
    meant = std::ranges::find_if(known, [&](std::string_view name) { return name.starts_with(words + '_'); });
  return meant == known.end() ? fmt::format("; expected one of {}", fmt::join(known, ", "))
                              : fmt::format("; did you mean {}?", *meant);
}

}  // namespace berth
