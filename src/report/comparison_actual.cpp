#include "report/comparison_actual.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/comparison_wording.h"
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
      "The actual row follows the record of where VMs were and which hosts were on, and no policy.";
  if (!is_whole(record.placed_share)) {
    text += fmt::format(
        " The host is unknown for {} of VM-hours, in which a VM counts where it was last, or else first, "
        "known.",
        difference_text(1 - record.placed_share));
  }
  if (record.vms_left_out > 0) {
    text +=
        fmt::format(" It leaves out {} whose host was never known, and so understates what the fleet used.",
                    quantity_text(record.vms_left_out, "VM"));
  }
  if (!is_whole(record.host_state_share)) {
    text += fmt::format(
        " Whether a host was on is unknown for {} of the hosts' time. It then counts as on if it held a VM, "
        "or "
        "unless it was last, or else first, seen off or failed.",
        difference_text(1 - record.host_state_share));
  }
  return text;
}

std::string headline_warnings(const Comparison& comparison) {
  std::string text;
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
