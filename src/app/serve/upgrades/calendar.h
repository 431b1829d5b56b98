// The schedule as the service shows it, and the part of it that is up for approval.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/upgrade/campaign_planner.h"
#include "app/upgrade/permit.h"

namespace berth::serve {

struct Calendar {
  struct Offer {
    std::string summary;
    std::string document;
    UpgradePermit permit;
  };

  std::string json;
  std::vector<Stretch> windows;
  decltype(UpgradePermit::upgrades) pending;
  std::optional<Offer> offer;  // The first window that has visits.
};

Calendar calendar_of(const Snapshot& snapshot, ScheduledCampaign scheduled, const TimeZone& zone);

// What the approval of an offer's document allows.
UpgradePermit permit_in(const std::string& document);

}  // namespace berth::serve
