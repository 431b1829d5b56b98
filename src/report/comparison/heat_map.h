// Packing a heat map for a page, where numbers in JSON would take megabytes.
// web/comparison/heat_cells.ts unpacks it.
#pragma once

#include <string>

#include "simulate/results.h"

namespace berth {

// One share of every cell, row after row. Each is a letter from '?' for 0 to '~' for 126%, in steps of 2%.
// A number after a letter says how many cells in a row have it. Only a true 0 becomes '?'.
std::string packed_shares(const HeatMap& heat_map, float HeatMap::Cell::* share);

}  // namespace berth
