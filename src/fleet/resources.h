#pragma once

#include <algorithm>

#include "base/units.h"

namespace berth {

// An amount of each resource that VMs are allocated.
struct Resources {
  MilliCpus cpus = 0;
  Mebibytes memory = 0;

  constexpr Resources& operator+=(const Resources& other) {
    cpus += other.cpus;
    memory += other.memory;
    return *this;
  }
  constexpr Resources& operator-=(const Resources& other) {
    cpus -= other.cpus;
    memory -= other.memory;
    return *this;
  }
  friend constexpr Resources operator+(Resources left, const Resources& right) { return left += right; }
  friend constexpr Resources operator-(Resources left, const Resources& right) { return left -= right; }
  constexpr bool operator==(const Resources&) const = default;

  constexpr bool covers(const Resources& need) const { return cpus >= need.cpus && memory >= need.memory; }
};

// The least that covers both.
constexpr Resources most_of(const Resources& one, const Resources& other) {
  return {std::max(one.cpus, other.cpus), std::max(one.memory, other.memory)};
}

}  // namespace berth
