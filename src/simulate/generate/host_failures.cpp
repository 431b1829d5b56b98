#include "simulate/generate/host_failures.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "simulate/generate/draws.h"

namespace berth {

std::vector<HostFailure> draw_failures(const Trace& trace, std::uint64_t seed) {
  std::vector<HostFailure> failures;
  for (const HostId host : trace.hosts.ids()) {
    const HostSpec& spec = trace.hosts[host];
    if (!spec.mtbf_ms) continue;
    ensure(spec.availability > 0, "a host that fails also works at times");
    const double working_s = to_seconds(*spec.mtbf_ms);
    const double repair_s = working_s * (1 - spec.availability) / spec.availability;
    Random random = Random(seed, "host failures").for_item(host.index());
    const auto spell = [&random](double mean_s) {
      return from_seconds(std::ceil(exponential(random, mean_s)));
    };
    for (Millis start = trace.begin + spell(working_s); start < trace.finish;) {
      const Millis end = start + spell(repair_s);
      failures.push_back({.host = host, .start = start, .end = end});
      start = end + spell(working_s);
    }
  }
  std::ranges::stable_sort(failures, {}, &HostFailure::start);
  return failures;
}

}  // namespace berth
