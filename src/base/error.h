#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

namespace berth {

// Something that the user supplied is wrong. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  // `place` is a file, "file:line", a key or a flag.
  InputError(const std::string& place, const std::string& cause) : runtime_error(place + ": " + cause) {}
};

[[noreturn]] void fail_invariant(const char* expectation, const std::source_location& where);

// Throws std::logic_error in every build: acting on a broken model is worse than stopping.
inline void ensure(bool holds, const char* expectation,
                   const std::source_location& where = std::source_location::current()) {
  if (!holds) fail_invariant(expectation, where);
}

}  // namespace berth
