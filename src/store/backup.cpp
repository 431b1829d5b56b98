#include "store/backup.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "store/storage_error.h"

namespace berth {
namespace {

namespace fs = std::filesystem;
using Handle = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

[[noreturn]] void fail_to_write(const fs::path& target, const std::string& cause) {
  throw StorageError(target.string(), "cannot be written: " + cause);
}

[[noreturn]] void fail_with_errno(const fs::path& target) {
  fail_to_write(target, std::generic_category().message(errno));
}

Handle open_existing(const fs::path& file, const char* first_statement, const fs::path& name) {
  constexpr int kBusyTimeoutMs = 10'000;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  Handle handle(opened, sqlite3_close);
  if (status != SQLITE_OK || sqlite3_busy_timeout(opened, kBusyTimeoutMs) != SQLITE_OK ||
      sqlite3_exec(opened, first_statement, nullptr, nullptr, nullptr) != SQLITE_OK)
    throw StorageError(name.string(), sqlite3_errmsg(opened));
  return handle;
}

// In one step, since any write between two steps would start the copy again.
void copy_pages(const fs::path& source, const fs::path& partial, const fs::path& target) {
  const Handle from = open_existing(source, "SELECT count(*) FROM sqlite_master", source);
  // Writers wait for the copy, so it is flushed only afterwards.
  const Handle to = open_existing(partial, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", target);
  sqlite3_backup* backup = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  if (backup == nullptr) fail_to_write(target, sqlite3_errmsg(to.get()));
  const int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (status != SQLITE_DONE) fail_to_write(target, sqlite3_errstr(status));
}

void flush(const fs::path& path, const fs::path& target) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail_with_errno(target);
  const int failure = fsync(file) == 0 ? 0 : errno;
  close(file);
  if (failure != 0) fail_to_write(target, std::generic_category().message(failure));
}

// With links followed, so that the file is replaced and not a link to it.
fs::path checked_target(const fs::path& source, const fs::path& target) {
  std::error_code failure;
  if (!fs::exists(source, failure))
    throw InputError(source.string(),
                     failure ? failure.message() : "does not exist, so there is nothing to back up");
  if (!target.has_filename() || (fs::exists(target, failure) && !fs::is_regular_file(target, failure)))
    fail_to_write(target, "a backup needs the name of a plain file");
  const std::string own = fs::weakly_canonical(source, failure);
  const fs::path real = fs::weakly_canonical(fs::absolute(target), failure);
  if (failure) fail_to_write(target, failure.message());
  if (fs::equivalent(source, target, failure) || real == own + "-journal" || real == own + "-wal")
    fail_to_write(target, "it is the state file itself, or a part of it");
  return real;
}

}  // namespace

void back_up(const StatePlace& place, const fs::path& target) {
  if (!place.postgres.empty())
    throw InputError(
        "the records are in PostgreSQL; back them up with pg_dump, which works while Berth runs");
  const fs::path real = checked_target(place.file, target);
  std::string partial = real.parent_path() / ".berth-partial-XXXXXX";
  const int file = mkostemp(partial.data(), O_CLOEXEC);
  if (file < 0) fail_with_errno(target);
  close(file);
  try {
    copy_pages(place.file, partial, target);
    flush(partial, target);
    if (rename(partial.c_str(), real.c_str()) != 0) fail_with_errno(target);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  flush(real.parent_path(), target);
}

}  // namespace berth
