#include "base/error.h"

#include <fmt/core.h>

namespace berth {

void fail_invariant(const char* expectation, const std::source_location& where) {
  throw std::logic_error(
      fmt::format("expected that {} ({}:{})", expectation, where.file_name(), where.line()));
}

}  // namespace berth
