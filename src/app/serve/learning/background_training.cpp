#include "app/serve/learning/background_training.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <utility>

namespace berth::serve {
namespace {

// Not the lowest, since a starved thread would hold up a shutdown.
constexpr int kNiceness = 10;

struct GiveBack {
  void operator()(std::atomic_flag* taken) const { taken->clear(); }
};
using Turn = std::unique_ptr<std::atomic_flag, GiveBack>;

Turn take_turn() {
  static std::atomic_flag taken;
  return Turn(taken.test_and_set() ? nullptr : &taken);
}

}  // namespace

std::unique_ptr<BackgroundTraining> BackgroundTraining::try_to_start(Work work) {
  Turn turn = take_turn();
  if (!turn) return nullptr;
  auto training = std::make_unique<BackgroundTraining>();
  std::packaged_task<std::vector<TrainingResult>(const std::stop_token&)> task(std::move(work));
  training->results_ = task.get_future();
  training->thread_ =
      std::jthread([task = std::move(task), turn = std::move(turn)](const std::stop_token& stop) mutable {
        // On Linux this concerns one thread. Failing costs only the courtesy.
        setpriority(PRIO_PROCESS, gettid(), std::max(kNiceness, getpriority(PRIO_PROCESS, gettid())));
        task(stop);
        // Otherwise the process would keep the training's memory all day.
        malloc_trim(0);
        turn.reset();
      });
  return training;
}

bool BackgroundTraining::is_done() const {
  return results_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace berth::serve
