#include "store/pause.h"

#include "store/audit_trail.h"

namespace berth {

std::optional<ServicePause> current_pause(Database& records) {
  std::optional<ServicePause> pause;
  records.run("SELECT since, who, reason FROM pauses", {},
              [&pause](const Database::Row& row) { pause = {row.integer(0), row.text(1), row.text(2)}; });
  return pause;
}

void pause_service(Database& records, const ServicePause& pause) {
  records.transaction([&] {
    if (current_pause(records)) return;
    records.run("INSERT INTO pauses VALUES (?, ?, ?)", {pause.since, pause.by, pause.reason});
    add_audit_entry(records, {.time = pause.since, .who = pause.by, .deed = "pause", .detail = pause.reason});
  });
}

void resume_service(Database& records, const std::string& who, Millis now) {
  records.transaction([&] {
    if (records.run("DELETE FROM pauses") > 0)
      add_audit_entry(records, {.time = now, .who = who, .deed = "resume"});
  });
}

}  // namespace berth
