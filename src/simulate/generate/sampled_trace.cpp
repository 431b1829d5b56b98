#include "simulate/generate/sampled_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace berth {

Trace start_sampled_trace(std::int64_t days) {
  Trace trace{.begin = kFirstMonday, .finish = kFirstMonday + days * kDay, .dated = true, .synthetic = true};
  for (Millis time = trace.begin; time < trace.finish; time += kUsageStep) trace.usage.times.push_back(time);
  trace.usage.end = trace.finish;
  return trace;
}

void add_usage_columns(Trace& trace) {
  constexpr std::size_t kMostCells = 100'000'000;
  UsageTable& usage = trace.usage;
  const std::size_t cells = usage.times.size() * trace.vms.size();
  if (cells > kMostCells) {
    throw InputError(fmt::format("cpu.csv would have {} cells, and the limit is {}; lower --days or --hosts",
                                 cells, kMostCells));
  }
  for (std::uint32_t vm = 0; vm < trace.vms.size(); ++vm) usage.vms.push_back(vm);
  usage.percents.assign(cells, std::numeric_limits<float>::quiet_NaN());
}

void set_percent(UsageTable& usage, std::size_t row, std::size_t vm, double percent) {
  usage.percents[row * usage.vms.size() + vm] =
      static_cast<float>(std::round(std::clamp(percent, 0.0, 100.0)));
}

}  // namespace berth
