#include "platforms/libvirt/move_verdict.h"

#include <fmt/core.h>

#include <algorithm>

namespace berth::libvirt {
namespace {

using Stage = MoveStatus::Stage;

MoveStatus under_way(const Side& source, const std::string& detail) {
  MoveStatus status{.detail = detail};
  if (source.transfer && source.transfer->total_bytes > 0) {
    status.progress =
        std::clamp(1 - ratio(source.transfer->remaining_bytes, source.transfer->total_bytes), 0.0, 1.0);
  }
  return status;
}

MoveStatus judge_broken_post_copy(const Move& move, const Side& source, const Side& target) {
  if (is_active(source.phase) && is_active(target.phase)) {
    MoveStatus status = under_way(source, "post-copy broke off");
    status.stall = fmt::format(
        "{} is stalled, as its post-copy broke off; its memory is split between {} and {}, so leave both on, "
        "and keep Berth running to resume it",
        move.vm, move.from, move.to);
    return status;
  }
  return {.stage = Stage::kFailed,
          .detail = fmt::format(
              "post-copy broke off, and the part of its memory on {} is lost; destroy what is "
              "left of it on {}, then start it afresh",
              is_active(source.phase) ? move.to : move.from, is_active(source.phase) ? move.from : move.to)};
}

MoveStatus not_moved(const Move& move, const Side& source, Millis quiet_ms) {
  if (source.phase == Phase::kAbsent)
    return {.stage = Stage::kFailed, .detail = fmt::format("it is on neither {} nor {}", move.from, move.to)};
  if (!move.handle.empty()) {
    return {.stage = Stage::kFailed,
            .detail = fmt::format("the migration ended, and it is {} on {}",
                                  is_active(source.phase) ? "still" : "stopped", move.from)};
  }
  // What a dead process sent may still be on its way.
  constexpr Millis kDeliveryTime = 5 * kSecond;
  if (quiet_ms < kDeliveryTime) return {.detail = "waiting to see whether the request arrived"};
  return {.stage = Stage::kNeverStarted};
}

}  // namespace

MoveStatus judge_move(const Move& move, const Side& source, const Side& target, Millis quiet_ms) {
  MoveStatus arrived{.stage = Stage::kArrived, .host = move.to};
  if (source.silence) {
    if (target.came_by_migration) return arrived;
    throw RemoteError(*source.silence);
  }
  if (source.phase == Phase::kPostCopyBroken || target.phase == Phase::kPostCopyBroken) {
    if (target.silence) throw RemoteError(*target.silence);
    return judge_broken_post_copy(move, source, target);
  }
  if (source.phase == Phase::kPostCopy || target.phase == Phase::kPostCopy)
    return under_way(source, "post-copy");
  if (source.transfer) {
    const std::int64_t round = source.transfer->round;
    return under_way(source, round > 0 ? fmt::format("pre-copy, round {}", round) : "preparing");
  }
  // A source that runs with no job has kept the VM, whatever became of the target.
  if (target.silence && source.phase != Phase::kRunning) throw RemoteError(*target.silence);
  if (is_in_transit(target.phase)) return {.detail = "waiting for the target to finish"};
  if (source.phase == Phase::kMigrating || (is_active(source.phase) && is_active(target.phase))) {
    throw RemoteError(
        RemoteError::Kind::kBroken, "libvirt on " + move.from,
        fmt::format("no migration of {} is under way, yet it is {}; look at both hosts", move.vm,
                    is_active(target.phase) ? "active here and on " + move.to
                                            : "paused for one, and not active on " + move.to));
  }
  if (is_active(target.phase) || (target.phase == Phase::kStopped && source.phase == Phase::kAbsent))
    return arrived;
  return not_moved(move, source, quiet_ms);
}

bool wants_post_copy(const MigrationSettings& copying, const Transfer& transfer) {
  // Each round is to the last as dirtying is to sending. Both rates are rough, hence the margin.
  constexpr double kStalledRatio = 0.8;
  if (copying.mode == CopyMode::kPreCopy || transfer.round == 0) return false;
  if (copying.mode == CopyMode::kPostCopy || transfer.round > copying.max_rounds) return true;
  return transfer.round > 1 && transfer.sent_bytes_per_s > 0 &&
         transfer.dirtied_bytes_per_s >= kStalledRatio * transfer.sent_bytes_per_s;
}

}  // namespace berth::libvirt
