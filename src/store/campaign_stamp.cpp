#include "store/campaign_stamp.h"

#include <fmt/core.h>

namespace berth {

std::string campaign_stamp(Database& records, const std::string& cluster) {
  std::string stamp = "visits";
  records.run(
      "SELECT stage, count(*), max(changed), max(in_repair) FROM upgrade_visits WHERE cluster = ? "
      "GROUP BY stage ORDER BY stage",
      {cluster}, [&stamp](const Database::Row& row) {
        stamp += fmt::format(" {} {} {} {}", row.text(0), row.integer(1), row.integer(2), row.integer(3));
      });
  records.run("SELECT halted, handed_over FROM upgrade_campaigns WHERE cluster = ?", {cluster},
              [&stamp](const Database::Row& row) { stamp += row.text(0) + row.text(1); });
  return stamp;
}

}  // namespace berth
