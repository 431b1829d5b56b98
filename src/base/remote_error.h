#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace berth {

// Another system failed, or could not be reached. The message names it and the cause, and no secret.
class RemoteError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    kUnreachable,  // No answer came in time. What was asked for may have been done.
    kBroken,       // It failed inside, or its answer made no sense. The same doubt holds.
    kDenied,       // The credential is wrong, or lacks a right. Nothing was done.
    kRefused,      // It understood, and said no. Nothing was done.
  };

  RemoteError(Kind kind, const std::string& place, const std::string& cause)
      : runtime_error(place + ": " + cause), kind_(kind) {}

  Kind kind() const { return kind_; }
  bool did_nothing() const { return kind_ == Kind::kDenied || kind_ == Kind::kRefused; }

 private:
  Kind kind_;
};

}  // namespace berth
