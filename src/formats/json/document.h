// A parsed JSON file. Read it through JsonValue and JsonObject.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "formats/name_index.h"

namespace berth {

enum class JsonKind : std::uint8_t { kNull, kBoolean, kInteger, kReal, kText, kArray, kObject };

struct JsonNode {
  struct Letters {
    std::uint32_t start;
    std::uint32_t size;
  };

  JsonKind kind = JsonKind::kNull;
  std::uint32_t parent = 0;
  std::uint32_t end = 0;  // The node after its last descendant.
  std::uint32_t key = 0;  // If its parent is an object.
  union {
    std::int64_t integer = 0;  // Or a boolean.
    double real;
    Letters text;
  };
};

// Flat, since a tree with an allocation per value takes several times the time and memory.
struct JsonDocument {
  std::string file;
  std::vector<JsonNode> nodes;  // In file order, so the root is first.
  NameIndex keys;
  std::string letters;
  std::vector<std::uint32_t> lines;  // For each node, where they are known. Otherwise empty.
};

// `expected` says what the file should be, such as "a snapshot". Throws InputError for bad syntax,
// a repeated key, or a file above the limits.
JsonDocument read_json(const std::filesystem::path& path, std::string_view expected);

// The same for text that came from elsewhere. Errors call it `name`.
JsonDocument parse_json(std::string_view text, std::string name, std::string_view expected);

// `text` as a JSON string, with its quotes.
std::string json_quoted(std::string_view text);

}  // namespace berth
