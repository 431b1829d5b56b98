#include "store/alerts.h"

#include <algorithm>
#include <functional>

#include "store/stored_word.h"

namespace berth {

std::vector<Alert> stored_alerts(Database& records) {
  std::vector<Alert> alerts;
  records.run(
      "SELECT kind, subject, severity, text, cluster, since FROM alerts ORDER BY since, kind, subject", {},
      [&](const Database::Row& row) {
        alerts.push_back({.kind = row.text(0),
                          .subject = row.text(1),
                          .severity = named<Alert::Severity>(Alert::kSeverityNames, row.text(2), records),
                          .text = row.text(3),
                          .cluster = row.text(4),
                          .since = row.integer(5)});
      });
  std::ranges::stable_sort(alerts, std::greater(), &Alert::severity);
  return alerts;
}

void store_alerts(Database& records, const std::string& cluster, const std::vector<Alert>& alerts) {
  records.transaction([&] {
    records.run("DELETE FROM alerts WHERE cluster = ?", {cluster});
    for (const Alert& alert : alerts) {
      records.run("INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?)",
                  {cluster, alert.kind, alert.subject, alert.severity_name(), alert.text, alert.since});
    }
  });
}

}  // namespace berth
