#include "decide/upgrade/backlog.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/error.h"

namespace berth {
namespace {

template <typename Items, typename Item>
bool has(const Items& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

Urgency urgency_of(const Upgrade& upgrade, Millis now) {
  constexpr Millis kMonth = 30 * kDay;
  const Millis deadline = upgrade.deadline.value_or(kNever);
  return {.near_deadline = deadline <= now + kPromotionMs ? deadline : kNever,
          .lowness = -std::int64_t{upgrade.priority},
          .deadline = deadline,
          .recency = upgrade.last_run ? -((now - *upgrade.last_run) / kMonth) : -kNever};
}

}  // namespace

Backlog::Backlog(const Campaign& campaign) : upgrades_(campaign.upgrades), queues_(campaign.hosts.size()) {
  for (const Upgrade& upgrade : upgrades_) {
    queues_[upgrade.host].push_back(entries_.size());
    entries_.push_back({.urgency = urgency_of(upgrade, campaign.now),
                        .deadline = upgrade.deadline.value_or(kNever),
                        .covered_by = entries_.size()});
  }
  for (std::vector<std::size_t>& queue : queues_) {
    link_prerequisites(queue);
    // Sorting first refuses a cycle, which the steps after it would follow for ever.
    sort(queue);
    drop_subsumed(queue);
    sort(queue);
    for (const std::size_t upgrade : queue | std::views::reverse) {
      for (const std::size_t earlier : entries_[upgrade].after)
        entries_[earlier].urgency = std::min(entries_[earlier].urgency, entries_[upgrade].urgency);
    }
    sort(queue);
  }
}

// Several versions of one type run in the order listed, unless a later one subsumes its own type.
void Backlog::link_prerequisites(std::span<const std::size_t> queue) {
  for (const std::size_t upgrade : queue) {
    for (const std::size_t other : queue) {
      const std::string& type = upgrades_[other].type;
      const bool earlier_step =
          other < upgrade && type == upgrades_[upgrade].type && !has(upgrades_[upgrade].subsumes, type);
      if (earlier_step || has(upgrades_[upgrade].prerequisites, type))
        entries_[upgrade].after.push_back(other);
    }
  }
}

bool Backlog::waits_for(std::size_t upgrade, std::size_t other) const {
  std::vector<std::size_t> reached{upgrade};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const std::size_t earlier : entries_[reached[next]].after) {
      if (!has(reached, earlier)) reached.push_back(earlier);
    }
  }
  return has(reached, other);
}

// The one that stays takes over the other's urgency and deadline, and whatever waited for it.
void Backlog::drop_subsumed(std::vector<std::size_t>& queue) {
  for (const std::size_t claimant : queue) {
    for (const std::size_t dropped : queue) {
      if (entries_[dropped].covered_by != dropped ||
          !has(upgrades_[claimant].subsumes, upgrades_[dropped].type))
        continue;
      if (dropped > claimant && upgrades_[dropped].type == upgrades_[claimant].type) continue;
      std::size_t kept = claimant;
      while (entries_[kept].covered_by != kept) kept = entries_[kept].covered_by;
      if (waits_for(kept, dropped)) continue;
      entries_[dropped].covered_by = kept;
      entries_[kept].urgency = std::min(entries_[kept].urgency, entries_[dropped].urgency);
      entries_[kept].deadline = std::min(entries_[kept].deadline, entries_[dropped].deadline);
      for (const std::size_t other : queue) std::ranges::replace(entries_[other].after, dropped, kept);
      subsumed_.push_back(dropped);
    }
  }
  std::erase_if(queue, [this](std::size_t upgrade) { return entries_[upgrade].covered_by != upgrade; });
}

void Backlog::sort(std::vector<std::size_t>& queue) const {
  std::ranges::sort(queue, {}, [this](std::size_t upgrade) {
    return std::tuple(entries_[upgrade].urgency, upgrades_[upgrade].duration.bound_ms, upgrade);
  });
  for (auto next = queue.begin(); next != queue.end(); ++next) {
    const std::span<const std::size_t> unsorted(next, queue.end());
    const auto is_free = [&](std::size_t upgrade) { return !unsorted_prerequisite(upgrade, unsorted); };
    const auto chosen = std::find_if(next, queue.end(), is_free);
    if (chosen == queue.end()) refuse_cycle(unsorted);
    std::rotate(next, chosen, chosen + 1);
  }
}

std::optional<std::size_t> Backlog::unsorted_prerequisite(std::size_t upgrade,
                                                          std::span<const std::size_t> unsorted) const {
  const std::vector<std::size_t>& after = entries_[upgrade].after;
  const auto found = std::ranges::find_first_of(after, unsorted);
  return found == after.end() ? std::nullopt : std::optional(*found);
}

// Each of these waits for another of them, so following that leads round.
void Backlog::refuse_cycle(std::span<const std::size_t> unsorted) const {
  std::vector<std::size_t> path;
  std::size_t upgrade = unsorted.front();
  for (; !has(path, upgrade); upgrade = unsorted_prerequisite(upgrade, unsorted).value_or(upgrade))
    path.push_back(upgrade);
  std::string cycle;
  for (auto step = std::ranges::find(path, upgrade); step != path.end(); ++step)
    cycle += upgrades_[*step].type + (cycle.empty() ? " needs " : ", which needs ");
  throw InputError("prerequisites", "they form a cycle: " + cycle + upgrades_[upgrade].type);
}

void Backlog::remove(HostId host, std::span<const std::size_t> upgrades) {
  const auto gone = [upgrades](std::size_t upgrade) { return has(upgrades, upgrade); };
  std::erase_if(queues_[host], gone);
  for (const std::size_t upgrade : queues_[host]) std::erase_if(entries_[upgrade].after, gone);
}

}  // namespace berth
