#include "control/executor.h"

#include <gmock/gmock.h>

#include "control/fleet_ground.h"
#include "decide/move_budget.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Finding = Report::Finding;

class ExecutorTest : public testing::Test, public Journal {
 protected:
  void record(Millis /*time*/, ActionId id, const Action& /*action*/, ActionState state,
              std::string_view detail) override {
    if (journal_fails) throw std::runtime_error("disk full");
    states.grow_to(id).push_back(state);
    last_detail = detail;
  }

  Action move(std::size_t from, std::size_t to, std::vector<std::size_t> after = {}) {
    return {.vm = run_vm(fleet, from, size_of(4, 16)),
            .from = HostId(from),
            .host = HostId(to),
            .estimate_ms = kMinute,
            .after = std::move(after)};
  }

  // The ids of the actions that the step starts.
  std::vector<int> started(const std::vector<Report>& reports = {}, Millis now = 0) {
    std::vector<int> ids;
    for (const PlatformCommand& command : executor.step(now, reports).commands) {
      if (command.type == PlatformCommand::Type::kStart) ids.push_back(static_cast<int>(command.id.index()));
    }
    return ids;
  }

  Fleet fleet{like_hosts(5)};
  FleetGround ground{fleet};
  Executor executor{ground, *this, {}};
  IdVector<ActionId, std::vector<ActionState>> states;
  std::string last_detail;
  bool journal_fails = false;
};

TEST_F(ExecutorTest, RunsIndependentMovesTogetherAndOnePerHost) {
  executor.submit({{move(0, 1), move(0, 2), move(3, 4)}}, 0);
  EXPECT_THAT(started(), ElementsAre(0, 2));
  EXPECT_THAT(started({{ActionId(0), Finding::kSucceeded}}), ElementsAre(1));
}

TEST_F(ExecutorTest, HoldsRoomForAMoveThatWaitsAndFreesItIfTheMoveFails) {
  executor.submit({{move(0, 1), move(0, 2)}}, 0);
  started();
  EXPECT_EQ(fleet.free(HostId(2)), size_of(12, 48));
  started({{ActionId(0), Finding::kFailed}});
  EXPECT_FALSE(fleet.occupied(HostId(1)));
}

TEST_F(ExecutorTest, SkipsAllThatDependsOnAFailure) {
  executor.submit({{move(0, 1), move(2, 3, {0}), move(4, 2, {1})}}, 0);
  EXPECT_THAT(started(), ElementsAre(0));
  EXPECT_THAT(started({{ActionId(0), Finding::kFailed}}), ElementsAre());
  EXPECT_EQ(states[ActionId(2)].back(), ActionState::kSkipped);
  EXPECT_TRUE(executor.idle());
  EXPECT_EQ(executor.moves_committed(), 1);
}

TEST_F(ExecutorTest, ChecksEachActionAgainstTheFleetAsItIsNow) {
  executor.submit({{move(0, 1), move(2, 3, {0})}}, 0);
  started();
  run_vm(fleet, 3, size_of(1, 60));
  EXPECT_THAT(started({{ActionId(0), Finding::kSucceeded}}), ElementsAre());
  EXPECT_THAT(last_detail, HasSubstr("h3 has too little free memory"));
}

TEST_F(ExecutorTest, AsksAboutASilentActionAndRetriesOnlyIfItNeverStarted) {
  executor.submit({{move(0, 1), move(0, 2)}}, 0);
  const Millis overdue = executor.step(0, {}).wake_at;
  const Step asking = executor.step(overdue, {});
  ASSERT_EQ(asking.commands.size(), 1);
  EXPECT_EQ(asking.commands[0].type, PlatformCommand::Type::kInspect);
  EXPECT_EQ(states[ActionId(0)].back(), ActionState::kUnknown);

  EXPECT_THAT(started({{ActionId(0), Finding::kStillRunning}}, overdue), ElementsAre());
  EXPECT_THAT(started({{ActionId(0), Finding::kNeverStarted}}, overdue), ElementsAre(0));
}

TEST_F(ExecutorTest, GivesUpOnAnActionThatNeverStarts) {
  executor.submit({{move(0, 1)}}, 0);
  started();
  for (int attempt = 0; attempt < 3; ++attempt) started({{ActionId(0), Finding::kNeverStarted}});
  EXPECT_EQ(states[ActionId(0)].back(), ActionState::kFailed);
}

TEST_F(ExecutorTest, StartsNothingThatTheJournalCannotRecord) {
  executor.submit({{move(0, 1)}}, 0);
  journal_fails = true;
  EXPECT_THROW(started(), std::runtime_error);
  journal_fails = false;
  EXPECT_THAT(started(), ElementsAre(0));
}

TEST_F(ExecutorTest, NeverPowersOffAHostThatHoldsAVm) {
  run_vm(fleet, 0, size_of(1, 1));
  executor.submit({{{.type = ActionType::kPowerOff, .host = HostId(0)},
                    {.type = ActionType::kPowerOff, .host = HostId(1)}}},
                  0);
  EXPECT_THAT(started(), ElementsAre(1));
}

TEST(MoveBudget, IsEarnedContinuouslyAndSaved) {
  MoveBudget budget(0.02, 0);
  budget.advance(12 * kHour, 100);
  EXPECT_EQ(budget.left_after(0), 1);
  budget.advance(36 * kHour, 200);
  EXPECT_EQ(budget.left_after(1), 4);
}

}  // namespace
}  // namespace berth
