#include "store/retention.h"

#include <algorithm>

namespace berth {
namespace {

// The watches are cut at the same time, so that no export takes the thinned-out past for complete.
void prune_sightings(Database& records, const std::string& cluster, Millis before) {
  const auto latest = records.integer("SELECT max(last_look) FROM watches WHERE cluster = ?", {cluster});
  if (!latest) return;
  // Open sightings are dated by the latest snapshot, so that stays.
  const Millis cut = std::min(before, *latest);
  const auto run = [&](const char* sql) { records.run(sql, {cluster, cut}); };
  run("DELETE FROM watches WHERE cluster = ?1 AND last_look < ?2");
  run("UPDATE watches SET first_look = ?2 WHERE cluster = ?1 AND first_look < ?2");
  run("DELETE FROM host_sightings WHERE cluster = ?1 AND seen_until < ?2");
  run("DELETE FROM vm_sightings WHERE cluster = ?1 AND seen_until < ?2");
  // Without the rows before it, a VM would seem to have been absent from the previous snapshot.
  run("UPDATE vm_sightings SET previous_look = NULL "
      "WHERE cluster = ?1 AND seen_first < ?2 AND previous_look IS NOT NULL");
}

void prune_actions(Database& records, const std::string& cluster, Millis before) {
  records.run(
      "DELETE FROM plans WHERE cluster = ?1 AND applied < ?2 "
      "AND plan < (SELECT max(plan) FROM plans WHERE cluster = ?1) "
      "AND plan NOT IN (SELECT plan FROM actions WHERE cluster = ?1 "
      "AND (changed >= ?2 OR state IN ('waiting', 'running', 'unknown')))",
      {cluster, before});
  records.run(
      "DELETE FROM actions WHERE cluster = ?1 AND plan NOT IN (SELECT plan FROM plans WHERE cluster = ?1)",
      {cluster});
  records.run(
      "DELETE FROM lone_actions WHERE cluster = ?1 AND done < ?2 "
      "AND number < (SELECT max(number) FROM lone_actions WHERE cluster = ?1)",
      {cluster, before});
}

}  // namespace

void prune_history(Database& records, const std::string& cluster, Millis before) {
  records.transaction([&] {
    prune_sightings(records, cluster, before);
    prune_actions(records, cluster, before);
  });
}

}  // namespace berth
