#include "store/lease.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "base/blocked.h"
#include "io/clock.h"
#include "store/lease_lock.h"
#include "store/process_name.h"

namespace berth {
namespace {

std::unique_ptr<LeaseLock> lock_for(Database& records, const std::string& name) {
  return records.is_shared() ? advisory_lock(records, name) : file_lock(records, name);
}

std::string last_holder(Database& records, const std::string& name) {
  std::string holder = "another process";
  records.run("SELECT holder FROM leases WHERE cluster = ?", {name},
              [&](const Database::Row& row) { holder = row.text(0); });
  return holder;
}

}  // namespace

std::string operator_name() {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return fmt::format("{}@{}", found != nullptr ? found->pw_name : std::to_string(geteuid()), machine.data());
}

Lease::Lease(Database& records, std::string cluster)
    : records_(records), cluster_(std::move(cluster)), lock_(lock_for(records, cluster_)) {
  take();
}

Lease::~Lease() = default;

std::optional<std::string> Lease::holder(Database& records, const std::string& cluster) {
  if (!records.integer("SELECT token FROM leases WHERE cluster = ?", {cluster})) return std::nullopt;
  if (!lock_for(records, cluster)->is_taken()) return std::nullopt;
  return last_holder(records, cluster);
}

void Lease::release() {
  token_ = 0;
  lock_->release();
}

void Lease::take() {
  if (!lock_->try_take()) {
    throw Blocked(fmt::format("{} is already acting on {}; wait for it to end",
                              last_holder(records_, cluster_), cluster_));
  }
  const std::string holder = process_name();
  try {
    records_.transaction([&] {
      token_ = records_.integer("SELECT token FROM leases WHERE cluster = ?", {cluster_}).value_or(0) + 1;
      records_.run("DELETE FROM leases WHERE cluster = ?", {cluster_});
      records_.run("INSERT INTO leases VALUES (?, ?, ?, ?)", {cluster_, token_, holder, wall_clock()});
    });
  } catch (...) {
    release();
    throw;
  }
}

bool Lease::is_held() {
  return lock_->is_mine() &&
         records_.integer("SELECT token FROM leases WHERE cluster = ?", {cluster_}) == token_;
}

void Lease::renew() {
  records_.transaction([&] {
    if (records_.run("UPDATE leases SET renewed = ? WHERE cluster = ? AND token = ?",
                     {wall_clock(), cluster_, token_}) == 0)
      throw Blocked(fmt::format("another process has taken over {}, so this one stops", cluster_));
    if (!lock_->is_mine())
      throw Blocked(fmt::format("this process has lost its lock on {}, so it stops", cluster_));
  });
}

}  // namespace berth
