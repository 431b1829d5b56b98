// The row of what the fleet really did, which a trace with a record has after its policies.
#pragma once

#include <cstddef>
#include <string>

#include "simulate/results.h"

namespace berth {

inline bool is_actual(const RunResult& run) { return run.record.has_value(); }

// Null for a trace without a record.
const RunResult* find_actual(const Comparison& comparison);

// The other runs.
std::size_t policy_count(const Comparison& comparison);

// Where the row comes from, and what its record does not know.
std::string record_caveat(const RecordCoverage& record);

// What a headline must not be read without. It starts with a space, if there is anything.
std::string headline_warnings(const Comparison& comparison);

}  // namespace berth
