// What a campaign expects of each VM: whether it ends by itself, and what happens if it cannot move.
#pragma once

#include <algorithm>

#include "decide/upgrade/campaign.h"
#include "fleet/fleet.h"

namespace berth {

class VmOutlook {
 public:
  VmOutlook(const Fleet& fleet, const Campaign& campaign, const UpgradeSettings& settings) {
    constexpr double kLikely = 0.8;
    constexpr Millis kLongLivedMs = 30 * kDay;
    for (const VmId vm : campaign.vms.ids()) {
      const CampaignVm& given = campaign.vms[vm];
      Entry& entry = entries_.grow_to(vm);
      entry.maintenance = given.maintenance;
      if (!settings.use_lifetimes) continue;
      entry.long_lived = given.survival.median() > kLongLivedMs;
      tells_lifetimes_apart_ = tells_lifetimes_apart_ || !entry.long_lived;
      // Leaving one member of a group behind would part it until that VM ends.
      const bool grouped = std::ranges::any_of(
          fleet.rules().of(vm), [&](RuleId rule) { return fleet.rules()[rule].type == RuleType::kTogether; });
      if (!grouped) entry.likely_end = std::min(campaign.now + given.survival.quantile(kLikely), kNever);
    }
    entries_.resize(fleet.vm_count());
  }

  VmMaintenance maintenance(VmId vm) const { return entries_[vm].maintenance; }
  // When it has ended four times in five, or kNever.
  Millis likely_end(VmId vm) const { return entries_[vm].likely_end; }
  bool long_lived(VmId vm) const { return entries_[vm].long_lived; }
  bool tells_lifetimes_apart() const { return tells_lifetimes_apart_; }

 private:
  struct Entry {
    VmMaintenance maintenance = VmMaintenance::kBlock;
    Millis likely_end = kNever;
    bool long_lived = true;
  };

  IdVector<VmId, Entry> entries_;
  bool tells_lifetimes_apart_ = false;
};

}  // namespace berth
