#include "app/scale/scale_runner.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "app/scale/crew.h"
#include "app/scale/gauges.h"
#include "formats/scale_model_file.h"
#include "platforms/kubernetes/workloads.h"

namespace berth {
namespace {

constexpr std::size_t kRoundThreads = 16;
constexpr std::size_t kHistoryThreads = 4;
constexpr std::size_t kTrainingThreads = 4;
constexpr std::size_t kMostTrainings = 16;  // Each holds a copy of its history while it waits.
constexpr Millis kSlowRound = 2 * kSecond;
constexpr Millis kHistoryWait = kMinute;  // Before deciding without it.
// Reading history is heavy work for a Prometheus that is failing already, so the pause doubles.
constexpr Millis kFirstHistoryPause = kMinute;
constexpr Millis kLongestHistoryPause = 16 * kMinute;
constexpr Millis kSaveEvery = 15 * kMinute;

// Whatever goes wrong with one service is that service's problem alone.
std::optional<std::string> failure_of(const std::string& deed, const std::function<void()>& attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const std::exception& error) {
    return deed + ": " + error.what();
  }
}

struct Entry {
  const ScaledService& service;
  std::filesystem::path model_file;

  // For the thread that has its round.
  ServiceLoop loop;
  bool restored = false;
  Millis saved_at = 0;
  std::optional<std::string> file_problem;

  // The rest is under the runner's mutex.
  bool in_round = false;
  bool is_slow = false;
  std::optional<Millis> last_round;
  bool fetching = false;
  bool has_history = false;
  std::optional<Millis> last_fetch;
  Millis fetch_pause_ms = 0;
  std::optional<Series> fetched;
  std::optional<std::string> history_problem;
  bool training = false;
  std::shared_ptr<const ScaleModel> trained;
  std::optional<std::string> training_problem;
};

void save_model(Entry& entry) {
  entry.file_problem = failure_of("its model cannot be saved", [&] {
    std::filesystem::create_directories(entry.model_file.parent_path());
    write_scale_model(entry.model_file, entry.loop.save());
  });
}

// A file that does not fit may be a newer Berth's, or be for settings that will come back.
void restore_model(Entry& entry) {
  std::error_code unseen;
  if (!std::filesystem::exists(entry.model_file, unseen)) return;
  entry.file_problem = failure_of("its saved model is not used",
                                  [&] { entry.loop.restore(read_scale_model(entry.model_file)); });
  if (entry.file_problem)
    std::filesystem::rename(entry.model_file, entry.model_file.string() + ".unused", unseen);
}

// Also at once if the clock has been set back.
bool has_passed(std::optional<Millis> since, Millis pause, Millis now) {
  return !since || now >= *since + pause || now < *since;
}

}  // namespace

