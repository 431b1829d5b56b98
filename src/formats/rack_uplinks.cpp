#include "formats/rack_uplinks.h"

#include <fmt/core.h>

#include "base/error.h"
#include "formats/text.h"

namespace berth {

void RackUplinks::add(const HostSpec& host, double gbps) {
  if (host.rack.empty()) throw InputError("is the speed of a rack's uplink, so the host needs a rack");
  const Stated& first = by_rack_.try_emplace(host.rack, Stated{gbps, host.name}).first->second;
  if (first.gbps == gbps) return;
  throw InputError(fmt::format("{} differs from the {} of host {}, and rack {} has only one uplink", gbps,
                               first.gbps, in_quotes(first.host), in_quotes(host.rack)));
}

void RackUplinks::apply_to(HostSpec& host) const {
  if (const auto found = by_rack_.find(host.rack); found != by_rack_.end())
    host.uplink_gbps = found->second.gbps;
}

}  // namespace berth
