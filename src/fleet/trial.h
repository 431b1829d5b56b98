// Tries moves on the real Fleet and undoes them when it goes out of scope, so that a search
// never copies the fleet. No event may be applied while a trial is open.
#pragma once

#include <span>
#include <vector>

#include "fleet/fleet.h"

namespace berth {

struct Move {
  VmId vm;
  HostId from;
  HostId to;
};

class Trial {
 public:
  explicit Trial(Fleet& fleet) : fleet_(fleet) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { undo_to(0); }

  // As if the whole migration had happened.
  void move(VmId vm, HostId to) {
    moves_.push_back({.vm = vm, .from = fleet_.host_of(vm), .to = to});
    fleet_.set_host(vm, to);
  }

  // Keeps the first `count` moves.
  void undo_to(std::size_t count) {
    for (; moves_.size() > count; moves_.pop_back()) fleet_.set_host(moves_.back().vm, moves_.back().from);
  }

  std::span<const Move> moves() const { return moves_; }

 private:
  Fleet& fleet_;
  std::vector<Move> moves_;
};

}  // namespace berth
