// Who asks a living cluster for VMs, and how those VMs behave. Every figure is invented.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "fleet/resources.h"
#include "fleet/use_book.h"
#include "simulate/generate/day_shapes.h"

namespace berth {

// A day that is scaled at the weekend.
struct Week {
  DayShape day;
  double weekend = 1;

  double activity(Millis time) const;
};

struct Tenant {
  std::string_view name;
  std::string_view vm_prefix;
  double vms_per_host = 0;  // Running, on average.
  Millis shortest_life = 0;
  Millis longest_life = 0;
  Resources smallest;  // Its other size is twice this.
  Week requests;
  Week load;
  double idle_share = 0;  // Of a VM's cpus.
  double busy_share = 0;
};

// The first also owns the VMs that stay for good.
std::span<const Tenant> tenants();

// When one tenant asks for VMs.
class RequestStream {
 public:
  RequestStream(const Tenant& tenant, std::size_t hosts, Millis from, Random random);

  struct Request {
    const Tenant* tenant = nullptr;
    Millis time = 0;
    Millis life_ms = 0;
    Resources size;
  };

  Millis next_time() const { return next_; }
  Request take();

  static double requests_per_ms(const Tenant& tenant, std::size_t hosts);

 private:
  void wait();

  const Tenant* tenant_;
  Random random_;
  double busiest_gap_ms_;
  Millis next_;
};

// What one VM uses. It is worked out from the time, so a history of any length takes no room.
class VmLoad {
 public:
  // The noise is counted from `origin`, so that a seed gives the same load in any week.
  VmLoad(const Tenant& tenant, Resources size, Millis origin, const Random& tenant_noise, Random own);

  VmUse at(Millis time) const;
  // It uses nearly all its cpus. Surges that ended before `forget_before` are dropped.
  void surge(Millis from, Millis until, Millis forget_before);

 private:
  struct Surge {
    Millis from;
    Millis until;
  };

  const Tenant* tenant_;
  Resources size_;
  Millis origin_;
  Random tenant_noise_;
  Random own_noise_;
  double appetite_;
  double memory_share_;
  std::vector<Surge> surges_;
};

}  // namespace berth
