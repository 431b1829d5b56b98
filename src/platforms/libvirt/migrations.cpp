// Migrations are peer to peer: the source's daemon carries one to its end, even if Berth dies.
#include <fmt/core.h>

#include <set>

#include "io/clock.h"
#include "platforms/libvirt/adapter.h"
#include "platforms/libvirt/move_verdict.h"

namespace berth::libvirt {
namespace {

using Kind = RemoteError::Kind;
using Stage = MoveStatus::Stage;

// VIR_MIGRATE_POSTCOPY_RESUME, which libvirt before 8.5 does not declare.
constexpr unsigned kResumePostCopy = 1U << 19U;
// A call that shows no sign of life for this long was left hanging by a dead connection.
constexpr Millis kLostCall = kMinute;
constexpr Millis kResumeInterval = 5 * kSecond;
// A handle is the domain's UUID, and then this if it starts with its host. libvirt does not carry that over.
constexpr std::string_view kAutostartMark = " autostart";

struct Request {
  std::string domain;
  HostSettings target;
  unsigned flags = 0;
  std::int64_t bandwidth_mib_per_s = 0;
};

// What the source says of a domain before it moves.
struct Departure {
  std::string uuid;
  Phase phase = Phase::kAbsent;
  bool persistent = false;
  bool autostart = false;
};

Side look_at(virDomain* domain) {
  const auto [state, reason] = state_of(domain);
  return {.phase = phase_of(state, reason),
          .came_by_migration = state == VIR_DOMAIN_RUNNING && reason == VIR_DOMAIN_RUNNING_MIGRATED};
}

Side read_side(virConnect* connection, const std::string& id, bool is_source) {
  return outlasting_an_exit([&]() -> Side {
    const Owned<virDomain> domain = find_domain(connection, id);
    if (!domain) return {};
    Side side = look_at(domain.get());
    if (!is_source || !is_active(side.phase) || side.phase == Phase::kPostCopyBroken) return side;
    const std::optional<Transfer> transfer = transfer_of(domain.get());
    virDomainJobInfo job{};
    if (!transfer) checked(virDomainGetJobInfo(domain.get(), &job));
    side = look_at(domain.get());
    side.transfer = transfer;
    side.has_job = transfer || job.type != VIR_DOMAIN_JOB_NONE;
    return side;
  });
}

Side ask(Link& link, const std::string& id, bool is_source) {
  try {
    return link.call(Access::kRead, [id, is_source](virConnect* connection) {
      return read_side(connection, id, is_source);
    });
  } catch (const RemoteError& failure) {
    return {.silence = failure};
  }
}

Departure prepare(virConnect* connection, const Move& move) {
  const Owned<virDomain> domain = domain_at(connection, move.vm);
  const Phase phase = state_of(domain.get()).phase();
  if (is_in_transit(phase) || (is_active(phase) && transfer_of(domain.get())))
    throw CallError(Kind::kRefused, move.vm + " is already migrating");
  if (is_active(phase))
    checked(
        virDomainMigrateSetMaxDowntime(domain.get(), std::max<Millis>(move.copying.downtime_limit_ms, 1), 0));
  return {.uuid = uuid_of(domain.get()),
          .phase = phase,
          .persistent = is_persistent(domain.get()),
          .autostart = starts_with_host(domain.get())};
}

void migrate(virConnect* connection, const Request& request) {
  Parameters list;
  if (!request.target.migration_uri.empty()) {
    checked(virTypedParamsAddString(&list.items, &list.count, &list.capacity, VIR_MIGRATE_PARAM_URI,
                                    request.target.migration_uri.c_str()));
  }
  // Post-copy has no cap, since the guest waits for its pages and depends on both hosts meanwhile.
  if (request.bandwidth_mib_per_s > 0) {
    checked(virTypedParamsAddULLong(&list.items, &list.count, &list.capacity, VIR_MIGRATE_PARAM_BANDWIDTH,
                                    request.bandwidth_mib_per_s));
  }
  checked(virDomainMigrateToURI3(domain_at(connection, request.domain).get(), request.target.peer_uri.c_str(),
                                 list.items, list.count, request.flags));
}

bool abort_transfer(virConnect* connection, const std::string& id) {
  const Side source = read_side(connection, id, true);
  if (source.phase == Phase::kPostCopy || source.phase == Phase::kPostCopyBroken) return false;
  if (!source.transfer) return true;
  const Owned<virDomain> domain = find_domain(connection, id);
  if (!domain) return false;
  if (virDomainAbortJob(domain.get()) == 0) return true;
  // It has just ended, or reached post-copy, where libvirt refuses too.
  if (virGetLastErrorCode() == VIR_ERR_OPERATION_INVALID) return false;
  throw last_error();
}

// Empty if the source has none. Its daemon may be removing it at this moment.
std::string definition_left(virConnect* connection, const std::string& id) {
  return outlasting_an_exit([&]() -> std::string {
    const Owned<virDomain> left = find_domain(connection, id);
    if (!left || !is_persistent(left.get())) return {};
    return definition_of(left.get());
  });
}

std::string domain_id(const Move& move) {
  return move.handle.empty() ? move.vm : move.handle.substr(0, move.handle.find(' '));
}

class LibvirtMigrations final : public Migrations {
 public:
  explicit LibvirtMigrations(std::shared_ptr<Links> links) : links_(std::move(links)) {}

