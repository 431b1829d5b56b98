// The checks of `berth doctor`.
#pragma once

#include <vector>

#include "platforms/proxmox/survey.h"

namespace berth::proxmox {

std::vector<Diagnosis> diagnose_cluster(Api& api, Survey& survey);

}  // namespace berth::proxmox
