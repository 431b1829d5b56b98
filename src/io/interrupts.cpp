#include "io/interrupts.h"

#include <array>
#include <atomic>
#include <csignal>

namespace berth {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
constexpr int kFatalCount = 3;

std::atomic<int> received = 0;

void handle_with(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

// A closing terminal may hang up more than once, which is no request to abort anything.
extern "C" void note_signal(int signal) {
  if (signal == SIGHUP && received > 0) return;
  if (++received < kFatalCount) return;
  handle_with(signal, SIG_DFL);
  static_cast<void>(std::raise(signal));
}

}  // namespace

Interrupts::Interrupts() {
  received = 0;
  for (const int signal : kSignals) handle_with(signal, note_signal);
}

Interrupts::~Interrupts() {
  for (const int signal : kSignals) handle_with(signal, SIG_DFL);
}

int Interrupts::count() { return received; }

}  // namespace berth
