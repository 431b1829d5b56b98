// The kinds of value that several flags take, for `Arguments::parsed`. The plain ones are in
// formats/values.h.
#pragma once

#include <functional>
#include <string>

#include "base/units.h"

namespace berth {

// A share of at most 100%.
double parse_fraction(const std::string& text);

// A duration above zero.
Millis parse_length(const std::string& text);
std::function<Millis(const std::string&)> duration_between(Millis least, Millis most);

// A time, or a duration before now. A bare number of up to ten years of seconds is a duration.
Millis parse_since(const std::string& text);

std::function<double(const std::string&)> number_between(double least, double most);

// Of a host or a VM, and so above zero.
MilliCpus parse_cpus(const std::string& text);
Mebibytes parse_memory(const std::string& text);

}  // namespace berth
