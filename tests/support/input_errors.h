#pragma once

#include <gmock/gmock.h>

#include "base/error.h"

namespace berth {

// Matches a callable that throws an InputError whose message holds each of `parts`.
template <typename... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace berth
