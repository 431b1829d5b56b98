// Strict, typed access to one value of a JSON document.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/units.h"
#include "formats/json/document.h"
#include "formats/limits.h"

namespace berth {

// A view, valid while its document is. Every failure is an InputError such as
// `cluster.json: vms[3] ("db1").cpus: -2 is negative`.
class JsonValue {
 public:
  explicit JsonValue(const JsonDocument& document, std::uint32_t node = 0)
      : document_(&document), node_(node) {}

  JsonKind kind() const { return node().kind; }
  // Of a member of an object.
  std::string_view key() const { return document_->keys.name(node().key); }

  std::vector<JsonValue> items(std::size_t most = limits::kJsonValues) const;
  // In file order, null ones included.
  std::vector<JsonValue> members(std::size_t most = limits::kJsonValues) const;
  // Absent if the key is missing or null, or this is no object.
  std::optional<JsonValue> find(std::string_view key) const;

  bool boolean() const;
  std::string_view text() const;
  // Text, or the digits of a whole number.
  std::string label() const;
  // A label that is not blank.
  std::string name() const;
  double number(double least, double most) const;
  std::int64_t whole_number(std::int64_t least, std::int64_t most) const;
  MilliCpus cpus() const;
  Mebibytes gib() const;
  Millis time() const;      // Seconds, or a date.
  Millis duration() const;  // Seconds, or text such as "30d".
  double share() const;     // 0.05 or "5%".

  // The position in `words` of this text, in any case.
  std::size_t word(std::span<const std::string_view> words) const;

  // Calls `parse`, and puts this value's place before the cause in any InputError.
  template <typename Parse>
  auto in_place(const Parse& parse) const {
    try {
      return parse();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
  [[noreturn]] void fail(const std::string& cause) const;
  // The file, any line, and the path, as failures name them.
  std::string place() const;

 private:
  const JsonNode& node() const { return document_->nodes[node_]; }
  std::string_view letters() const;
  std::vector<JsonValue> children(std::size_t most) const;
  std::string path() const;
  std::string step_from_parent() const;
  std::string description() const;
  [[noreturn]] void fail_type(std::string_view expected) const;

  const JsonDocument* document_;
  std::uint32_t node_;
};

// `; did you mean cpus?` if `typed` is nearly one of `known`, and otherwise the list of them.
std::string choices_hint(std::string_view typed, std::span<const std::string_view> known);

}  // namespace berth
