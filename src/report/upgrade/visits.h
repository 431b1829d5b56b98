// Visits that are being, or have been, carried out: for people and for programs.
#pragma once

#include <span>
#include <string>

#include "control/upgrade/visit_record.h"

namespace berth {

// A headline, and each upgrade and outage with how far it has got.
std::string visit_text(const VisitRecord& visit);

// The halt, the hosts under way, soaking and in repair, and what has been done.
std::string campaign_text(const CampaignRecord& campaign, const std::string& cluster);
// `stopped` says why a run left work undone. Only visits from the number `first` on are listed, and those
// that are not over.
std::string campaign_json(const CampaignRecord& campaign, const std::string& cluster, std::int64_t first,
                          const std::string& stopped = "");
// A JSON array.
std::string visits_json(std::span<const VisitRecord> visits);

// "3 upgrades on 2 hosts; 1 visit was cancelled and 1 failed".
std::string visits_tally(std::span<const VisitRecord> visits);

}  // namespace berth
