// The recent past as the `berth` policy saw it: where each VM was, and what was predicted of it then.
#pragma once

#include <span>
#include <vector>

#include "base/ids.h"
#include "decide/pack/lasting.h"
#include "decide/state_archive.h"

namespace berth {

struct Stay {
  HostId host;  // None before a VM is placed, and after it has ended.
  Lasting lasting;
};

struct DiaryEntry {
  Millis time = 0;
  VmId vm;
  Stay stay;  // From then on.
};

class Diary {
 public:
  static constexpr Millis kMemoryMs = 28 * kDay;

  // For a VM that was running before the first entry.
  void add_standing(VmId vm, const Stay& stay) { opening_.grow_to(vm) = stay; }
  void add(const DiaryEntry& entry);
  void forget_old(Millis now);

  // The state before the first entry. It may lack VMs that came later.
  const IdVector<VmId, Stay>& opening() const { return opening_; }
  std::span<const DiaryEntry> entries() const { return entries_; }

  void exchange_state(StateArchive& archive);

 private:
  void forget(std::size_t count);

  IdVector<VmId, Stay> opening_;
  std::vector<DiaryEntry> entries_;
};

}  // namespace berth
