#include "fleet/capacity_index.h"

namespace berth {

void CapacityIndex::set_label(HostId host, int label) {
  if (std::exchange(filings_[host].label, label) != label) refile(host);
}

void CapacityIndex::withhold(const IdVector<HostId, Resources>& room) {
  if (room.empty() && withheld_.empty()) return;
  withheld_ = room;
  seen_ = 0;
}

HostGroup CapacityIndex::group_of(HostId host) const {
  return {.capacity = fleet_.capacity(host),
          .least_free = free_on(host),
          .most_free = free_on(host),
          .first = host,
          .label = label(host),
          .occupied = fleet_.occupied(host)};
}

void CapacityIndex::catch_up() {
  if (seen_ == 0) {
    // In host order, like hosts are appended to their row instead of shifting it.
    for (const HostId host : fleet_.hosts()) refile(host);
  } else {
    fleet_.changes().for_each_since(seen_, [this](HostId host) { refile(host); });
  }
  seen_ = fleet_.changes().revision();
}

void CapacityIndex::refile(HostId host) {
  // In a well-packed fleet most hosts have no cpu free, and their row would be the costliest to keep.
  const bool open = fleet_.state(host) == HostState::kOn && free_on(host).cpus > 0;
  const ShelfId shelf = open ? shelf_for(host) : ShelfId();
  Filing& filing = filings_[host];
  if (shelf == filing.shelf && free_on(host) == filing.free) return;
  if (filing.shelf) unfile(host);
  filing.shelf = shelf;
  filing.free = free_on(host);
  if (!shelf) return;

  std::vector<Row>& rows = shelves_[shelf].rows;
  auto row = std::ranges::lower_bound(rows, filing.free.cpus, {}, &Row::free_cpus);
  if (row == rows.end() || row->free_cpus != filing.free.cpus) {
    row = rows.insert(row, {.free_cpus = filing.free.cpus});
  }
  const Entry entry{.free_memory = filing.free.memory, .host = host};
  row->entries.insert(std::ranges::lower_bound(row->entries, entry), entry);
}

void CapacityIndex::unfile(HostId host) {
  const Filing& filing = filings_[host];
  std::vector<Row>& rows = shelves_[filing.shelf].rows;
  const auto row = std::ranges::lower_bound(rows, filing.free.cpus, {}, &Row::free_cpus);
  row->entries.erase(std::ranges::lower_bound(row->entries, Entry{filing.free.memory, host}));
  if (row->entries.empty()) rows.erase(row);
}

CapacityIndex::ShelfId CapacityIndex::shelf_for(HostId host) {
  const HostGroup kind{
      .capacity = fleet_.capacity(host), .label = label(host), .occupied = fleet_.occupied(host)};
  const auto [known, added] = shelf_ids_.try_emplace(
      {kind.capacity.cpus, kind.capacity.memory, kind.label, kind.occupied}, ShelfId(shelves_.size()));
  if (added) shelves_.add({.kind = kind});
  return known->second;
}

}  // namespace berth
