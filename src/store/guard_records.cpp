#include "store/guard_records.h"

#include "store/cells.h"

namespace berth {

std::map<std::string, GuardedVm> GuardRecords::vms() const {
  std::map<std::string, GuardedVm> vms;
  records_.run(
      "SELECT vm, identity, definition, obstacle, host, running, watched, starting_on FROM guarded_vms "
      "WHERE cluster = ?",
      {cluster_}, [&vms](const Database::Row& row) {
        vms[row.text(0)] = {
            .id = row.text(0),
            .kept = {.identity = row.text(1), .definition = row.text(2), .obstacle = row.text(3)},
            .host = row.text(4),
            .running = row.integer(5) != 0,
            .watched = row.integer(6),
            .starting_on = row.text(7)};
      });
  return vms;
}

void GuardRecords::save(const GuardedVm& vm) const {
  records_.run(
      "INSERT INTO guarded_vms VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (cluster, vm) DO "
      "UPDATE "
      "SET identity = ?3, definition = ?4, obstacle = ?5, host = ?6, running = ?7, watched = ?8, starting_on "
      "= ?9",
      {cluster_, vm.id, vm.kept.identity, vm.kept.definition, vm.kept.obstacle, vm.host, flag(vm.running),
       vm.watched, vm.starting_on});
}

void GuardRecords::note(const GuardedVm& vm) const {
  records_.transaction([&] {
    if (!records_.integer("SELECT 1 FROM guarded_vms WHERE cluster = ? AND vm = ? AND starting_on != ''",
                          {cluster_, vm.id})) {
      save(vm);
    }
  });
}

void GuardRecords::forget(const GuardedVm& vm) const {
  records_.run("DELETE FROM guarded_vms WHERE cluster = ? AND vm = ? AND starting_on = ''",
               {cluster_, vm.id});
}

std::set<std::string> GuardRecords::left_copies(const KeptVm& vm) const {
  std::set<std::string> hosts;
  records_.run("SELECT host FROM left_copies WHERE cluster = ? AND identity = ?", {cluster_, vm.identity},
               [&hosts](const Database::Row& row) { hosts.insert(row.text(0)); });
  return hosts;
}

void GuardRecords::add_left_copy(const KeptVm& vm, const std::string& host) const {
  records_.run("INSERT INTO left_copies VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
               {cluster_, vm.identity, host});
}

void GuardRecords::forget_left_copy(const KeptVm& vm, const std::string& host) const {
  records_.run("DELETE FROM left_copies WHERE cluster = ? AND identity = ? AND host = ?",
               {cluster_, vm.identity, host});
}

std::vector<KeptCheckpoint> GuardRecords::checkpoints(const KeptVm& vm) const {
  std::vector<KeptCheckpoint> checkpoints;
  records_.run(
      "SELECT name, description, asked, cost FROM checkpoints WHERE cluster = ? AND identity = ? ORDER BY "
      "asked",
      {cluster_, vm.identity}, [&checkpoints](const Database::Row& row) {
        checkpoints.push_back({.checkpoint = {.name = row.text(0), .description = row.text(1)},
                               .asked = row.integer(2),
                               .cost_ms = time_in(row, 3)});
      });
  return checkpoints;
}

void GuardRecords::save(const KeptVm& vm, const KeptCheckpoint& checkpoint) const {
  records_.run(
      "INSERT INTO checkpoints VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (cluster, identity, name) "
      "DO UPDATE SET description = ?4, asked = ?5, cost = ?6",
      {cluster_, vm.identity, checkpoint.checkpoint.name, checkpoint.checkpoint.description, checkpoint.asked,
       or_null(checkpoint.cost_ms)});
}

void GuardRecords::forget(const KeptVm& vm, const KeptCheckpoint& checkpoint) const {
  records_.run("DELETE FROM checkpoints WHERE cluster = ? AND identity = ? AND name = ?",
               {cluster_, vm.identity, checkpoint.checkpoint.name});
}

std::optional<std::string> GuardRecords::view() const {
  std::optional<std::string> json;
  records_.run("SELECT snapshot FROM guard_views WHERE cluster = ?", {cluster_},
               [&json](const Database::Row& row) { json = row.text(0); });
  return json;
}

void GuardRecords::save_view(const std::string& json) const {
  records_.run("INSERT INTO guard_views VALUES (?1, ?2) ON CONFLICT (cluster) DO UPDATE SET snapshot = ?2",
               {cluster_, json});
}

}  // namespace berth
