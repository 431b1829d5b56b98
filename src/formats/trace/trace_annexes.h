// The files of a trace that only a whole Trace can give: its rules, record, campaign and labels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/trace/trace.h"

namespace berth {

struct TraceAnnex {
  std::string_view name;
  std::string text;
};

// Those that the trace has anything to put in.
std::vector<TraceAnnex> annexes_of(const Trace& trace);
std::vector<TraceAnnex> campaign_annexes(const TraceCampaign& campaign, bool dated);

}  // namespace berth
