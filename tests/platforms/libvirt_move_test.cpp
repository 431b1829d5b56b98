#include <gmock/gmock.h>

#include "platforms/libvirt/move_verdict.h"

namespace berth::libvirt {
namespace {

using Stage = MoveStatus::Stage;

Side silent() { return {.silence = RemoteError(RemoteError::Kind::kUnreachable, "host", "no answer")}; }
Side in(Phase phase) { return {.phase = phase}; }

Stage stage(const Side& source, const Side& target, const std::string& handle = "u1", Millis quiet_ms = 0) {
  return judge_move({.vm = "db", .from = "a", .to = "b", .handle = handle}, source, target, quiet_ms).stage;
}

TEST(LibvirtMove, ItArrivesOnlyOnceTheSourceHasLetGo) {
  EXPECT_EQ(stage({.phase = Phase::kRunning, .transfer = Transfer{}}, {}), Stage::kUnderWay);
  EXPECT_EQ(stage({.phase = Phase::kMigrating, .transfer = Transfer{}}, in(Phase::kRunning)),
            Stage::kUnderWay);
  EXPECT_EQ(stage(in(Phase::kPostCopy), in(Phase::kPostCopy)), Stage::kUnderWay);
  EXPECT_EQ(stage({}, in(Phase::kRunning)), Stage::kArrived);
  EXPECT_EQ(stage({}, in(Phase::kStopped)), Stage::kArrived);
  EXPECT_EQ(stage(in(Phase::kStopped), in(Phase::kStopped)), Stage::kFailed);
}

TEST(LibvirtMove, WithoutAHandleARequestIsGivenTimeToShow) {
  EXPECT_EQ(stage(in(Phase::kRunning), {}), Stage::kFailed);
  EXPECT_EQ(stage(in(Phase::kRunning), {}, ""), Stage::kUnderWay);
  EXPECT_EQ(stage(in(Phase::kRunning), {}, "", kMinute), Stage::kNeverStarted);
}

TEST(LibvirtMove, BrokenPostCopyIsOverOnlyWhenOneHalfIsGone) {
  const Side broken = in(Phase::kPostCopyBroken);
  EXPECT_EQ(stage(broken, broken), Stage::kUnderWay);
  EXPECT_EQ(stage(broken, {}), Stage::kFailed);
  EXPECT_EQ(stage(in(Phase::kStopped), broken), Stage::kFailed);
  EXPECT_THROW(stage(broken, silent()), RemoteError);
  EXPECT_THROW(stage(silent(), broken), RemoteError);
}

TEST(LibvirtMove, OnlyBrokenPostCopyStallsTheVm) {
  const auto stall = [](Phase phase) {
    return judge_move({.vm = "db", .from = "a", .to = "b"}, in(phase), in(phase), 0).stall;
  };
  EXPECT_THAT(stall(Phase::kPostCopyBroken), testing::ContainsRegex("db is stalled.*between a and b"));
  EXPECT_EQ(stall(Phase::kPostCopy), "");
}

TEST(LibvirtMove, SilenceAndContradictionAreNeverGuessedAt) {
  EXPECT_THROW(stage(silent(), {}), RemoteError);
  EXPECT_THROW(stage({}, silent()), RemoteError);
  EXPECT_THROW(stage(in(Phase::kRunning), in(Phase::kRunning)), RemoteError);
  EXPECT_EQ(stage(in(Phase::kRunning), silent()), Stage::kFailed);
  EXPECT_EQ(stage(silent(), {.phase = Phase::kRunning, .came_by_migration = true}), Stage::kArrived);
}

TEST(LibvirtMove, PostCopyNeedsConsent) {
  const Transfer first{.round = 1, .sent_bytes_per_s = 100};
  const Transfer shrinking{.round = 3, .sent_bytes_per_s = 100, .dirtied_bytes_per_s = 30};
  const Transfer stalled{.round = 3, .sent_bytes_per_s = 100, .dirtied_bytes_per_s = 99};
  EXPECT_FALSE(wants_post_copy({.max_rounds = 1}, stalled));
  EXPECT_FALSE(wants_post_copy({.mode = CopyMode::kPostCopy}, Transfer{}));
  EXPECT_TRUE(wants_post_copy({.mode = CopyMode::kPostCopy}, first));
  EXPECT_FALSE(wants_post_copy({.mode = CopyMode::kHybrid}, first));
  EXPECT_FALSE(wants_post_copy({.mode = CopyMode::kHybrid}, shrinking));
  EXPECT_TRUE(wants_post_copy({.mode = CopyMode::kHybrid}, stalled));
  EXPECT_TRUE(wants_post_copy({.mode = CopyMode::kHybrid, .max_rounds = 2}, shrinking));
}

}  // namespace
}  // namespace berth::libvirt
