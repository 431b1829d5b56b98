// What Placement knows of each hypervisor, with its nested providers counted in.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "platforms/openstack/session.h"

namespace berth::openstack {

struct Stock {
  std::int64_t total = 0;
  std::int64_t reserved = 0;
  double ratio = 1;

  std::int64_t usable() const { return total - reserved; }
};

struct Offer {
  std::map<std::string, Stock> stocks;  // By resource class.
  std::set<std::string> traits;
};

class Placement {
 public:
  // By the id of each of `hypervisors` that Placement has. Of the traits it gives the custom ones and
  // `traits`, since each takes a request.
  std::map<std::string, Offer> read_offers(Session& session, const std::set<std::string>& hypervisors,
                                           const std::set<std::string>& traits);

 private:
  struct Provider {
    std::string root;
    std::int64_t generation = 0;
    std::map<std::string, Stock> stocks;
  };

  void read_providers(Session& session, const std::set<std::string>& hypervisors);

  std::map<std::string, Provider> providers_;
};

}  // namespace berth::openstack
