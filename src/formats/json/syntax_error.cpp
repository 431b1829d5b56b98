#include "formats/json/syntax_error.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/files/input_file.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr auto kNowhere = std::string_view::npos;

bool starts_comment(char letter) { return letter == '/' || letter == '#'; }

// The parser's own words, without its codes and its echo of the input, which may be of any length.
std::string_view parser_cause(std::string_view complaint) {
  if (complaint.find("out_of_range") < complaint.find(']')) return "the number is too large";
  constexpr std::string_view kLead = " - ";
  if (const std::size_t lead = complaint.find(kLead); lead != kNowhere)
    complaint.remove_prefix(lead + kLead.size());
  return complaint.substr(0, complaint.find("; last read"));
}

// `rest` starts at the letter that stopped the parser.
std::string_view cause_at(std::string_view before, std::string_view rest, std::string_view complaint) {
  if (rest.empty()) return "the file ends too early; it may be cut short, or lack a closing bracket";
  const std::string_view cause = parser_cause(complaint);
  if (cause.find("UTF-8") != kNowhere) return "this is not UTF-8 text; save the file as UTF-8 JSON";
  if (cause.starts_with("invalid string")) return cause;
  if (starts_comment(rest.front()) && cause == "invalid literal") return "JSON allows no comments";
  const std::size_t previous = before.find_last_not_of(kSpaces);
  if (previous != kNowhere && before[previous] == ',' && (rest.front() == ']' || rest.front() == '}'))
    return "JSON allows no comma before a closing bracket";
  if (cause == "invalid literal")
    return "expected a number, true, false, null, or text in straight double quotes";
  // The parser names only the bracket, though a comma is what is usually missing.
  if (cause.ends_with("expected '}'")) return "expected a comma or }";
  if (cause.ends_with("expected ']'")) return "expected a comma or ]";
  return cause;
}

}  // namespace

InputError json_syntax_error(const std::string& file, std::string_view text, std::size_t bytes_read,
                             std::string_view complaint, std::string_view expected) {
  const std::size_t stop = bytes_read - 1 - (text.size() - without_mark(text).size());
  text = without_mark(text);
  const std::size_t first = text.find_first_not_of(kSpaces);
  if (first == kNowhere) return {file, fmt::format("is empty; expected {} in JSON", expected)};
  if (text[first] != '{' && text[first] != '[' && !starts_comment(text[first])) {
    const std::string_view line = text.substr(first, text.find_first_of("\r\n", first) - first);
    const bool table = line.find_first_of(",;\t|") != kNowhere && line.find('{') == kNowhere;
    return {file, table ? fmt::format("looks like a table; expected {} in JSON", expected)
                        : fmt::format("does not start with {{; expected {} in JSON", expected)};
  }

  const std::string_view before = text.substr(0, stop);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto column = std::ssize(line) - std::ranges::count_if(line, continues_character) + 1;
  return {fmt::format("{}: line {}, column {}", file, std::ranges::count(before, '\n') + 1, column),
          std::string(cause_at(before, text.substr(before.size()), complaint))};
}

}  // namespace berth
