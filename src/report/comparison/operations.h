// The tables on running a fleet: its energy, its load, and the service that its VMs got.
#pragma once

#include <string>
#include <vector>

#include "report/table.h"
#include "simulate/results.h"

namespace berth {

// Energy and cost beside overload, moves and waiting. Needs power curves.
Table energy_table(const Comparison& comparison);

struct TitledTable {
  std::string id;  // Of its section on a page.
  std::string title;
  Table table;
};

// The details, each only if the comparison has figures for it.
std::vector<TitledTable> operation_tables(const Comparison& comparison);

}  // namespace berth
