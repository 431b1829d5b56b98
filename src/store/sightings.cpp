#include "store/sightings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "formats/tag_list.h"
#include "store/cells.h"
#include "store/recent_sightings.h"
#include "store/stored_word.h"

namespace berth {
namespace {

using Row = Database::Row;

constexpr std::string_view kOpenRows = "AND seen_until IS NULL";
constexpr auto kPresenceWords = std::to_array<std::string_view>({"running", "reserved", "stopped"});

// As the adapters word them. Proxmox names the task that holds a lock, whereas Nova's "is locked" is an
// owner's lasting choice.
constexpr auto kPassingObstacles = std::to_array<std::string_view>(
    {"is locked (", "could not be read", "does not answer", "is in the HA state", "HA is disarmed",
     "is busy with the task", "waits to be confirmed", "is in the state"});

std::string_view word_for(HostState state) {
  if (state == HostState::kOff) return "off";
  return state == HostState::kFailed ? "failed" : "on";
}

HostState state_named(std::string_view word) {
  if (word == "off") return HostState::kOff;
  return word == "failed" ? HostState::kFailed : HostState::kOn;
}

std::vector<Watch> read_watches(Database& records, const std::string& cluster) {
  std::vector<Watch> watches;
  records.run(
      "SELECT first_look, last_look, looks, longest_gap FROM watches WHERE cluster = ? ORDER BY first_look",
      {cluster}, [&](const Row& row) {
        watches.push_back({row.integer(0), row.integer(1), row.integer(2), row.integer(3)});
      });
  return watches;
}

// An open row was last seen in the latest snapshot, which spares rewriting it each time.
Seen seen_in(const Row& row, Millis latest) {
  return {row.integer(1), time_in(row, 2).value_or(latest), time_in(row, 3).value_or(kNever)};
}

std::vector<VmSighting> read_vms(Database& records, const std::string& cluster, Millis latest,
                                 std::string_view filter) {
  std::vector<VmSighting> vms;
  records.run(
      fmt::format("SELECT vm, seen_first, seen_last, seen_until, previous_look, presence, cpus, memory, "
                  "tenant, host, created, movable, required_tags FROM vm_sightings "
                  "WHERE cluster = ? {} ORDER BY vm, seen_first",
                  filter),
      {cluster}, [&](const Row& row) {
        vms.push_back({.vm = row.text(0),
                       .seen = seen_in(row, latest),
                       .previous_look = time_in(row, 4),
                       .presence = named<Presence>(kPresenceWords, row.text(5), records),
                       .size = {row.integer(6), row.integer(7)},
                       .tenant = row.text(8),
                       .host = row.text(9),
                       .created = time_in(row, 10),
                       .movable = row.integer(11) != 0,
                       .required_tags = row.text(12)});
      });
  return vms;
}

std::vector<HostSighting> read_hosts(Database& records, const std::string& cluster, Millis latest,
                                     std::string_view filter) {
  std::vector<HostSighting> hosts;
  records.run(
      fmt::format("SELECT host, seen_first, seen_last, seen_until, state, cpus, memory FROM host_sightings "
                  "WHERE cluster = ? {} ORDER BY host, seen_first",
                  filter),
      {cluster}, [&](const Row& row) {
        hosts.push_back(
            {row.text(0), seen_in(row, latest), state_named(row.text(4)), {row.integer(5), row.integer(6)}});
      });
  return hosts;
}

VmSighting sighting_of(const SnapshotVm& vm, const Snapshot& snapshot) {
  const VmSpec& spec = vm.spec;
  const Presence at_rest = spec.reserved ? Presence::kReserved : Presence::kStopped;
  return {.vm = spec.name,
          .presence = spec.active() ? Presence::kRunning : at_rest,
          .size = spec.size,
          .tenant = vm.tenant,
          .host = snapshot.hosts[vm.host].spec.name,
          .created = vm.created,
          .movable = spec.migratable && spec.automation == Automation::kAuto,
          .required_tags = spec.needs ? tag_list_text(spec.needs->tags) : ""};
}

auto facts(const VmSighting& vm) { return std::tie(vm.presence, vm.size, vm.tenant, vm.host, vm.created); }

// One snapshot's changes to the records.
class Recorder {
 public:
  Recorder(Database& records, const Snapshot& snapshot, Millis now, std::optional<Millis> previous)
      : records_(records),
        snapshot_(snapshot),
        cluster_(snapshot.cluster),
        now_(now),
        previous_(previous),
        watched_(previous && now - *previous <= kLongestGap) {}

