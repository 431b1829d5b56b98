#include "app/serve/placement/promise_note.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "io/clock.h"
#include "io/secrets.h"
#include "store/notices.h"

namespace berth::serve {
namespace {

constexpr const char* kName = "reservations";
// Each write reaches this far beyond what is needed, and the next begins when half of that is left.
constexpr Millis kAhead = 10 * kSecond;

struct Note {
  Millis until = 0;
  std::string signature;
};

Note read_note(Database& records, const std::string& cluster) {
  Note note;
  const auto notice = read_notice(records, cluster, kName);
  if (notice && !(std::istringstream(notice->text) >> note.until >> note.signature))
    throw StorageError(records.path().string(), "holds a note of reservations that cannot be read");
  return note;
}

void write_note(Database& records, const std::string& cluster, const Note& note) {
  post_notice(records, cluster, kName, {fmt::format("{} {}", note.until, note.signature), wall_clock()});
}

}  // namespace

PromiseNote::PromiseNote() : signature_(random_hex(sizeof(std::uint64_t))) {}

void PromiseNote::claim(Database& records, const std::string& cluster) {
  records.transaction([&] {
    const Note note = read_note(records, cluster);
    if (note.signature == signature_) return;
    inherited_ = std::max(inherited_.load(), note.until);
    write_note(records, cluster, {note.until, signature_});
  });
  claimed_ = true;
}

bool PromiseNote::cover(Millis until, SharedRecords& records, const std::string& cluster) {
  const auto is_ample = [&] { return covered_ >= until + kAhead / 2; };
  if (is_ample()) return true;
  std::unique_lock lock(writing_, std::try_to_lock);
  if (!lock) {
    if (covered_ >= until) return true;
    lock.lock();
  }
  if (is_ample()) return true;
  Note note;
  records.use([&](Database& database) {
    database.transaction([&] {
      note = read_note(database, cluster);
      note.until = std::max(note.until, until + kAhead);
      if (note.signature == signature_) write_note(database, cluster, note);
    });
  });
  if (note.signature != signature_) {
    disclaim();
    return false;
  }
  covered_ = note.until;
  return true;
}

}  // namespace berth::serve
