#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "fleet/snapshot.h"
#include "formats/text.h"

namespace berth::serve {

// Looks for a part of a name, in either case. An empty one finds nothing.
class Search {
 public:
  explicit Search(std::string_view wanted) : wanted_(lower_case(trimmed(wanted))) {}

  bool is_empty() const { return wanted_.empty(); }
  bool is_in(const std::string& text) const {
    return !is_empty() && lower_case(text).find(wanted_) != std::string::npos;
  }
  bool finds(const SnapshotVm& vm) const {
    return is_in(vm.spec.name) || is_in(vm.spec.display_name) || is_in(vm.tenant);
  }
  bool finds(const HostSpec& host) const {
    return is_in(host.name) || is_in(host.rack) ||
           std::ranges::any_of(host.tags, [this](const std::string& tag) { return is_in(tag); });
  }

 private:
  std::string wanted_;
};

}  // namespace berth::serve
