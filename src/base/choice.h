// Finds the entry of a registry that the user has named.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace berth {

// Throws an InputError that lists the names. `kind` is what an entry is: "policy".
template <typename Entry>
const Entry& find_choice(std::span<const Entry> entries, std::string_view name, std::string_view kind) {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw InputError(fmt::format("unknown {} \"{}\"; choose from {}", kind, name, fmt::join(names, ", ")));
}

}  // namespace berth
