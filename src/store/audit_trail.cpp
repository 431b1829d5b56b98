#include "store/audit_trail.h"

namespace berth {

void add_audit_entry(Database& records, const AuditEntry& entry) {
  records.transaction([&] {
    const std::int64_t number = records.integer("SELECT max(number) FROM audit_trail").value_or(0) + 1;
    records.run("INSERT INTO audit_trail VALUES (?, ?, ?, ?, ?, ?)",
                {number, entry.time, entry.who, entry.deed, entry.cluster, entry.detail});
  });
}

std::vector<AuditEntry> audit_trail(Database& records, std::int64_t most, std::int64_t before) {
  std::vector<AuditEntry> entries;
  records.run(
      "SELECT done, who, deed, cluster, detail, number FROM audit_trail WHERE number < ? "
      "ORDER BY number DESC LIMIT ?",
      {before, most}, [&entries](const Database::Row& row) {
        entries.push_back(
            {row.integer(0), row.text(1), row.text(2), row.text(3), row.text(4), row.integer(5)});
      });
  return entries;
}

void prune_audit_trail(Database& records, const std::string& cluster, Millis before) {
  // The last stays, so that no number is given twice.
  records.run(
      "DELETE FROM audit_trail WHERE cluster = ? AND done < ? AND number < (SELECT max(number) FROM "
      "audit_trail)",
      {cluster, before});
}

}  // namespace berth
