#include "report/comparison/actual.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/comparison/topics.h"
#include "report/comparison/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

// Below this, what is assumed could decide the comparison.
constexpr double kWellKnown = 0.9;

bool is_whole(double share) { return same_amount(share, 1); }

}  // namespace

const RunResult* find_actual(const Comparison& comparison) {
  const auto found = std::ranges::find_if(comparison.runs, is_actual);
  return found == comparison.runs.end() ? nullptr : &*found;
}

std::size_t policy_count(const Comparison& comparison) {
  return comparison.runs.size() - (find_actual(comparison) == nullptr ? 0 : 1);
}

std::string record_caveat(const RecordCoverage& record) {
  std::string text =
      "The actual row is not a policy: it is the record of where VMs ran and which hosts were on.";
  if (!is_whole(record.placed_share))
    text += fmt::format(" The record gives no host for {} of VM-hours.",
                        difference_text(1 - record.placed_share));
  if (!is_whole(record.host_state_share)) {
    text += fmt::format(" For {} of the hosts' time, it does not say whether they were on.",
                        difference_text(1 - record.host_state_share));
  }
  if (!is_whole(record.placed_share) || !is_whole(record.host_state_share))
    text += " In such gaps, things are taken to have stayed as they were.";
  if (record.vms_left_out > 0) {
    text += fmt::format(" The row leaves out {} with no known host, so the fleet used more than it shows.",
                        quantity_text(record.vms_left_out, "VM"));
  }
  return text;
}

std::string headline_warnings(const Comparison& comparison) {
  std::string text;
  if (comparison.trace.all_kept_on && has_power(comparison))
    text +=
        " Every host is marked keep_on in hosts.csv, so no policy could save energy by switching one off.";
  if (const RunResult* actual = find_actual(comparison); actual != nullptr && actual->record) {
    const double known = std::min(actual->record->placed_share, actual->record->host_state_share);
    if (known < kWellKnown)
      text +=
          fmt::format(" Up to {} of the actual row is assumed, not recorded.", percent_text(1 - known, 0));
  }
  if (comparison.trace.survivors_only) text += " The trace has survivors only, and is not the whole history.";
  return text;
}

}  // namespace berth