  void record_watch() const {
    if (!watched_) {
      records_.run("INSERT INTO watches VALUES (?, ?, ?, 1, 0)", {cluster_, now_, now_});
      return;
    }
    records_.run(
        "UPDATE watches SET last_look = ?1, looks = looks + 1, "
        "longest_gap = CASE WHEN ?1 - last_look > longest_gap THEN ?1 - last_look ELSE longest_gap END "
        "WHERE cluster = ?2 AND last_look = ?3",
        {now_, cluster_, or_null(previous_)});
  }

  void record_hosts() const {
    std::map<std::string_view, const SnapshotHost*> changed;
    for (const SnapshotHost& host : snapshot_.hosts) changed[host.spec.name] = &host;
    for (const HostSighting& old : read_hosts(records_, cluster_, now_, kOpenRows)) {
      const auto host = changed.find(old.host);
      if (watched_ && host != changed.end() && word_for(host->second->state) == word_for(old.state) &&
          host->second->spec.size == old.size) {
        changed.erase(host);
      } else {
        close("host", old.host, old.seen);
      }
    }
    for (const auto& [name, host] : changed) {
      records_.run(
          "INSERT INTO host_sightings VALUES (?, ?, ?, NULL, NULL, ?, ?, ?)",
          {cluster_, name, now_, word_for(host->state), host->spec.size.cpus, host->spec.size.memory});
    }
  }

  void record_vms() const {
    const std::vector<VmSighting> open = read_vms(records_, cluster_, now_, kOpenRows);
    std::map<std::string, VmSighting> changed = present_vms(open);
    for (const VmSighting& old : open) {
      const auto vm = changed.find(old.vm);
      if (watched_ && vm != changed.end() && facts(vm->second) == facts(old)) {
        update_needs(old, vm->second);
        changed.erase(vm);
      } else {
        close("vm", old.vm, old.seen);
      }
    }
    for (const auto& [name, vm] : changed) {
      records_.run("INSERT INTO vm_sightings VALUES (?, ?, ?, NULL, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {cluster_, name, now_, or_null(previous_),
                    kPresenceWords.at(static_cast<std::size_t>(vm.presence)), vm.size.cpus, vm.size.memory,
                    vm.tenant, vm.host, or_null(vm.created), flag(vm.movable), vm.required_tags});
    }
  }

 private:
  // The snapshot's VMs, and those that a failed or sleeping host cannot list.
  std::map<std::string, VmSighting> present_vms(const std::vector<VmSighting>& open) const {
    std::map<std::string, VmSighting> present;
    std::set<std::string_view> obscured;
    for (const SnapshotVm& vm : snapshot_.vms) {
      if (vm.spec.state == VmState::kTemplate) continue;
      present[vm.spec.name] = sighting_of(vm, snapshot_);
      if (is_in_passing_state(vm, snapshot_)) obscured.insert(vm.spec.name);
    }
    std::map<std::string_view, HostState> silent;
    for (const SnapshotHost& host : snapshot_.hosts) {
      if (!is_up(host.state)) silent[host.spec.name] = host.state;
    }
    for (const VmSighting& old : open) {
      const auto host = silent.find(old.host);
      const auto listed = present.find(old.vm);
      if (obscured.contains(old.vm) && listed->second.created == old.created) {
        listed->second.movable = old.movable;
        listed->second.required_tags = old.required_tags;
      }
      if (host == silent.end() || (listed != present.end() && listed->second.host != old.host)) continue;
      VmSighting& kept = present[old.vm] = old;
      if (host->second == HostState::kOff && old.presence == Presence::kRunning)
        kept.presence = Presence::kStopped;
    }
    return present;
  }

