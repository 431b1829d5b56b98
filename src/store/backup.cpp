#include "store/backup.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "store/sqlite_file.h"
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

// Empty if there is none.
std::string first_answer(sqlite3* database, const char* question) {
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(database, question, -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
  if (sqlite3_step(prepared) != SQLITE_ROW) return "";
  const auto* letters = static_cast<const char*>(sqlite3_column_blob(prepared, 0));
  return {letters, static_cast<std::size_t>(sqlite3_column_bytes(prepared, 0))};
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

  // Pages are copied unread, and what is wrong with the state file must not take a good backup's place.
  if (first_answer(to.get(), "PRAGMA application_id") != std::to_string(kSqliteApplicationId))
    throw StorageError(source.string(), "holds no records of Berth's, so there is nothing to back up");
  if (first_answer(to.get(), "PRAGMA quick_check(1)") != "ok")
    throw StorageError(source.string(), "is damaged, so it was not backed up");
}

void flush(const fs::path& path, const fs::path& target) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail_with_errno(target);
  const int failure = fsync(file) == 0 ? 0 : errno;
  close(file);
  if (failure != 0) fail_to_write(target, std::generic_category().message(failure));
}

// A process that has ever acted by a state file has left a lock file beside it.
bool is_or_was_live(const fs::path& file) {
  std::error_code unseen;
  if (!fs::exists(file, unseen)) return false;
  if (fs::exists(file.string() + "-journal", unseen)) return true;
  return std::ranges::any_of(fs::directory_iterator(file.parent_path(), unseen),
                             [&file](const fs::path& other) { return is_lock_file_of(file, other); });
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
  if (fs::equivalent(source, target, failure) || real == own + "-journal" || real == own + "-wal" ||
      is_lock_file_of(own, real))
    fail_to_write(target, "it is the state file itself, or a part of it");
  if (is_or_was_live(real))
    fail_to_write(target, "it has a lock or a journal beside it, so it is a state file and no backup");
  return real;
}

}  // namespace

// By SQLite's header, since opening a database may change it.
bool holds_backup_or_nothing(const fs::path& file) {
  constexpr std::size_t kApplicationIdAt = 68;
  std::error_code unseen;
  if (!fs::is_regular_file(file, unseen)) return !fs::exists(file, unseen);
  if (fs::is_empty(file, unseen)) return true;
  std::string header(kApplicationIdAt + sizeof(std::uint32_t), '\0');
  std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
  std::uint32_t id = 0;
  for (const char byte : header.substr(kApplicationIdAt)) id = (id << 8U) | static_cast<unsigned char>(byte);
  return header.starts_with("SQLite format 3") && std::cmp_equal(id, kSqliteApplicationId);
}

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
