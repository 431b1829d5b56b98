// Finds good hosts for a VM without visiting them all, by branch and bound.
//
// Hosts that are on and have some cpu free sit in shelves by capacity, label and whether they are
// occupied. A shelf has a row for each amount of free cpus, sorted by free memory, then host order. A
// search skips every shelf, row and part of a row whose best conceivable score cannot win. Not thread-safe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "fleet/fleet.h"

namespace berth {

// Lower is better.
using Score = std::int64_t;

// What some hosts have in common. A single host is a group whose bounds coincide.
struct HostGroup {
  Resources capacity;
  Resources least_free;
  Resources most_free;
  HostId first{0};  // No host of the group is listed before this one.
  int label = 0;
  bool occupied = false;
};

class CapacityIndex {
 public:
  explicit CapacityIndex(const Fleet& fleet) : fleet_(fleet), filings_(fleet.host_count()) {}

  // A small number by which a policy sorts hosts into kinds, so that it can bound them together.
  int label(HostId host) const { return filings_[host].label; }
  void set_label(HostId host, int label);

  // Counts so much of each host's room as taken. An empty list withholds none.
  void withhold(const IdVector<HostId, Resources>& room);
  // Whether `need` would reach into what is withheld.
  bool withholds(HostId host, const Resources& need) const {
    return !withheld_.empty() && !free_on(host).covers(need);
  }

  HostGroup group_of(HostId host) const;

  // Calls `visit(host)` on hosts with at least `need` free, which must include some cpu. It skips those
  // in a group for which `could_win(bound(group), group.first)` is false.
  template <typename Search>
  void search(const Resources& need, Search& search);

 private:
  struct Entry {
    Mebibytes free_memory = 0;
    HostId host;
    auto operator<=>(const Entry&) const = default;
  };
  struct Row {
    MilliCpus free_cpus = 0;
    std::vector<Entry> entries;
  };
  struct Shelf {
    HostGroup kind;
    std::vector<Row> rows;
  };
  using ShelfId = Id<Shelf>;
  struct Filing {
    ShelfId shelf;  // None for a host that is not on, or is full.
    Resources free;
    int label = 0;
  };

  Resources free_on(HostId host) const {
    return withheld_.empty() ? fleet_.free(host) : fleet_.free(host) - withheld_[host];
  }
  void catch_up();
  void refile(HostId host);
  void unfile(HostId host);
  ShelfId shelf_for(HostId host);

  template <typename Search>
  static void search_shelf(const Shelf& shelf, const Resources& need, Search& search);
  template <typename Search>
  static void search_entries(HostGroup row, std::span<const Entry> entries, Score bound, Search& search);

  static const HostGroup& narrow(HostGroup& row, std::span<const Entry> entries) {
    row.least_free.memory = entries.front().free_memory;
    row.most_free.memory = entries.back().free_memory;
    row.first = alike(entries) ? entries.front().host : HostId(0);
    return row;
  }
  static bool alike(std::span<const Entry> entries) {
    return entries.front().free_memory == entries.back().free_memory;
  }

  const Fleet& fleet_;
  ChangeList::Revision seen_ = 0;
  IdVector<HostId, Filing> filings_;
  IdVector<HostId, Resources> withheld_;
  IdVector<ShelfId, Shelf> shelves_;
  std::map<std::tuple<MilliCpus, Mebibytes, int, bool>, ShelfId> shelf_ids_;
  std::vector<std::pair<Score, ShelfId>> shelf_order_;  // Kept between searches to save allocations.
};

template <typename Search>
void CapacityIndex::search(const Resources& need, Search& search) {
  catch_up();
  shelf_order_.clear();
  for (const ShelfId id : shelves_.ids()) {
    const Shelf& shelf = shelves_[id];
    if (shelf.rows.empty()) continue;
    HostGroup all = shelf.kind;
    all.least_free = need;
    all.most_free = {.cpus = shelf.rows.back().free_cpus, .memory = all.capacity.memory};
    if (all.most_free.covers(need)) shelf_order_.emplace_back(search.bound(all), id);
  }
  std::ranges::sort(shelf_order_);
  for (const auto& [bound, id] : shelf_order_) {
    if (!search.could_win(bound, HostId(0))) return;
    search_shelf(shelves_[id], need, search);
  }
}

template <typename Search>
void CapacityIndex::search_shelf(const Shelf& shelf, const Resources& need, Search& search) {
  HostGroup rest = shelf.kind;
  rest.most_free = {.cpus = shelf.rows.back().free_cpus, .memory = rest.capacity.memory};
  for (auto row = std::ranges::lower_bound(shelf.rows, need.cpus, {}, &Row::free_cpus);
       row != shelf.rows.end(); ++row) {
    if (row->entries.back().free_memory < need.memory) continue;
    rest.least_free = {.cpus = row->free_cpus, .memory = need.memory};
    if (!search.could_win(search.bound(rest), rest.first)) return;

    const std::span roomy(std::ranges::lower_bound(row->entries, need.memory, {}, &Entry::free_memory),
                          row->entries.end());
    HostGroup group = rest;
    group.most_free.cpus = row->free_cpus;
    search_entries(group, roomy, search.bound(narrow(group, roomy)), search);
  }
}

template <typename Search>
void CapacityIndex::search_entries(HostGroup row, std::span<const Entry> entries, Score bound,
                                   Search& search) {
  if (alike(entries)) {
    for (const Entry& entry : entries) {
      if (!search.could_win(bound, entry.host)) return;
      search.visit(entry.host);
    }
    return;
  }
  if (!search.could_win(bound, HostId(0))) return;

  // Split between amounts of memory, so that like hosts stay together and ties end early.
  const Mebibytes pivot = std::max(entries[entries.size() / 2].free_memory, entries.front().free_memory + 1);
  const auto split = std::ranges::lower_bound(entries, pivot, {}, &Entry::free_memory);
  std::span<const Entry> better(entries.begin(), split);
  std::span<const Entry> worse(split, entries.end());
  Score better_bound = search.bound(narrow(row, better));
  Score worse_bound = search.bound(narrow(row, worse));
  if (worse_bound < better_bound) {
    std::swap(better, worse);
    std::swap(better_bound, worse_bound);
  }
  search_entries(row, better, better_bound, search);
  search_entries(row, worse, worse_bound, search);
}

}  // namespace berth
