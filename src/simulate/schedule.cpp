#include "simulate/schedule.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

// Sorting the keys themselves is several times quicker than sorting indexes that point to them.
using TimedIndexes = std::vector<std::pair<Millis, std::uint32_t>>;

}  // namespace

Schedule::Schedule(const Trace& trace) : trace_(trace), ids_(trace.vms.size()) {
  TimedIndexes order;
  order.reserve(trace.vms.size());
  for (const TraceVm& vm : trace.vms) {
    order.emplace_back(vm.start.value_or(-kNever), order.size());
    if (!vm.start) ++standing_count_;
  }
  std::ranges::stable_sort(order, {}, &TimedIndexes::value_type::first);
  for (const auto& [start, row] : order) ids_[row] = rows_.add(row);

  order.clear();
  for (const VmId id : vms()) {
    if (vm(id).end) order.emplace_back(end(id), id.index());
  }
  std::ranges::stable_sort(order, {}, &TimedIndexes::value_type::first);
  for (const auto& [end, index] : order) exits_.emplace_back(index);

  number_categories();
}

void Schedule::number_categories() {
  const std::size_t width = trace_.traits.size();
  traits_.resize(vm_count() * width);
  for (std::size_t index = 0; index < width; ++index) {
    const TraitColumn& column = trace_.traits[index];
    if (column.name == "tenant") tenant_trait_ = index;
    std::vector<Category> categories(column.values.size());
    std::size_t count = 0;
    for (const VmId id : vms()) {
      const std::uint32_t value = column.cells[rows_[id]];
      if (value == TraitColumn::kEmptyCell) continue;
      if (!categories[value]) categories[value] = Category(count++);
      traits_[id.index() * width + index] = {categories[value], column.numbers[value]};
    }
  }
}

}  // namespace berth
