// The sizes of VM that a fleet is asked for, and how much of a host's free room they can use.
#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "decide/state_archive.h"
#include "fleet/fleet.h"

namespace berth {

struct Shape {
  MilliCpus cpus = 0;
  Mebibytes memory = 0;
  double share = 0;  // Of the cpus requested.
};

class ShapeTally {
 public:
  void add(const Resources& size);
  // Lets earlier requests count for less.
  void fade();
  std::vector<Shape> commonest() const;

  void exchange_state(StateArchive& archive);

 private:
  std::map<std::pair<MilliCpus, Mebibytes>, double> cpus_;
};

void exchange_shapes(StateArchive& archive, const std::string& name, std::vector<Shape>& shapes);

// Immutable, so safe to share.
class UsableRoom {
 public:
  // Without shapes, all free cpus are usable.
  UsableRoom() = default;
  UsableRoom(std::vector<Shape> shapes, const Fleet& fleet);

  const std::vector<Shape>& shapes() const { return shapes_; }

  // The thousandths of a cpu that coming requests are expected to fill soon, in room that is not negative.
  float in(float free_cpus, float free_memory) const {
    if (cells_.empty()) return free_cpus;
    // The half keeps a whole number of steps from rounding down.
    const int row = std::min(static_cast<int>((free_cpus + 0.5F) * per_cpu_step_), rows_ - 1);
    const int column = std::min(static_cast<int>((free_memory + 0.5F) * per_memory_step_), columns_ - 1);
    return cells_[row * columns_ + column];
  }
  float in(const Resources& free) const {
    return free.covers({}) ? in(static_cast<float>(free.cpus), static_cast<float>(free.memory)) : 0;
  }

 private:
  std::vector<Shape> shapes_;
  float per_cpu_step_ = 0;
  float per_memory_step_ = 0;
  int rows_ = 0;
  int columns_ = 0;
  std::vector<float> cells_;
};

}  // namespace berth
