#include "report/ticker.h"

#include <fmt/core.h>

#include <condition_variable>
#include <mutex>

namespace berth {
namespace {

void tick(const std::stop_token& stop, std::ostream& stream, const std::string& label,
          std::chrono::milliseconds interval) {
  const auto began = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any woken;
  std::string line;
  while (!woken.wait_for(lock, stop, interval, [&stop] { return stop.stop_requested(); })) {
    const auto elapsed = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - began);
    line = fmt::format("{}... {}s", label, elapsed.count());
    stream << '\r' + line << std::flush;
  }
  if (!line.empty()) stream << '\r' + std::string(line.size(), ' ') + '\r' << std::flush;
}

}  // namespace

Ticker::Ticker(std::ostream& stream, const std::string& label, std::chrono::milliseconds interval)
    : thread_(tick, std::ref(stream), label, interval) {}

}  // namespace berth
