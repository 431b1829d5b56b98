#include "io/service_signals.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>

namespace berth {
namespace {

// Unlike the standard library's, it may be posted from a signal handler.
sem_t arrived;
std::atomic<bool> stop_asked = false;

extern "C" void note_wish(int signal) {
  if (signal != SIGHUP) {
    stop_asked = true;
    static_cast<void>(std::signal(SIGINT, SIG_DFL));
    static_cast<void>(std::signal(SIGTERM, SIG_DFL));
  }
  sem_post(&arrived);
}

// A closed log must not end the service. Ignoring the signal would pass on to its subprocesses.
extern "C" void overlook(int /*signal*/) {}

}  // namespace

ServiceSignals::ServiceSignals() {
  sem_init(&arrived, 0, 0);
  stop_asked = false;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) static_cast<void>(std::signal(signal, note_wish));
  static_cast<void>(std::signal(SIGPIPE, overlook));
}

ServiceSignals::~ServiceSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) static_cast<void>(std::signal(signal, SIG_DFL));
  sem_destroy(&arrived);
}

ServiceSignals::Wish ServiceSignals::wait() {
  while (sem_wait(&arrived) != 0) {
  }
  return stop_asked ? Wish::kStop : Wish::kReload;
}

}  // namespace berth
