// The parts of PromQL that choose series.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth {

// The first series that a query selects, as in `requests{job="web"}`. Empty if it selects none.
std::string first_selector(std::string_view query);

// One from `first_selector`, for only those series whose `label` is among `values`.
std::string narrowed_selector(std::string selector, std::string_view label,
                              const std::vector<std::string>& values);

// For RE2, which is what PromQL's =~ takes.
std::string literal_pattern(std::string_view text);

}  // namespace berth
