// Tries changes on the real Fleet and undoes them when it goes out of scope, so that a search
// never copies the fleet. Trials may nest. No event may be applied while one is open.
#pragma once

#include <span>
#include <vector>

#include "fleet/fleet.h"

namespace berth {

// A VM's move, or where `vm` is none, a change of state of the host `to`.
struct Change {
  VmId vm;
  HostId from;
  HostId to;
  HostState was = HostState::kOn;
  HostState becomes = HostState::kOn;

  bool is_move() const { return static_cast<bool>(vm); }
  bool powers_off() const { return !vm && becomes == HostState::kOff; }
};

class Trial {
 public:
  explicit Trial(Fleet& fleet) : fleet_(fleet) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { undo_to(0); }

  // As if the whole migration had happened. `to` may be none, to take the VM off its host.
  void move(VmId vm, HostId to) {
    changes_.push_back({.vm = vm, .from = fleet_.host_of(vm), .to = to});
    fleet_.set_host(vm, to);
  }

  void set_state(HostId host, HostState state) {
    changes_.push_back({.to = host, .was = fleet_.state(host), .becomes = state});
    fleet_.set_state(host, state);
  }

  // Keeps the first `count` changes.
  void undo_to(std::size_t count) {
    for (; changes_.size() > count; changes_.pop_back()) {
      const Change& last = changes_.back();
      last.vm ? fleet_.set_host(last.vm, last.from) : fleet_.set_state(last.to, last.was);
    }
  }

  std::span<const Change> changes() const { return changes_; }

 private:
  Fleet& fleet_;
  std::vector<Change> changes_;
};

}  // namespace berth
