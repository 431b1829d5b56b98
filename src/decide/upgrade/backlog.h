// Each host's pending upgrades, in the order that they should run.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decide/upgrade/campaign.h"

namespace berth {

// A deadline this near outranks every priority.
inline constexpr Millis kPromotionMs = 30 * kDay;

// Lower goes first. A prerequisite is as urgent as what waits for it.
struct Urgency {
  Millis near_deadline = kNever;
  std::int64_t lowness = 0;  // Of its priority.
  Millis deadline = kNever;
  std::int64_t recency = 0;  // Minus the whole months since its type last ran on the host.

  auto operator<=>(const Urgency&) const = default;
};

class Backlog {
 public:
  // Throws an InputError that names a cycle of prerequisites.
  explicit Backlog(const Campaign& campaign);

  // Prerequisites first, then by urgency, then the shortest first.
  std::span<const std::size_t> of(HostId host) const { return queues_[host]; }
  std::span<const std::size_t> prerequisites(std::size_t upgrade) const { return entries_[upgrade].after; }
  const Urgency& urgency(std::size_t upgrade) const { return entries_[upgrade].urgency; }
  // That of the host's most urgent upgrade. It must have one.
  const Urgency& urgency(HostId host) const { return urgency(queues_[host].front()); }
  // Its own, or an earlier one of an upgrade that it subsumes. kNever for none.
  Millis deadline(std::size_t upgrade) const { return entries_[upgrade].deadline; }
  const std::vector<std::size_t>& subsumed() const { return subsumed_; }

  void remove(HostId host, std::span<const std::size_t> upgrades);

 private:
  struct Entry {
    Urgency urgency;
    Millis deadline = kNever;
    std::vector<std::size_t> after;
    std::size_t covered_by = 0;  // Itself, unless it is subsumed.
  };

  void link_prerequisites(std::span<const std::size_t> queue);
  void drop_subsumed(std::vector<std::size_t>& queue);
  std::optional<std::size_t> unsorted_prerequisite(std::size_t upgrade,
                                                   std::span<const std::size_t> unsorted) const;
  [[noreturn]] void refuse_cycle(std::span<const std::size_t> unsorted) const;
  bool waits_for(std::size_t upgrade, std::size_t other) const;
  void sort(std::vector<std::size_t>& queue) const;

  const std::vector<Upgrade>& upgrades_;
  std::vector<Entry> entries_;
  IdVector<HostId, std::vector<std::size_t>> queues_;
  std::vector<std::size_t> subsumed_;
};

}  // namespace berth
