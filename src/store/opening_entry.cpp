#include "store/opening_entry.h"

#include <utility>

#include "store/action_log.h"
#include "store/host_marks.h"

namespace berth {

OpeningEntry::OpeningEntry(Lease& lease, LoneAction opening) : lease_(lease), opening_(std::move(opening)) {
  LoneAction asked = opening_;
  asked.reason += "; it was asked for, and its outcome is unknown";
  Database& records = lease.records();
  records.transaction([&] {
    ActionLog(lease).add(asked);
    number_ = records.integer("SELECT max(number) FROM lone_actions WHERE cluster = ?", {lease.cluster()})
                  .value_or(0);
  });
}

void OpeningEntry::confirm() {
  Database& records = lease_.records();
  records.transaction([&] {
    lease_.renew();
    HostMarks(records, lease_.cluster()).clear(opening_.host, HostMark::kClosed);
    records.run("UPDATE lone_actions SET reason = ? WHERE cluster = ? AND number = ?",
                {opening_.reason, lease_.cluster(), number_});
  });
}

void OpeningEntry::withdraw() {
  lease_.records().transaction([&] {
    lease_.renew();
    lease_.records().run("DELETE FROM lone_actions WHERE cluster = ? AND number = ?",
                         {lease_.cluster(), number_});
  });
}

}  // namespace berth
