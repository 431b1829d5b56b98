// A sign of life on a terminal, for work that cannot say how far it has got.
#pragma once

#include <chrono>
#include <ostream>
#include <string>
#include <thread>

namespace berth {

// Redraws "Forecasting... 12s" from a thread of its own, and erases it on destruction. Quick work shows
// nothing. While it lives, nothing else may write to the stream.
class Ticker {
 public:
  Ticker(std::ostream& stream, const std::string& label,
         std::chrono::milliseconds interval = std::chrono::seconds(1));

 private:
  std::jthread thread_;
};

}  // namespace berth
