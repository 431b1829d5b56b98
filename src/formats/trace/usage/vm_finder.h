#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/name_index.h"
#include "formats/text.h"

namespace berth {

// Finds a VM by its exact id or, if no other id differs from it only in case, in any case.
class VmFinder {
 public:
  explicit VmFinder(const NameIndex& ids) : ids_(ids) {}

  std::optional<std::uint32_t> find(std::string_view name) {
    if (const auto exact = ids_.find(name)) return exact;
    if (by_lower_case_.empty()) {
      for (std::uint32_t vm = 0; vm < ids_.size(); ++vm) {
        const auto [entry, is_new] = by_lower_case_.emplace(lower_case(trimmed(ids_.name(vm))), vm);
        if (!is_new) entry->second.reset();
      }
    }
    const auto found = by_lower_case_.find(lower_case(name));
    return found == by_lower_case_.end() ? std::nullopt : found->second;
  }

 private:
  const NameIndex& ids_;
  std::unordered_map<std::string, std::optional<std::uint32_t>> by_lower_case_;
};

}  // namespace berth
