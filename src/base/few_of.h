#pragma once

#include <string>
#include <vector>

#include "base/phrases.h"

namespace berth {

// "a, b, c and 4 more"
inline std::string few_of(std::vector<std::string> names) {
  constexpr std::size_t kFew = 5;
  if (names.size() > kFew + 1) {
    names[kFew] = std::to_string(names.size() - kFew) + " more";
    names.resize(kFew + 1);
  }
  return list_text(names);
}

}  // namespace berth
