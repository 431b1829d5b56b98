#include "formats/snapshot/snapshot_reader.h"

#include <array>
#include <utility>

#include "formats/json/object.h"
#include "formats/snapshot/parts.h"

namespace berth {
namespace {

constexpr std::int64_t kVersion = 1;
constexpr auto kKeys = std::to_array<std::string_view>(
    {"version", "cluster", "created", "memory_margin", "hosts", "vms", "rules"});

}  // namespace

double read_memory_margin(const JsonValue& share) {
  const double margin = share.share();
  if (margin >= 1) share.fail("leaves no memory for VMs; write a share such as 0.05");
  return margin;
}

Snapshot read_snapshot(const std::filesystem::path& path, std::vector<std::string>& warnings) {
  return read_snapshot(read_json(path, "a snapshot"), warnings);
}

Snapshot read_snapshot(const JsonDocument& document, std::vector<std::string>& warnings) {
  const JsonValue root(document);
  if (root.kind() != JsonKind::kObject)
    root.fail(R"(is not a snapshot, which is an object such as {"hosts": [...], "vms": [...]})");
  if (root.find("actions")) root.fail("is a plan; give the snapshot of a cluster instead");
  refuse_newer_version(root, kVersion);
  const JsonObject top(root, kKeys);

  SnapshotDraft draft;
  Snapshot& snapshot = draft.snapshot;
  if (const auto cluster = top.find("cluster")) snapshot.cluster = cluster->label();
  if (const auto created = top.find("created")) snapshot.created = created->time();
  if (const auto margin = top.find("memory_margin")) snapshot.memory_margin = read_memory_margin(*margin);
  read_snapshot_hosts(top.at("hosts"), draft);
  if (const auto vms = top.find("vms")) {
    read_snapshot_vms(*vms, draft);
  } else {
    warnings.push_back(document.file + ": has no key vms, so every host counts as empty");
  }
  if (const auto rules = top.find("rules")) read_snapshot_rules(*rules, draft);
  for (const std::string& oddity : snapshot_oddities(snapshot))
    warnings.push_back(document.file + ": " + oddity);
  return std::move(snapshot);
}

}  // namespace berth
