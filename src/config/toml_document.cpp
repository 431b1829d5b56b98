#include "config/toml_document.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "formats/files/input_file.h"
#include "formats/json/value.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostBytes = std::size_t{4} << 20U;
// toml++ limits the nesting of values but not of dotted keys, and recurses over both.
constexpr std::ptrdiff_t kMostDotsOnLine = 256;
constexpr auto kSecretWords = std::to_array<std::string_view>({"password", "secret", "token"});

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start <= text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

// The likely fix for a line that does not parse, since the parser's words are for programmers.
std::string_view fix_for(std::string_view line, std::string_view complaint) {
  const auto has = [line](std::string_view part) { return line.find(part) != std::string_view::npos; };
  const auto is_about = [complaint](std::string_view part) {
    return complaint.find(part) != std::string_view::npos;
  };
  if (has("\u201c") || has("\u201d") || has("\u2018") || has("\u2019"))
    return "; use straight quotes, not curly ones";
  if (has("\u00a0")) return "; replace the no-break spaces with plain ones";
  if (is_about("escape") || is_about("unicode scalar"))
    return "; a backslash starts an escape, so put the text in single quotes, and write paths with /";
  if (is_about("boolean") || is_about("value type") || is_about("expected digit") ||
      is_about("expected decimal digit"))
    return "; only numbers, dates, true and false go without quotes";
  if (is_about("saw ','")) return "; write decimals with a point, and lists in [ ]";
  if (is_about("saw ';'") || is_about("saw '/'")) return "; a comment begins with #";
  return "";
}

toml::table parse_table(std::string_view text, const std::string& name) {
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (!is_utf8_text(lines[line])) {
      throw InputError(fmt::format("{}:{}", name, line + 1),
                       "is not UTF-8 text; save the file as UTF-8, not as UTF-16 or ANSI");
    }
    if (std::ranges::count(lines[line], '.') > kMostDotsOnLine) {
      throw InputError(fmt::format("{}:{}", name, line + 1),
                       fmt::format("has more than the limit of {} dots; split the line", kMostDotsOnLine));
    }
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
    const std::string written = lower_case(lines[line - 1]);
    // The parser's own words quote what it saw.
    const bool may_be_secret = std::ranges::any_of(
        kSecretWords, [&](std::string_view word) { return written.find(word) != std::string::npos; });
    throw InputError(
        fmt::format("{}:{}", name, line),
        fmt::format("is not valid TOML: {}{}",
                    may_be_secret ? "a key comes once, and text needs quotes" : error.description(),
                    fix_for(written, error.description())));
  }
}

class DocumentBuilder {
 public:
  explicit DocumentBuilder(JsonDocument& document) : document_(document) {}

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than the limit.
  void add(const toml::node& node, std::uint32_t parent, std::string_view key, std::size_t depth) {
    if (depth > limits::kJsonDepth) {
      throw InputError(fmt::format("{}:{}", document_.file, node.source().begin.line),
                       fmt::format("has more than the limit of {} levels of nesting", limits::kJsonDepth));
    }
    const auto self = static_cast<std::uint32_t>(document_.nodes.size());
    JsonNode value = value_of(node);
    value.parent = parent;
    value.key = document_.keys.add(key).number;
    document_.nodes.push_back(value);
    document_.lines.push_back(node.source().begin.line);
    for (const auto& [name, child] : children_of(node)) add(*child, self, name, depth + 1);
    document_.nodes[self].end = static_cast<std::uint32_t>(document_.nodes.size());
  }

 private:
  using Child = std::pair<std::string_view, const toml::node*>;

  // In file order.
  static std::vector<Child> children_of(const toml::node& node) {
    std::vector<Child> children;
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& item : *array) children.emplace_back("", &item);
    } else if (const toml::table* table = node.as_table()) {
      for (const auto& [key, member] : *table) children.emplace_back(key.str(), &member);
      std::ranges::stable_sort(children, {},
                               [](const Child& child) { return child.second->source().begin.line; });
    }
    return children;
  }

  JsonNode value_of(const toml::node& node) {
    if (node.is_table()) return {.kind = JsonKind::kObject};
    if (node.is_array()) return {.kind = JsonKind::kArray};
    if (const auto* flag = node.as_boolean())
      return {.kind = JsonKind::kBoolean, .integer = flag->get() ? 1 : 0};
    if (const auto* integer = node.as_integer())
      return {.kind = JsonKind::kInteger, .integer = integer->get()};
    if (const auto* real = node.as_floating_point()) return {.kind = JsonKind::kReal, .real = real->get()};
    std::ostringstream text;
    if (const auto* string = node.as_string()) text << string->get();
    if (const auto* day = node.as_date()) text << day->get();
    if (const auto* clock = node.as_time()) text << clock->get();
    if (const auto* time = node.as_date_time()) text << time->get();
    const auto start = static_cast<std::uint32_t>(document_.letters.size());
    document_.letters += text.view();
    return {.kind = JsonKind::kText, .text = {start, static_cast<std::uint32_t>(text.view().size())}};
  }

  JsonDocument& document_;
};

void check_values(const JsonDocument& document) {
  for (std::uint32_t index = 1; index < document.nodes.size(); ++index) {
    const JsonValue value(document, index);
    // A table's key may be the name of a host or VM.
    if (value.kind() == JsonKind::kObject) continue;
    const std::string key = lower_case(value.key());
    if (std::ranges::any_of(kSecretWords, [&](std::string_view word) { return key.ends_with(word); })) {
      value.fail(
          fmt::format("a secret may not be written here; name a file that holds it with {0}_file, or an "
                      "environment variable with {0}_env",
                      key));
    }
    if (value.kind() == JsonKind::kReal && !std::isfinite(document.nodes[index].real))
      value.fail("is not a finite number");
  }
}

}  // namespace

JsonDocument read_toml(const std::filesystem::path& path) {
  return parse_toml(read_bytes(path, kMostBytes), path.string());
}

JsonDocument parse_toml(std::string_view text, std::string name) {
  JsonDocument document{.file = std::move(name)};
  DocumentBuilder(document).add(parse_table(text, document.file), 0, "", 0);
  check_values(document);
  return document;
}

}  // namespace berth
