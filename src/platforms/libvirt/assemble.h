// From what each host says to one snapshot.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "platforms/libvirt/survey.h"

namespace berth::libvirt {

// `surveys` are in order of id.
Snapshot assemble(std::span<const Survey> surveys, const Settings& settings,
                  std::vector<std::string>& warnings);

}  // namespace berth::libvirt
