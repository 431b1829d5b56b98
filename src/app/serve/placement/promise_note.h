// Reservations live in memory. So that a successor does not overrun them, the records say until when any may
// be live. Any thread may use it.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "app/serve/shared_records.h"
#include "base/units.h"

namespace berth::serve {

class PromiseNote {
 public:
  PromiseNote();

  bool is_claimed() const { return claimed_; }
  // Makes the note this desk's, so that its earlier writer can promise no further.
  void claim(Database& records, const std::string& cluster);
  void disclaim() { claimed_ = false; }
  // Until when the reservations of others may be live.
  Millis inherited() const { return inherited_; }

  // Returns once the note reaches `until`, which seldom takes a write. False if another has claimed it.
  bool cover(Millis until, SharedRecords& records, const std::string& cluster);

 private:
  std::string signature_;
  std::mutex writing_;
  std::atomic<bool> claimed_ = false;
  std::atomic<Millis> inherited_ = 0;
  std::atomic<Millis> covered_ = 0;
};

}  // namespace berth::serve
