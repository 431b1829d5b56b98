#include "store/known_hosts.h"

#include <map>

#include "formats/json/document.h"
#include "formats/snapshot/snapshot_reader.h"
#include "formats/snapshot/snapshot_writer.h"

namespace berth {

void recall_silent_hosts(Database& records, Snapshot& snapshot) {
  std::map<std::string, std::string> known;  // Each as a snapshot of that host alone.
  records.run("SELECT host, snapshot FROM known_hosts WHERE cluster = ?", {snapshot.cluster},
              [&known](const Database::Row& row) { known[row.text(0)] = row.text(1); });
  std::map<std::string, std::string> changed;
  for (SnapshotHost& host : snapshot.hosts) {
    HostSpec& spec = host.spec;
    if (is_up(host.state)) {
      Snapshot alone;
      alone.hosts.add(
          {.spec = {.name = spec.name, .size = spec.size, .tags = spec.tags, .topology = spec.topology}});
      if (std::string json = snapshot_json(alone); json != known[spec.name])
        changed[spec.name] = std::move(json);
    } else if (spec.tags.empty() && known.contains(spec.name)) {
      std::vector<std::string> warnings;
      const HostSpec last =
          read_snapshot(parse_json(known[spec.name], records.path(), "a snapshot"), warnings)
              .hosts.front()
              .spec;
      spec.size = last.size;
      spec.tags = last.tags;
      spec.topology = last.topology;
    }
  }
  if (changed.empty()) return;
  records.transaction([&] {
    for (const auto& [host, json] : changed)
      records.run(
          "INSERT INTO known_hosts VALUES (?1, ?2, ?3) ON CONFLICT (cluster, host) DO UPDATE SET snapshot = "
          "?3",
          {snapshot.cluster, host, json});
  });
}

}  // namespace berth
