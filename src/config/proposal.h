#pragma once

#include <string>

#include "fleet/snapshot.h"

namespace berth {

// [defaults] and [hosts.NAME] with ratios and reserves under which the running cluster fits, and the
// reasoning in comments. `snapshot` is the platform's own, without overrides.
std::string proposed_tables(const Snapshot& snapshot);

}  // namespace berth
