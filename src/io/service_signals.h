#pragma once

#include <cstdint>

namespace berth {

// While it lives, SIGHUP asks for a reload, and Ctrl-C or SIGTERM for a stop. A second of those ends the
// process.
class ServiceSignals {
 public:
  enum class Wish : std::uint8_t { kReload, kStop };

  ServiceSignals();
  ServiceSignals(const ServiceSignals&) = delete;
  ServiceSignals& operator=(const ServiceSignals&) = delete;
  ~ServiceSignals();

  static Wish wait();
};

}  // namespace berth