class ScaleRunner::Machine {
 public:
  Machine(const ScaleConfig& config, std::function<Millis()> clock, bool is_trial, WriteJournal journal)
      : config_(config),
        journal_(std::move(journal)),
        clock_(std::move(clock)),
        is_trial_(is_trial),
        started_(clock_()),
        login_(std::ranges::any_of(config.services,
                                   [](const ScaledService& service) { return service.workload.has_value(); })
                   ? std::make_shared<kubernetes::Login>(config.kubernetes)
                   : nullptr),
        trainers_(std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 1, kTrainingThreads),
                  [] { return ServiceTools(); }),
        historians_(crew(kHistoryThreads)),
        slow_(crew(kRoundThreads)),
        quick_(crew(is_trial ? kTrainingThreads : kRoundThreads)) {
    for (const ScaledService& service : config.services) {
      entries_.push_back({.service = service,
                          .model_file = config.models / (url_escaped(service.name) + ".json"),
                          .loop = ServiceLoop(service, is_trial),
                          .saved_at = started_});
    }
  }

  std::string api_server() const { return login_ ? login_->access().url : ""; }

  void hold(ScaleHolds holds) {
    const std::scoped_lock lock(mutex_);
    holds_ = std::move(holds);
  }

  std::vector<ServiceNews> poll() {
    const std::scoped_lock lock(mutex_);
    const Millis now = clock_();
    for (Entry& entry : entries_) {
      if (is_trial_ && entry.last_round) continue;
      start_fetch(entry, now);
      const bool awaits_history =
          entry.fetching && !entry.last_round && (is_trial_ || !has_passed(started_, kHistoryWait, now));
      if (entry.in_round || awaits_history || !has_passed(entry.last_round, config_.every_ms, now)) continue;
      entry.in_round = true;
      entry.last_round = now;
      // Services that wait for a time limit queue only behind each other.
      (entry.is_slow ? slow_ : quick_).post([this, &entry](ServiceTools& tools) { run_round(entry, tools); });
    }
    return std::exchange(news_, {});
  }

  std::vector<ServiceNews> finish(std::vector<std::string>& warnings) {
    for (Crew* each : {&quick_, &slow_, &historians_, &trainers_}) each->ask_to_stop();
    quick_.join();
    slow_.join();
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_) {
      if (!entry.restored) continue;
      if (entry.trained) entry.loop.scaler().adopt(entry.trained);
      save_model(entry);
      if (entry.file_problem) warnings.push_back(entry.service.name + ": " + *entry.file_problem);
    }
    return std::exchange(news_, {});
  }

  std::string metrics_page() const {
    std::vector<ServiceNews> latest;
    {
      const std::scoped_lock lock(mutex_);
      for (const auto& [service, report] : latest_) latest.push_back({service, report});
    }
    return scale_metrics_page(latest, clock_(), config_.expiry_ms);
  }

 private:
  Crew crew(std::size_t most) const {
    return {std::min(most, config_.services.size()), [this] {
              return ServiceTools{config_.connect_metrics(),
                                  login_ ? std::make_unique<kubernetes::ApiWorkloads>(login_) : nullptr};
            }};
  }

  void start_fetch(Entry& entry, Millis now) {
    if (entry.has_history || entry.fetching || !has_passed(entry.last_fetch, entry.fetch_pause_ms, now))
      return;
    entry.fetching = true;
    historians_.post([this, &entry](ServiceTools& tools) {
      const ScaleSettings& settings = entry.service.settings;
      std::optional<Series> past;
      const auto problem = failure_of("its history cannot be read", [&] {
        const Millis to = clock_();
        past = tools.metrics->history(entry.service.sources, to - settings.history_ms, to, settings.step_ms);
      });
      const std::scoped_lock lock(mutex_);
      entry.fetching = false;
      entry.last_fetch = clock_();
      entry.fetch_pause_ms = std::clamp(2 * entry.fetch_pause_ms, kFirstHistoryPause, kLongestHistoryPause);
      entry.has_history = !problem;
      entry.history_problem = problem;
      entry.fetched = std::move(past);
    });
  }

  // Returns whether there was a new model.
  bool take_deliveries(Entry& entry) {
    std::unique_lock lock(mutex_);
    const std::optional<Series> past = std::exchange(entry.fetched, {});
    const std::shared_ptr<const ScaleModel> model = std::exchange(entry.trained, {});
    lock.unlock();
    if (past && is_trial_) entry.loop.rehearse(*past);
    if (is_trial_) return false;
    if (past) entry.loop.scaler().remember(*past);
    if (!std::exchange(entry.restored, true)) restore_model(entry);
    if (model) entry.loop.scaler().adopt(model);
    return model != nullptr;
  }

  void start_training(Entry& entry) {
    const std::scoped_lock lock(mutex_);
    // A model of the few rows that came before the history would only be in the way.
    if (entry.training || entry.fetching || entry.fetched || trainings_ >= kMostTrainings) return;
    std::optional<TrainingJob> due = entry.loop.scaler().training_job();
    if (!due) return;
    entry.training = true;
    ++trainings_;
    trainers_.post([this, &entry, job = std::move(*due)](ServiceTools&) {
      std::shared_ptr<const ScaleModel> model;
      const auto problem = failure_of("its training failed", [&] { model = train_scale_model(job); });
      const std::scoped_lock done(mutex_);
      entry.training = false;
      --trainings_;
      entry.training_problem = problem;
      entry.trained = std::move(model);
    });
  }

  void run_round(Entry& entry, ServiceTools& tools) {
    ServiceReport report{.time = clock_()};
    const auto failure = failure_of("internal error, which is a bug in Berth", [&] {
      const bool has_new_model = take_deliveries(entry);
      entry.loop.set_journal(journal_);
      report = entry.loop.step(clock_(), *tools.metrics, tools.workloads.get(), [&] {
        const std::scoped_lock lock(mutex_);
        return holds_.of(entry.service.name);
      });
      if (entry.file_problem) report.problems.push_back(*std::exchange(entry.file_problem, {}));
      if (is_trial_) return;
      start_training(entry);
      if (!has_new_model && !has_passed(entry.saved_at, kSaveEvery, report.time)) return;
      entry.saved_at = report.time;
      save_model(entry);
    });
    const std::scoped_lock lock(mutex_);
    for (const auto& problem : {failure, entry.history_problem, entry.training_problem}) {
      if (problem) report.problems.push_back(*problem);
    }
    report.remote_failed = report.remote_failed || entry.history_problem;
    entry.in_round = false;
    entry.is_slow = clock_() - report.time > kSlowRound;
    latest_[&entry.service] = report;
    news_.push_back({&entry.service, std::move(report)});
  }

  const ScaleConfig& config_;
  WriteJournal journal_;
  std::function<Millis()> clock_;
  bool is_trial_;
  Millis started_;
  std::shared_ptr<kubernetes::Login> login_;

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  ScaleHolds holds_;
  std::size_t trainings_ = 0;
  std::vector<ServiceNews> news_;
  std::map<const ScaledService*, ServiceReport> latest_;

  // Last, so that their threads end before anything that they use.
  Crew trainers_;
  Crew historians_;
  Crew slow_;
  Crew quick_;
};

ScaleRunner::ScaleRunner(const ScaleConfig& config, std::function<Millis()> clock, bool is_trial,
                         WriteJournal journal)
    : machine_(std::make_unique<Machine>(config, std::move(clock), is_trial, std::move(journal))) {}
ScaleRunner::~ScaleRunner() = default;

std::string ScaleRunner::api_server() const { return machine_->api_server(); }
void ScaleRunner::hold(ScaleHolds holds) { machine_->hold(std::move(holds)); }
std::vector<ServiceNews> ScaleRunner::poll() { return machine_->poll(); }
std::vector<ServiceNews> ScaleRunner::finish(std::vector<std::string>& warnings) {
  return machine_->finish(warnings);
}
std::string ScaleRunner::metrics_page() const { return machine_->metrics_page(); }

}  // namespace berth
