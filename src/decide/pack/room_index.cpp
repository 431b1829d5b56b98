#include "decide/pack/room_index.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

constexpr std::size_t kMaxLevels = 64;

}  // namespace

RoomIndex::RoomIndex(const Fleet& fleet)
    : fleet_(fleet),
      cpus_(fleet.host_count()),
      memory_(fleet.host_count()),
      occupied_(fleet.host_count() / kWordBits + 1),
      empty_(occupied_),
      counted_(fleet.host_count()) {}

void RoomIndex::set(Bits& bits, HostId host, bool value) {
  const std::uint64_t bit = std::uint64_t{1} << (host.index() % kWordBits);
  std::uint64_t& word = bits[host.index() / kWordBits];
  word = value ? word | bit : word & ~bit;
}

void RoomIndex::refile(HostId host) {
  const bool on = fleet_.state(host) == HostState::kOn;
  const bool occupied = fleet_.occupied(host);
  set(occupied_, host, on && occupied);
  set(empty_, host, on && !occupied);
  cpus_.set_free(host, fleet_.free(host).cpus);
  memory_.set_free(host, fleet_.free(host).memory);
  if (counted_[host] == occupied) return;
  counted_[host] = occupied;
  occupied ? ++occupied_hosts_ : --occupied_hosts_;
}

RoomIndex::Levels::Levels(std::size_t hosts) : free_(hosts, -1) { at_least(0); }

void RoomIndex::Levels::set_free(HostId host, std::int64_t free) {
  const std::int64_t was = std::exchange(free_[host], free);
  const auto first = std::ranges::upper_bound(amounts_, std::min(was, free)) - amounts_.begin();
  for (std::size_t level = first; level < amounts_.size() && amounts_[level] <= std::max(was, free); ++level)
    set(hosts_[level], host, free > was);
}

const RoomIndex::Bits& RoomIndex::Levels::at_least(std::int64_t amount) {
  const auto above = std::ranges::upper_bound(amounts_, amount) - amounts_.begin();
  if (above > 0 && (amounts_[above - 1] == amount || amounts_.size() == kMaxLevels)) return hosts_[above - 1];
  Bits bits(free_.size() / kWordBits + 1);
  for (const HostId host : free_.ids()) set(bits, host, free_[host] >= amount);
  amounts_.insert(amounts_.begin() + above, amount);
  return *hosts_.insert(hosts_.begin() + above, std::move(bits));
}

}  // namespace berth
