// Reads a trace's rules.json.
#include <array>
#include <utility>

#include "formats/snapshot/parts.h"
#include "formats/trace/trace_files.h"
#include "formats/trace/trace_tables.h"

namespace berth {

void read_rules_file(const std::filesystem::path& path, TraceDraft& draft) {
  constexpr std::int64_t kVersion = 1;
  static constexpr auto kKeys = std::to_array<std::string_view>({"version", "rules"});
  const JsonDocument document = read_json(path, "a trace's rules");
  const JsonValue root(document);
  if (root.kind() != JsonKind::kObject) root.fail(R"(must be an object such as {"rules": [...]})");
  refuse_newer_version(root, kVersion);

  Trace& trace = draft.trace;
  SnapshotDraft known{.host_ids = ListedIds(kHostsFile), .vm_ids = ListedIds(kVmsFile)};
  for (const HostSpec& host : trace.hosts) known.host_ids.add(host.name, root);
  for (const TraceVm& vm : trace.vms) known.vm_ids.add(vm.spec.name, root);
  read_snapshot_rules(JsonObject(root, kKeys).at("rules"), known);
  trace.rules = std::move(known.snapshot.rules);

  const auto is_by_rack = [](const Rule& rule) { return rule.level == RuleLevel::kRack; };
  const auto lacks_rack = [](const HostSpec& host) { return host.rack.empty(); };
  if (std::ranges::any_of(trace.rules, is_by_rack) && std::ranges::any_of(trace.hosts, lacks_rack)) {
    draft.warnings.push_back(document.file +
                             ": a rule is at rack level, and the hosts without a rack count as one rack");
  }
}

}  // namespace berth