  // A move is asked of its source. One that does not answer, as before it is woken, is left for its turn.
  void require_rights(std::span<const Move> moves) override {
    std::set<std::string> sources;
    for (const Move& move : moves) sources.insert(move.from);
    links_->for_each([&sources](std::size_t /*index*/, Link& link) {
      try {
        if (sources.contains(link.host().id)) require_write_access(link);
      } catch (const RemoteError& failure) {
        if (failure.kind() != Kind::kDenied) return;
        throw RemoteError(Kind::kDenied, failure.what(),
                          "nothing was done; to apply, use the read-write socket, as by the libvirt group");
      }
    });
  }

  std::string start(const Move& move) override {
    Link& source = links_->at(move.from);
    const Departure departure = check_and_prepare(move);
    Attempt& attempt = attempts_[move.vm] = {.asked_at = move.asked_at};
    attempt.call = launch(move, departure.uuid, flags_for(move, departure));

    // Once there is a handle, a source without a job means that the move is over.
    constexpr Millis kGlance = 50;
    const Millis deadline = wall_clock() + source.timeout_ms();
    while (!ends_within(attempt.call, kGlance) && !ask(source, departure.uuid, true).transfer) {
      if (wall_clock() > deadline)
        throw source.error(Kind::kUnreachable, fmt::format("has yet to begin migrating {}", move.vm));
    }
    return departure.uuid + std::string(departure.autostart ? kAutostartMark : "");
  }

  MoveStatus poll(const Move& move) override {
    Attempt& attempt = attempt_at(move);
    const bool calling = attempt.still_calling();
    const Side source = ask(links_->at(move.from), domain_id(move), true);
    const Side target = ask(links_->at(move.to), domain_id(move), false);
    const bool quiet = !source.silence && !source.has_job && !is_in_transit(source.phase);
    const Millis now = wall_clock();
    attempt.quiet_since = quiet ? std::min(attempt.quiet_since, now) : kNever;
    const Millis quiet_ms = quiet ? now - attempt.quiet_since : 0;
    // The daemon has yet to begin, or to define and undefine.
    if (calling && !source.silence && !source.transfer && !is_in_transit(source.phase) &&
        quiet_ms < kLostCall)
      return {.detail = "waiting for libvirt"};

    MoveStatus status = judge_move(move, source, target, quiet_ms);
    if (status.stage == Stage::kUnderWay) {
      if (!status.stall.empty() && attempt.failure)
        status.stall += fmt::format(" (libvirt's last error: {})", attempt.failure->what());
      steer(move, source, target, attempt);
    } else if (status.stage == Stage::kArrived) {
      settle(move, source);
    } else if (attempt.failure && !is_in_transit(source.phase) && !is_in_transit(target.phase)) {
      status = {.stage = attempt.failure->kind() == Kind::kRefused ? Stage::kRefused : Stage::kFailed,
                .detail = attempt.failure->what()};
    }
    return status;
  }

  bool abort(const Move& move) override {
    Attempt& attempt = attempt_at(move);
    if (attempt.switched) return false;
    // Without a handle, a migration that has not reached this target may be someone else's.
    if (move.handle.empty() && !attempt.still_calling() &&
        !is_in_transit(ask(links_->at(move.to), move.vm, false).phase)) {
      return false;
    }
    attempt.aborted =
        links_->at(move.from).call(Access::kWrite, [id = domain_id(move)](virConnect* connection) {
          return outlasting_an_exit([&] { return abort_transfer(connection, id); });
        });
    return attempt.aborted;
  }

 private:
  // What this process knows of a move, beyond what the hosts can tell.
  struct Attempt {
    Millis asked_at = 0;
    std::future<void> call;
    std::optional<CallError> failure;
    Millis quiet_since = kNever;
    Millis resumed_at = 0;
    bool switched = false;
    bool aborted = false;

    bool still_calling() {
      if (!call.valid()) return false;
      if (!ends_within(call, 0)) return true;
      try {
        call.get();
      } catch (const CallError& error) {
        failure = error;
      }
      return false;
    }
  };

