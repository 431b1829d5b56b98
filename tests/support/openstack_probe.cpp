// Lets tests call the OpenStack adapter one step at a time, as the executor does.
// Usage: openstack_probe TABLE_AS_JSON. Each line of input is a call, and gets one line of JSON.
#include <fmt/format.h>

#include <array>
#include <iostream>

#include "platforms/registry.h"

namespace berth {
namespace {

Move read_move(const JsonValue& call) {
  return {.vm = member(call, "vm").name(),
          .from = member(call, "source").name(),
          .to = member(call, "target").name(),
          .platform_chooses = member(call, "platform_chooses").boolean(),
          .asked_at = member(call, "asked_at").time(),
          .handle = member(call, "handle").label()};
}

std::string status_json(const MoveStatus& status) {
  constexpr std::array kStages{"under way", "arrived", "failed", "refused", "never started"};
  return fmt::format(R"({{"stage":"{}","host":{},"progress":{},"detail":{}}})",
                     kStages.at(static_cast<std::size_t>(status.stage)), json_quoted(status.host),
                     status.progress ? fmt::to_string(*status.progress) : "null", json_quoted(status.detail));
}

// The host of each VM, and whether it is moving.
std::string quick_look_json(Inventory& inventory) {
  std::vector<std::string> warnings;
  const Snapshot snapshot = inventory.snapshot(Inventory::Look::kQuick, warnings);
  std::vector<std::string> entries;
  for (const SnapshotVm& vm : snapshot.vms) {
    entries.push_back(json_quoted(vm.spec.name) + ':' +
                      json_quoted(snapshot.hosts[vm.host].spec.name + (vm.moving ? " moving" : "")));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ","));
}

std::string deletions_json(const Deletions& deletions) {
  std::vector<std::string> entries;
  for (const DeletedVm& vm : deletions.vms) {
    entries.push_back(
        fmt::format("{}:[{},{}]", json_quoted(vm.spec.name), to_seconds(vm.created), to_seconds(vm.deleted)));
  }
  return fmt::format(R"({{"complete_from":{},"vms":{{{}}}}})", to_seconds(deletions.complete_from),
                     fmt::join(entries, ","));
}

std::string answer(const Cluster& cluster, const JsonValue& call) {
  const std::string_view name = member(call, "call").text();
  if (name == "look") return quick_look_json(*cluster.inventory);
  if (name == "deletions") return deletions_json(cluster.lifetimes->deletions(member(call, "since").time()));
  if (name == "start") return json_quoted(cluster.migrations->start(read_move(call)));
  if (name == "abort") return cluster.migrations->abort(read_move(call)) ? "true" : "false";
  return status_json(cluster.migrations->poll(read_move(call)));
}

void answer_calls(const char* table) {
  const JsonDocument settings = parse_json(table, "the table", "JSON");
  const Cluster cluster = openstack_platform().connect(JsonValue(settings), {});
  for (std::string line; std::getline(std::cin, line);) {
    const JsonDocument call = parse_json(line, "the call", "JSON");
    try {
      std::cout << answer(cluster, JsonValue(call)) << '\n';
    } catch (const RemoteError& error) {
      std::cout << fmt::format(R"({{"error":{},"did_nothing":{}}})", json_quoted(error.what()),
                               error.did_nothing())
                << '\n';
    }
  }
}

}  // namespace
}  // namespace berth

int main(int count, char** arguments) {
  if (count != 2) return 2;
  try {
    berth::answer_calls(arguments[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
