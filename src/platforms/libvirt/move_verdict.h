// What has become of a migration, judged by what its two hosts say.
#pragma once

#include <optional>

#include "control/cluster.h"
#include "platforms/libvirt/domain_state.h"

namespace berth::libvirt {

struct Side {
  std::optional<RemoteError> silence;  // If it did not answer.
  Phase phase = Phase::kAbsent;
  bool came_by_migration = false;    // It runs there because a migration finished.
  std::optional<Transfer> transfer;  // The source's.
  bool has_job = false;              // Of any kind, for which a request to migrate would wait.
};

// The source must have been read first, and `quiet_ms` is for how long it has been seen without a job.
// Throws a RemoteError where the two leave it open.
MoveStatus judge_move(const Move& move, const Side& source, const Side& target, Millis quiet_ms);

bool wants_post_copy(const MigrationSettings& copying, const Transfer& transfer);

}  // namespace berth::libvirt
