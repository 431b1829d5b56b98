// A rack has one uplink, which any of its hosts may state. Traces and snapshots share this rule.
#pragma once

#include <map>
#include <string>

#include "fleet/specs.h"

namespace berth {

class RackUplinks {
 public:
  // Throws an InputError that holds only the cause, if `host` has no rack or its rack another speed.
  void add(const HostSpec& host, double gbps);

  // Gives `host` the uplink of its rack, if one was stated.
  void apply_to(HostSpec& host) const;

 private:
  struct Stated {
    double gbps;
    std::string host;
  };

  std::map<std::string, Stated> by_rack_;
};

}  // namespace berth
