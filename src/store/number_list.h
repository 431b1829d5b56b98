// Lists of numbers that are only ever read whole, each kept in one column of text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"

namespace berth {

// It reads back exactly, NaN included.
std::string numbers_text(std::span<const double> numbers);
// Throws a StorageError unless it holds a whole number of groups.
std::vector<double> stored_numbers(std::string_view text, std::size_t group = 1);

// Stands for a name in such a list. Among 10,000 names, two share one with a chance of 1 in 5 million.
constexpr std::uint64_t name_key(std::string_view name) { return Random(0, name)() >> 16U; }

}  // namespace berth
