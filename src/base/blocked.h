#pragma once

#include <stdexcept>

namespace berth {

// What was asked for is sound, but may not be done now. The message says why, and what would help.
class Blocked : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace berth
