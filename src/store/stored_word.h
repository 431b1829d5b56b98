#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "store/database.h"

namespace berth {

// The value that a word in the records stands for. `names` are in the enum's order.
template <typename Enum>
Enum named(std::span<const std::string_view> names, const std::string& name, const Database& records) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw StorageError(records.path().string(), "holds the unknown word \"" + name + '"');
  return static_cast<Enum>(found - names.begin());
}

}  // namespace berth
