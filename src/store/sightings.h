// What snapshots have shown of a cluster over time. A row lasts for as long as nothing in it changes,
// so the records grow with changes and not with snapshots.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "store/database.h"

namespace berth {

// More than an hourly cron line leaves. In a longer gap, too many VMs could come and go unseen.
inline constexpr Millis kLongestGap = 90 * kMinute;

// A run of snapshots without a long gap.
struct Watch {
  Millis first = 0;
  Millis last = 0;
  std::int64_t looks = 0;
  Millis longest_gap_ms = 0;
};

// The snapshots that showed one thing unchanged. They all belong to one watch.
struct Seen {
  Millis first = 0;
  Millis last = 0;
  Millis until = kNever;  // The snapshot after the last.

  // A change is dated by the snapshot that showed it, unless a long gap came before that.
  Millis known_until() const { return until - last <= kLongestGap ? until : last; }
};

// A reserved VM is stopped, and its platform keeps its room.
enum class Presence : std::uint8_t { kRunning, kReserved, kStopped };

struct VmSighting {
  std::string vm;
  Seen seen;
  std::optional<Millis> previous_look;  // The snapshot before the first, if there was one.
  Presence presence = Presence::kRunning;
  Resources size;
  std::string tenant;
  std::string host;
  std::optional<Millis> created;
  // These two are the latest that no passing state hid. A change in them starts no new row.
  bool movable = true;
  std::string required_tags;  // As `tag_list_text` writes them.
};

struct HostSighting {
  std::string host;
  Seen seen;
  HostState state = HostState::kOn;  // On, off or failed.
  Resources size;
};

// A migration that Berth finished.
struct PastMove {
  std::string vm;
  std::string from;
  std::string to;
  Millis time = 0;
};

// Each list is in order of id, then of time.
struct Sightings {
  std::vector<Watch> watches;
  std::vector<VmSighting> vms;
  std::vector<HostSighting> hosts;
  std::vector<PastMove> moves;
};

// Whether something that will pass, such as a backup's lock or a silent host, hides what the VM needs and
// whether it can move at other times.
bool is_in_passing_state(const SnapshotVm& vm, const Snapshot& snapshot);

// It goes by the snapshot's `cluster` and `created`, and ignores one that is no newer than the last.
// A VM on a host that does not answer stays as it was last seen.
void record_sighting(Database& records, const Snapshot& snapshot);

// For those who can do without: a state file that cannot be written is only a warning.
void try_to_record_sighting(Database& records, const Snapshot& snapshot, std::vector<std::string>& warnings);

Sightings read_sightings(Database& records, const std::string& cluster);

}  // namespace berth
