// Which hosts' CPUs can take over a guest.
#pragma once

#include <optional>
#include <string>

#include "platforms/libvirt/survey.h"

namespace berth::libvirt {

struct CpuNeed {
  std::string label;  // For people.
  std::string vendor;
  bool exact = false;  // The guest sees the host's own CPU, so the target's must be the same.
  std::string model;   // The host's, where `exact`.
  Names features;

  // "cpu:Skylake-Server-3fa2c1d0", where the digits stand for the rest.
  std::string tag() const;
  bool met_by(const Survey& host) const;
};

// Absent where any host of the right architecture will do.
std::optional<CpuNeed> cpu_need(const SeenDomain& guest, const Survey& host);

}  // namespace berth::libvirt
