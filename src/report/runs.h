// Plans that are being, or have been, carried out: for people and for programs.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "control/run_record.h"
#include "control/upgrade/visit_record.h"

namespace berth {

// The actions with their reasons, and how far each has got unless none has begun.
std::string run_text(const RunRecord& run);
// All kinds in one order of time.
std::string history_text(std::span<const RunRecord> runs, std::span<const LoneAction> others,
                         const std::string& cluster, std::span<const VisitRecord> visits = {});
std::string history_json(std::span<const RunRecord> runs, std::span<const LoneAction> others,
                         const std::string& cluster, std::span<const VisitRecord> visits);

// One line: "2. Migrate db from a to c: done in 41s".
std::string news_text(std::size_t action, const ActionRecord& record, std::optional<double> progress);

// "3 of 5 actions are done; 1 failed and 1 was skipped".
std::string tally_text(const RunRecord& run);

// `stopped` says why the last was cut short, and is empty if it was not.
std::string runs_json(std::span<const RunRecord> runs, const std::string& cluster,
                      const std::string& stopped = "");

}  // namespace berth
