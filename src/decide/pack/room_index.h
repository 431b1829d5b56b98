// Lists the hosts that have room for a size, in host order, by one bit per host for each amount of cpus
// or memory that has been asked for. Not thread-safe.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "fleet/fleet.h"

namespace berth {

class RoomIndex {
 public:
  explicit RoomIndex(const Fleet& fleet);

  // Call it for each host that has changed, before a search.
  void refile(HostId host);
  std::size_t occupied_hosts() const { return occupied_hosts_; }

  // Calls `visit` for the hosts that are on, are occupied or not, and have `need` free, until it returns
  // false.
  template <typename Visit>
  void search(const Resources& need, bool occupied, const Visit& visit) {
    const Bits& cpus = cpus_.at_least(need.cpus);
    const Bits& memory = memory_.at_least(need.memory);
    const Bits& kind = occupied ? occupied_ : empty_;
    for (std::size_t word = 0; word < kind.size(); ++word) {
      for (std::uint64_t bits = kind[word] & cpus[word] & memory[word]; bits != 0; bits &= bits - 1) {
        const HostId host(word * kWordBits + std::countr_zero(bits));
        if (cpus_.free(host) >= need.cpus && memory_.free(host) >= need.memory && !visit(host)) return;
      }
    }
  }

 private:
  using Bits = std::vector<std::uint64_t>;
  static constexpr std::size_t kWordBits = 64;

  // One resource.
  class Levels {
   public:
    explicit Levels(std::size_t hosts);

    std::int64_t free(HostId host) const { return free_[host]; }
    void set_free(HostId host, std::int64_t free);
    // The hosts with that much free. Once there are many levels, it may add some that have less.
    const Bits& at_least(std::int64_t amount);

   private:
    IdVector<HostId, std::int64_t> free_;
    std::vector<std::int64_t> amounts_;  // Rising.
    std::vector<Bits> hosts_;            // For each amount.
  };

  static void set(Bits& bits, HostId host, bool value);

  const Fleet& fleet_;
  Levels cpus_;
  Levels memory_;
  Bits occupied_;
  Bits empty_;
  IdVector<HostId, bool> counted_;
  std::size_t occupied_hosts_ = 0;
};

}  // namespace berth
