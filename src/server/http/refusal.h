#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/route.h"

namespace berth::serve {

inline Response refusal(int status, std::string_view message,
                        std::vector<std::pair<std::string, std::string>> headers = {}) {
  return {
      .status = status, .body = "{\"error\":" + json_quoted(message) + "}\n", .headers = std::move(headers)};
}

}  // namespace berth::serve
