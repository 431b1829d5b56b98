#include "app/serve/upgrades/campaign_board.h"

#include "base/blocked.h"
#include "store/audit_trail.h"
#include "store/upgrade_journal.h"

namespace berth::serve {

std::string halt_of(const CampaignState& state) {
  if (!state.halted.empty() || state.handed_over.empty()) return state.halted;
  return "the Berth on " + state.handed_over + " has handed it over";
}

void lift_halt(Database& records, const std::string& cluster, const std::string& who, Millis now) {
  const auto require_halt = [&] {
    std::string halt = halt_of(read_campaign(records, cluster).state);
    if (halt.empty()) throw Blocked("the campaign on " + cluster + " is not halted");
    return halt;
  };
  require_halt();
  Lease lease(records, cluster);
  records.transaction([&] {
    add_audit_entry(records, {.time = now,
                              .who = who,
                              .deed = "resume upgrades",
                              .cluster = cluster,
                              .detail = "it was halted, as " + require_halt()});
    UpgradeJournal(lease).save({}, nullptr);
  });
}

}  // namespace berth::serve
