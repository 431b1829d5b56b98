#include "formats/trace/usage/cell_reader.h"

#include <fmt/core.h>

#include <utility>

namespace berth {

float UsageCellReader::percent(std::size_t column) {
  if (!table_.has_value(column)) return kNoSample;
  const auto percent = static_cast<float>(table_.percent(column));
  if (percent > 100 && !std::exchange(warned_of_percent_, true)) {
    warnings_.push_back(fmt::format("{}: {} is above 100; a cell is the percent of all of the VM's cpus",
                                    table_.place(column), percent));
  }
  return percent;
}

float UsageCellReader::memory_gib(std::size_t column, Mebibytes vm_memory) {
  if (!table_.has_value(column)) return kNoSample;
  const auto gib = static_cast<float>(table_.gib(column));
  // A hypervisor's overhead can take a VM somewhat past its size.
  if (gib > 2 * to_gib(vm_memory) + 1 && !std::exchange(warned_of_memory_, true)) {
    warnings_.push_back(fmt::format("{}: {} is far above the VM's memory_gib of {}; used memory is in GiB",
                                    table_.place(column), gib, to_gib(vm_memory)));
  }
  return gib;
}

}  // namespace berth
