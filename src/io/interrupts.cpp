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

// Ctrl-C also ends a `tee` that takes the output. Ignoring the signal would pass on to subprocesses.
extern "C" void overlook_broken_pipe(int /*signal*/) {}

}  // namespace

Interrupts::Interrupts() {
  received = 0;
  for (const int signal : kSignals) handle_with(signal, note_signal);
  handle_with(SIGPIPE, overlook_broken_pipe);
}

Interrupts::~Interrupts() {
  for (const int signal : kSignals) handle_with(signal, SIG_DFL);
  handle_with(SIGPIPE, SIG_DFL);
}

int Interrupts::count() { return received; }

}  // namespace berth
