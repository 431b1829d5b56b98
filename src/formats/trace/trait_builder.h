// Collects one feature of a trace, a VM at a time.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "formats/name_index.h"
#include "formats/trace/trace.h"

namespace berth {

class TraitBuilder {
 public:
  explicit TraitBuilder(std::string name) : trait_{.name = std::move(name)} {}

  // The next VM's cell, which may be empty.
  void add(std::string_view text);

  TraitColumn finish() &&;

 private:
  TraitColumn trait_;
  NameIndex values_;
};

}  // namespace berth
