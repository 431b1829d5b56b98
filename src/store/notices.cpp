#include "store/notices.h"

namespace berth {

void post_notice(Database& records, const std::string& scope, const std::string& name, const Notice& notice) {
  records.run(
      "INSERT INTO notices VALUES (?, ?, ?, ?) "
      "ON CONFLICT (scope, name) DO UPDATE SET text = excluded.text, posted = excluded.posted",
      {scope, name, notice.text, notice.posted});
}

std::optional<Notice> read_notice(Database& records, const std::string& scope, const std::string& name) {
  std::optional<Notice> notice;
  records.run("SELECT text, posted FROM notices WHERE scope = ? AND name = ?", {scope, name},
              [&notice](const Database::Row& row) { notice = {row.text(0), row.integer(1)}; });
  return notice;
}

void remove_notice(Database& records, const std::string& scope, const std::string& name) {
  records.run("DELETE FROM notices WHERE scope = ? AND name = ?", {scope, name});
}

}  // namespace berth
