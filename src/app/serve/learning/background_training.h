#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "app/serve/learning/training.h"

namespace berth::serve {

// A training on a thread of low priority. Destroying it stops the work, and waits for the stage under way.
class BackgroundTraining {
 public:
  using Work = std::function<std::vector<TrainingResult>(const std::stop_token&)>;

  // Null while another is running anywhere in the process.
  static std::unique_ptr<BackgroundTraining> try_to_start(Work work);

  bool is_done() const;
  // Once. It throws what the work threw.
  std::vector<TrainingResult> take() { return results_.get(); }

 private:
  std::future<std::vector<TrainingResult>> results_;
  std::jthread thread_;
};

}  // namespace berth::serve
