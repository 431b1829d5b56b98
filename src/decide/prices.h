// What things cost, in one currency. Policies weigh by these, and the simulator charges by them.
#pragma once

namespace berth {

// A web VM's response time degrades when its host's CPU use passes each of these.
inline constexpr double kWebSlowLoad = 0.6;
inline constexpr double kWebVerySlowLoad = 0.8;

struct Prices {
  double per_kwh = 0.20;
  double batch_wait_per_hour = 0.10;  // For each hour that a batch VM waits for a host.
  double missed_deadline = 1;
  double web_slow_per_hour = 0.005;
  double web_very_slow_per_hour = 0.05;
  double web_down_per_hour = 1;
};

}  // namespace berth
