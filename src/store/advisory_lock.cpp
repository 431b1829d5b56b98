// A lock in PostgreSQL, held by a session of its own. The server ends that session once it has been idle for
// a few seconds, and a thread keeps it busy for as long as this process runs and can reach the server.
#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "store/lease_lock.h"
#include "store/postgres_session.h"

namespace berth {
namespace {

constexpr std::chrono::seconds kBeat{1};
constexpr Millis kLongestSilence = 6 * kSecond;

class AdvisoryLock : public LeaseLock {
 public:
  AdvisoryLock(Database& records, const std::string& name) : records_(records) {
    records.run("SELECT current_schema()", {},
                [&](const Database::Row& row) { key_ = advisory_key(row.text(0), "lease " + name); });
  }

  bool try_take() override {
    if (is_mine()) return true;
    release();
    // Asking first spares a connection for each try that is bound to fail.
    if (is_taken()) return false;
    PostgresSession session(records_.place().postgres, kLongestSilence);
    session.run_script(fmt::format("SET idle_session_timeout = {}", kLongestSilence));
    bool taken = false;
    session.run("SELECT pg_try_advisory_lock($1), pg_backend_pid()", {key_}, [&](const Database::Row& row) {
      taken = row.integer(0) != 0;
      process_ = row.integer(1);
    });
    if (!taken) return false;
    alive_ = true;
    keeper_ = std::jthread(
        [this, held = std::move(session)](const std::stop_token& stop) mutable { keep(held, stop); });
    return true;
  }

  void release() override { keeper_ = {}; }

  bool is_mine() override { return alive_ && holding_process() == process_; }
  bool is_taken() override { return holding_process().has_value(); }

 private:
  std::optional<std::int64_t> holding_process() {
    return records_.integer(fmt::format("SELECT pid FROM {}", kAdvisoryHolders), {key_});
  }

  void keep(PostgresSession& session, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    try {
      while (!wake.wait_for(lock, stop, kBeat, [&stop] { return stop.stop_requested(); }))
        session.run_script("SELECT 1");
      alive_ = false;
      // Merely hanging up would free it a moment later, which the next taker could run into.
      session.run_script("SELECT pg_advisory_unlock_all()");
    } catch (const StorageError&) {
      alive_ = false;
    }
  }

  Database& records_;
  std::int64_t key_ = 0;
  std::int64_t process_ = 0;  // The server's, for the session.
  std::atomic<bool> alive_ = false;
  std::jthread keeper_;
};

}  // namespace

std::unique_ptr<LeaseLock> advisory_lock(Database& records, const std::string& name) {
  return std::make_unique<AdvisoryLock>(records, name);
}

}  // namespace berth
