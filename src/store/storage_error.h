#pragma once

#include "base/error.h"

namespace berth {

// The records cannot be read or written. The text holds neither a connection string nor a bound value.
// A write whose connection broke as it was being committed may have taken effect.
class StorageError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace berth
