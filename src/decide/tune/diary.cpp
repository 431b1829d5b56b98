#include "decide/tune/diary.h"

#include <algorithm>

namespace berth {
namespace {

constexpr std::size_t kMaxEntries = 1U << 22U;

}  // namespace

void Diary::add(const DiaryEntry& entry) {
  if (entries_.size() == kMaxEntries) forget(kMaxEntries / 4);
  entries_.push_back(entry);
}

void Diary::forget_old(Millis now) {
  forget(std::ranges::lower_bound(entries_, now - kMemoryMs, {}, &DiaryEntry::time) - entries_.begin());
}

void Diary::forget(std::size_t count) {
  for (const DiaryEntry& entry : entries().first(count)) opening_.grow_to(entry.vm) = entry.stay;
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(count));
}

void Diary::exchange_state(StateArchive& archive) {
  archive.list("diary.opening", opening_);
  archive.column("diary.times", entries_, &DiaryEntry::time);
  archive.column("diary.vms", entries_, &DiaryEntry::vm);
  archive.column("diary.stays", entries_, &DiaryEntry::stay);
}

}  // namespace berth
