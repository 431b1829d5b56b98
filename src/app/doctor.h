#pragma once

#include <vector>

#include "config/config.h"

namespace berth {

struct Checkup {
  std::vector<Diagnosis> findings;
  bool connection_failed = false;
};

// Checks the files, the connections and the readiness to migrate. It only reads the cluster.
Checkup examine(Config config);

}  // namespace berth
