#include "formats/json/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "formats/files/input_file.h"
#include "formats/json/syntax_error.h"
#include "formats/json/value.h"
#include "formats/limits.h"

namespace berth {
namespace {

// Receives nlohmann's SAX events.
class DocumentBuilder {
 public:
  DocumentBuilder(JsonDocument& document, std::string_view text, std::string_view expected)
      : document_(document), text_(text), expected_(expected) {}

  bool null() { return add({.kind = JsonKind::kNull}); }
  bool boolean(bool value) { return add({.kind = JsonKind::kBoolean, .integer = value ? 1 : 0}); }
  bool number_integer(std::int64_t value) { return add({.kind = JsonKind::kInteger, .integer = value}); }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? number_integer(static_cast<std::int64_t>(value))
                                              : number_float(static_cast<double>(value), {});
  }
  bool number_float(double value, std::string_view /*digits*/) {
    return add({.kind = JsonKind::kReal, .real = value});
  }
  bool string(std::string_view text) {
    const auto start = static_cast<std::uint32_t>(document_.letters.size());
    document_.letters += text;
    return add({.kind = JsonKind::kText, .text = {start, static_cast<std::uint32_t>(text.size())}});
  }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool key(std::string_view name) {
    key_ = document_.keys.add(name).number;
    if (key_ == limits::kJsonKeys) exceed(limits::kJsonKeys, "different keys");
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(JsonKind::kObject); }
  bool start_array(std::size_t /*size*/) { return open(JsonKind::kArray); }
  bool end_array() {
    document_.nodes[container_].end = node_count();
    container_ = document_.nodes[container_].parent;
    --depth_;
    return true;
  }
  bool end_object() {
    note_repeated_key();
    return end_array();
  }

  bool parse_error(std::size_t bytes_read, std::string_view /*token*/, const std::exception& error) const {
    throw json_syntax_error(document_.file, text_, bytes_read, error.what(), expected_);
  }

  // Only a whole document can give a value's path.
  void refuse_repeated_key() const {
    if (repeated_ != 0) JsonValue(document_, repeated_).fail("the key is given twice");
  }

 private:
  std::uint32_t node_count() const { return static_cast<std::uint32_t>(document_.nodes.size()); }

  bool add(JsonNode node) {
    if (node_count() == limits::kJsonValues) exceed(limits::kJsonValues, "values");
    node.parent = container_;
    node.end = node_count() + 1;
    node.key = key_;
    document_.nodes.push_back(node);
    return true;
  }

  bool open(JsonKind kind) {
    if (++depth_ > limits::kJsonDepth) exceed(limits::kJsonDepth, "levels of nesting");
    add({.kind = kind});
    container_ = node_count() - 1;
    return true;
  }

  void note_repeated_key() {
    latest_use_.resize(document_.keys.size());
    const std::vector<JsonNode>& nodes = document_.nodes;
    for (std::uint32_t member = container_ + 1; member < nodes.size(); member = nodes[member].end) {
      const std::uint32_t earlier = std::exchange(latest_use_[nodes[member].key], member);
      if (earlier != 0 && nodes[earlier].parent == container_ && repeated_ == 0) repeated_ = member;
    }
  }

  [[noreturn]] void exceed(std::size_t limit, std::string_view what) const {
    throw InputError(document_.file, fmt::format("has more than the limit of {} {}", limit, what));
  }

  JsonDocument& document_;
  std::string_view text_;
  std::string_view expected_;
  std::uint32_t container_ = 0;
  std::size_t depth_ = 0;
  std::uint32_t key_ = 0;
  // Nodes, of which zero means none, since the root has no key.
  std::vector<std::uint32_t> latest_use_;  // For each key.
  std::uint32_t repeated_ = 0;
};

}  // namespace

JsonDocument read_json(const std::filesystem::path& path, std::string_view expected) {
  InputFile file(path, limits::kJsonBytes);
  std::string text;
  for (std::size_t checked = 0; file.append_block(text); checked = text.size()) {
    // The parser would take a zero byte for the end of the file.
    if (text.find('\0', checked) != std::string::npos)
      throw InputError(
          file.name(),
          "is not UTF-8 text; save the file as UTF-8 JSON, not as UTF-16, which PowerShell's > writes");
  }
  return parse_json(text, file.name(), expected);
}

std::string json_quoted(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

JsonDocument parse_json(std::string_view text, std::string name, std::string_view expected) {
  JsonDocument document{.file = std::move(name)};
  // Untouched memory is free, whereas growing copies every node into fresh pages.
  constexpr std::size_t kBytesPerValue = 8;
  document.nodes.reserve(std::min(text.size() / kBytesPerValue, limits::kJsonValues));
  DocumentBuilder builder(document, text, expected);
  ensure(nlohmann::json::sax_parse(text, &builder), "the JSON parser either finishes or throws");
  builder.refuse_repeated_key();
  return document;
}

}  // namespace berth
