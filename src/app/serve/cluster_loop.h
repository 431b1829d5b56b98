// One cluster's loop: it looks, and where this replica is the owner, attends to each duty. It starts no
// thread, so a virtual clock can drive it too.
#pragma once

#include <memory>

#include "app/serve/cluster_board.h"
#include "app/serve/estate.h"
#include "app/serve/loop_context.h"

namespace berth::serve {

// With a placement desk of its own.
std::shared_ptr<ClusterBoard> new_board(const ClusterSource& source);

class ClusterLoop {
 public:
  ClusterLoop(ClusterSource source, std::shared_ptr<ClusterBoard> board, LoopContext context);
  ClusterLoop(const ClusterLoop&) = delete;
  ClusterLoop& operator=(const ClusterLoop&) = delete;
  ~ClusterLoop();

  // Does whatever is due, and returns once no action is under way. Failures become alerts.
  void step();

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace berth::serve
