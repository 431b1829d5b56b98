#pragma once

namespace berth {

// While it lives, Ctrl-C, SIGTERM and SIGHUP are counted rather than fatal. The third ends the process.
// A closed output only fails the write.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  static int count();
};

}  // namespace berth
