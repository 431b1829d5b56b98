#pragma once

#include <cstdint>
#include <string_view>

#include "formats/json/value.h"
#include "formats/name_index.h"

namespace berth {

// The ids in one of a snapshot's lists, in which each entry must have its own.
class ListedIds {
 public:
  // `list` is its key, and must outlive this.
  explicit ListedIds(std::string_view list) : list_(list) {}

  // Throws an InputError at `place` if the id was seen before.
  void add(std::string_view id, const JsonValue& place);
  // Throws InputError unless `reference` is one of the ids.
  std::uint32_t position(const JsonValue& reference) const;

 private:
  std::string_view list_;
  NameIndex ids_;
};

}  // namespace berth