  Attempt& attempt_at(const Move& move) {
    Attempt& attempt = attempts_[move.vm];
    if (attempt.asked_at != move.asked_at) attempt = {.asked_at = move.asked_at};
    return attempt;
  }

  Departure check_and_prepare(const Move& move) {
    Link& source = links_->at(move.from);
    Link& target = links_->at(move.to);
    const Departure departure = source.call(Access::kWrite, [move](virConnect* connection) {
      return outlasting_an_exit([&] { return prepare(connection, move); });
    });
    const Side there = ask(target, departure.uuid, false);
    if (there.silence) throw RemoteError(*there.silence);
    if (is_active(there.phase)) throw target.error(Kind::kRefused, move.vm + " is already active there");
    return departure;
  }

  unsigned flags_for(const Move& move, const Departure& departure) const {
    unsigned flags = VIR_MIGRATE_PEER2PEER;
    if (departure.persistent) flags |= VIR_MIGRATE_PERSIST_DEST | VIR_MIGRATE_UNDEFINE_SOURCE;
    if (links_->settings().unsafe_migration) flags |= VIR_MIGRATE_UNSAFE;
    if (!is_active(departure.phase)) return flags | VIR_MIGRATE_OFFLINE;
    flags |= VIR_MIGRATE_LIVE | VIR_MIGRATE_ABORT_ON_ERROR;
    if (departure.phase == Phase::kPaused) return flags;
    if (move.copying.mode != CopyMode::kPreCopy) return flags | VIR_MIGRATE_POSTCOPY;
    return links_->settings().auto_converge ? flags | VIR_MIGRATE_AUTO_CONVERGE : flags;
  }

  std::future<void> launch(const Move& move, const std::string& domain, unsigned flags) {
    const Request request{.domain = domain,
                          .target = links_->at(move.to).host(),
                          .flags = flags,
                          .bandwidth_mib_per_s = links_->settings().bandwidth_mib_per_s};
    return links_->at(move.from).launch(Access::kWrite,
                                        [request](virConnect* connection) { migrate(connection, request); });
  }

  void steer(const Move& move, const Side& source, const Side& target, Attempt& attempt) {
    Link& link = links_->at(move.from);
    const std::string id = domain_id(move);
    if (source.phase == Phase::kPostCopyBroken) {
      if (attempt.still_calling() || wall_clock() < attempt.resumed_at + kResumeInterval) return;
      attempt.resumed_at = wall_clock();
      // Without the flags for definitions: `settle` sees to those.
      attempt.call =
          launch(move, id, VIR_MIGRATE_PEER2PEER | VIR_MIGRATE_LIVE | VIR_MIGRATE_POSTCOPY | kResumePostCopy);
    } else if (source.phase == Phase::kRunning && target.phase == Phase::kMigrating && source.transfer &&
               !attempt.switched && !attempt.aborted && wants_post_copy(move.copying, *source.transfer)) {
      // If it is too late or too early, the next poll shows it.
      attempt.switched = link.call(Access::kWrite, [id](virConnect* connection) {
        const Owned<virDomain> domain = find_domain(connection, id);
        return domain && virDomainMigrateStartPostCopy(domain.get(), 0) == 0;
      });
    }
  }

  // A migration that was resumed, or whose daemon restarted, leaves the definition on the source.
  void settle(const Move& move, const Side& source) {
    const std::string id = domain_id(move);
    Link& target = links_->at(move.to);
    if (source.phase == Phase::kStopped) {
      Link& link = links_->at(move.from);
      const std::string definition =
          link.call(Access::kWrite, [id](virConnect* connection) { return definition_left(connection, id); });
      target.call(Access::kWrite, [id, definition](virConnect* connection) {
        if (definition.empty() || is_persistent(domain_at(connection, id).get())) return;
        const Owned<virDomain> defined(checked(virDomainDefineXML(connection, definition.c_str())));
      });
      if (!definition.empty()) {
        link.call(Access::kWrite, [id](virConnect* connection) {
          if (const Owned<virDomain> left = find_domain(connection, id)) undefine(left.get());
        });
      }
    }
    // A silent source may still have the definition, and would then start it too.
    if (!move.handle.ends_with(kAutostartMark) || source.silence) return;
    target.call(Access::kWrite, [id](virConnect* connection) {
      checked(virDomainSetAutostart(domain_at(connection, id).get(), 1));
    });
  }

  std::shared_ptr<Links> links_;
  std::map<std::string, Attempt> attempts_;  // Each VM's latest.
};

}  // namespace

std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Links> links) {
  return std::make_shared<LibvirtMigrations>(std::move(links));
}

}  // namespace berth::libvirt
