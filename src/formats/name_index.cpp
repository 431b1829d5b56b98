#include "formats/name_index.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace berth {
namespace {

std::uint32_t nonzero_hash(std::string_view name) {
  return std::max(static_cast<std::uint32_t>(std::hash<std::string_view>()(name)), 1U);
}

}  // namespace

std::size_t NameIndex::slot_for(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at].hash != 0 && (slots_[at].hash != hash || this->name(slots_[at].number) != name))
    at = (at + 1) & mask;
  return at;
}

NameIndex::Entry NameIndex::add(std::string_view name) {
  if (2 * size() >= slots_.size()) grow();
  const std::uint32_t hash = nonzero_hash(name);
  Slot& slot = slots_[slot_for(name, hash)];
  if (slot.hash != 0) return {.number = slot.number, .is_new = false};
  slot = {.hash = hash, .number = static_cast<std::uint32_t>(size())};
  letters_ += name;
  starts_.push_back(letters_.size());
  return {.number = slot.number, .is_new = true};
}

std::optional<std::uint32_t> NameIndex::find(std::string_view name) const {
  const Slot& slot = slots_[slot_for(name, nonzero_hash(name))];
  return slot.hash == 0 ? std::nullopt : std::optional(slot.number);
}

void NameIndex::grow() {
  const std::vector<Slot> old_slots = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old_slots) {
    if (slot.hash == 0) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].hash != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace berth