  void update_needs(const VmSighting& old, const VmSighting& vm) const {
    if (vm.movable == old.movable && vm.required_tags == old.required_tags) return;
    records_.run(
        "UPDATE vm_sightings SET movable = ?, required_tags = ? WHERE cluster = ? AND vm = ? AND seen_first "
        "= ?",
        {flag(vm.movable), vm.required_tags, cluster_, vm.vm, old.seen.first});
  }

  // `kind` is "vm" or "host".
  void close(std::string_view kind, const std::string& id, const Seen& seen) const {
    records_.run(fmt::format("UPDATE {0}_sightings SET seen_last = ?, seen_until = ? "
                             "WHERE cluster = ? AND {0} = ? AND seen_first = ?",
                             kind),
                 {or_null(previous_), now_, cluster_, id, seen.first});
  }

  Database& records_;
  const Snapshot& snapshot_;
  const std::string& cluster_;
  Millis now_;
  std::optional<Millis> previous_;
  bool watched_;  // No long gap came before this snapshot.
};

}  // namespace

bool is_in_passing_state(const SnapshotVm& vm, const Snapshot& snapshot) {
  if (vm.moving || !is_up(snapshot.hosts[vm.host].state)) return true;
  return vm.spec.needs && std::ranges::any_of(kPassingObstacles, [&vm](std::string_view words) {
           return vm.spec.needs->obstacle.find(words) != std::string::npos;
         });
}

void record_sighting(Database& records, const Snapshot& snapshot) {
  ensure(snapshot.created.has_value(), "a sighting has a time");
  const Millis now = snapshot.created.value_or(0);
  records.transaction([&] {
    const auto previous =
        records.integer("SELECT max(last_look) FROM watches WHERE cluster = ?", {snapshot.cluster});
    if (previous >= now) return;
    const Recorder recorder(records, snapshot, now, previous);
    recorder.record_watch();
    recorder.record_hosts();
    recorder.record_vms();
  });
}

void try_to_record_sighting(Database& records, const Snapshot& snapshot, std::vector<std::string>& warnings) {
  try {
    record_sighting(records, snapshot);
  } catch (const InputError& error) {
    warnings.push_back(
        fmt::format("this snapshot is missing from the history for 'export': {}", error.what()));
  }
}

Sightings read_sightings(Database& records, const std::string& cluster) {
  Sightings sightings;
  // Another process may be recording.
  records.transaction([&] {
    sightings.watches = read_watches(records, cluster);
    const Millis latest = sightings.watches.empty() ? 0 : sightings.watches.back().last;
    sightings.vms = read_vms(records, cluster, latest, "");
    sightings.hosts = read_hosts(records, cluster, latest, "");
    records.run(
        "SELECT vm, source, host, changed FROM actions WHERE cluster = ? AND type = 'migrate' AND "
        "state = 'succeeded' ORDER BY vm, changed",
        {cluster}, [&](const Row& row) {
          sightings.moves.push_back({row.text(0), row.text(1), row.text(2), row.integer(3)});
        });
  });
  return sightings;
}

Sightings recent_vm_sightings(Database& records, const std::string& cluster, Millis since,
                              std::int64_t most_ended) {
  const auto too_old = records.integer(
      "SELECT seen_until FROM vm_sightings WHERE cluster = ? AND seen_until >= ? "
      "ORDER BY seen_until DESC LIMIT 1 OFFSET ?",
      {cluster, since, most_ended});
  Sightings sightings{.watches = read_watches(records, cluster)};
  if (sightings.watches.empty()) return {};
  const Millis latest = sightings.watches.back().last;
  since = std::min(too_old ? *too_old + 1 : since, latest);
  std::erase_if(sightings.watches, [since](const Watch& watch) { return watch.last < since; });
  sightings.watches.front().first = std::max(sightings.watches.front().first, since);
  sightings.vms =
      read_vms(records, cluster, latest, fmt::format("AND (seen_until IS NULL OR seen_until >= {})", since));
  // Without the rows before it, a VM would seem to have been absent from the previous snapshot.
  for (VmSighting& vm : sightings.vms) {
    if (vm.seen.first < since) vm.previous_look.reset();
  }
  return sightings;
}

}  // namespace berth
