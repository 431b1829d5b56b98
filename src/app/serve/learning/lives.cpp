#include "app/serve/learning/lives.h"

#include <algorithm>

#include "store/recent_sightings.h"

namespace berth::serve {
namespace {

constexpr Millis kLivesPast = 90 * kDay;
// These bound the ended sightings that are read, at about 1 KiB of memory each.
constexpr std::int64_t kSightingsPerVm = 3;
constexpr std::int64_t kSightingsOfAnyCluster = 20'000;

}  // namespace

Lives read_lives(Database& records, const std::string& cluster, const Snapshot& snapshot, Millis now) {
  const std::int64_t most = std::max(kSightingsOfAnyCluster, kSightingsPerVm * std::ssize(snapshot.vms));
  Sightings sightings = recent_vm_sightings(records, cluster, now - kLivesPast, most);
  if (sightings.watches.empty()) return {.record = {now, now}};
  bridge_lapses(sightings);
  Lives lives{.record = {std::min(sightings.watches.front().first, now), now},
              .stints = join_stints(snapshot, sightings, {})};
  // The loop goes on looking while a model is trained.
  std::erase_if(lives.stints, [now](const Stint& stint) { return stint.life.begin > now; });
  for (Stint& stint : lives.stints) {
    if (stint.life.finish > now) stint.life.finish = kNever;
  }
  std::ranges::stable_sort(lives.stints, {}, [](const Stint& stint) { return stint.life.begin; });
  return lives;
}

}  // namespace berth::serve
