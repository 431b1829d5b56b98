#include "app/serve/supervisor.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "app/serve/cluster_loop.h"
#include "app/serve/services_loop.h"
#include "store/process_name.h"
#include "store/replicas.h"
#include "store/storage_error.h"

namespace berth::serve {
namespace {

constexpr Millis kClusterStep = kSecond;
constexpr Millis kServicesStep = kSecond / 4;

// Lets threads rest until their time, a ring or their stop.
class Bell {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    ++rings_;
    rung_.notify_all();
  }

  void repeat(const std::stop_token& stop, Millis every, const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      const std::uint64_t heard = rings_;
      lock.unlock();
      work();
      lock.lock();
      rung_.wait_for(lock, stop, std::chrono::milliseconds(every), [&] { return rings_ != heard; });
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  std::uint64_t rings_ = 0;
};

// What one reading of the configuration is being run as.
struct Generation {
  std::vector<std::shared_ptr<ClusterBoard>> boards;
  std::optional<LoopSettings> service_settings;
};

}  // namespace

struct Supervisor::Parts {
  Parts(const Estate& estate, SupervisorOptions given)
      : options(std::move(given)),
        state(estate.state),
        clock(estate.clock),
        is_demo(estate.is_demo),
        records(state) {}

  LoopContext context(const std::stop_token& stop) const {
    LoopContext context{.clock = clock, .replica = replica, .roster = roster};
    context.is_stopping = [stop] { return stop.stop_requested(); };
    if (options.log) context.log = options.log;
    if (options.on_alert) context.on_alert = options.on_alert;
    return context;
  }

  // A scope's new thread waits for its old one, which sees its actions through.
  void start(const std::string& scope, std::function<void(const std::stop_token&)> work) {
    std::jthread& thread = threads[scope];
    thread = std::jthread(
        [earlier = std::move(thread), work = std::move(work)](const std::stop_token& stop) mutable {
          if (earlier.joinable()) earlier.join();
          work(stop);
        });
  }

  void beat() {
    try {
      roster->set_replicas(records.insist([this](Database& database) {
        return send_heartbeat(database, replica, options.url, wall_clock());
      }));
    } catch (const StorageError&) {
      // The loops raise the alert. With no news of the others, this one takes whatever is free.
      roster->set_replicas(1);
    }
  }

  SupervisorOptions options;
  StatePlace state;
  ServiceClock clock;
  bool is_demo;
  std::string replica = process_name();
  SharedRecords records;
  std::shared_ptr<Roster> roster = std::make_shared<Roster>();
  std::atomic<std::shared_ptr<const Generation>> generation{std::make_shared<const Generation>()};
  ServicesLoop::Showcase scaling;
  Bell bell;
  Bell silent_bell;
  std::map<std::string, std::jthread> threads;  // By scope.
  std::jthread heart;
};

Supervisor::Supervisor(Estate estate, SupervisorOptions options)
    : parts_(std::make_unique<Parts>(estate, std::move(options))) {
  Parts& parts = *parts_;
  if (!parts.state.postgres.empty()) {
    parts.beat();
    parts.heart = std::jthread([&parts](const std::stop_token& stop) {
      parts.silent_bell.repeat(stop, kHeartbeatEvery, [&parts] { parts.beat(); });
    });
  }
  reload(std::move(estate));
}

Supervisor::~Supervisor() {
  for (auto& [scope, thread] : parts_->threads) thread.request_stop();
  parts_->threads.clear();
  if (!parts_->heart.joinable()) return;
  parts_->heart = {};
  try {
    parts_->records.use([this](Database& database) { withdraw_replica(database, parts_->replica); });
  } catch (const StorageError& error) {
    parts_->context({}).log(error.what());
  }
}

void Supervisor::reload(Estate estate) {
  Parts& parts = *parts_;
  for (auto& [scope, thread] : parts.threads) thread.request_stop();
  parts.roster->set_scopes(std::ssize(estate.clusters) + (estate.services.open ? 1 : 0));
  const auto next = std::make_shared<Generation>();
  for (ClusterSource& source : estate.clusters) {
    const std::shared_ptr<ClusterBoard> earlier = cluster(source.name);
    const auto board = next->boards.emplace_back(
        earlier ? std::make_shared<ClusterBoard>(*earlier, source.platform, source.settings)
                : new_board(source));
    parts.start(board->name(), [&parts, board, source = std::move(source)](const std::stop_token& stop) {
      ClusterLoop loop(source, board, parts.context(stop));
      parts.bell.repeat(stop, kClusterStep, [&loop] { loop.step(); });
    });
  }
  if (estate.services.open) {
    next->service_settings = estate.services.settings;
    parts.start(kServicesScope, [&parts, source = std::move(estate.services)](const std::stop_token& stop) {
      ServicesLoop loop(source, parts.state, parts.scaling, parts.context(stop));
      parts.bell.repeat(stop, kServicesStep, [&loop] { loop.step(); });
    });
  }
  parts.generation = next;
}

std::vector<std::shared_ptr<ClusterBoard>> Supervisor::clusters() const {
  return parts_->generation.load()->boards;
}

std::shared_ptr<ClusterBoard> Supervisor::cluster(const std::string& name) const {
  const std::shared_ptr<const Generation> generation = parts_->generation.load();
  const auto found = std::ranges::find(generation->boards, name, &ClusterBoard::name);
  return found == generation->boards.end() ? nullptr : *found;
}

std::optional<LoopSettings> Supervisor::service_settings() const {
  return parts_->generation.load()->service_settings;
}

std::string Supervisor::service_metrics() const {
  const std::shared_ptr<const ScalingDuty> duty = parts_->scaling.load();
  return duty ? duty->metrics_page() : "";
}

std::set<std::string> Supervisor::scopes() const {
  const std::shared_ptr<const Generation> generation = parts_->generation.load();
  std::set<std::string> scopes;
  for (const auto& board : generation->boards) scopes.insert(board->name());
  if (generation->service_settings) scopes.insert(kServicesScope);
  return scopes;
}

std::vector<Alert> Supervisor::alerts() const {
  const std::set<std::string> scopes = this->scopes();
  std::vector<Alert> known;
  for (const std::string& scope : scopes)
    std::ranges::move(parts_->roster->alerts(scope), std::back_inserter(known));
  try {
    std::ranges::move(parts_->records.use(stored_alerts), std::back_inserter(known));
  } catch (const StorageError&) {
    // The loops' own alerts say so.
    if (known.empty()) throw;
  }
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::vector<Alert> alerts;
  for (Alert& alert : known) {
    if (scopes.contains(alert.cluster) && seen.emplace(alert.cluster, alert.kind, alert.subject).second)
      alerts.push_back(std::move(alert));
  }
  std::ranges::stable_sort(alerts, std::greater(),
                           [](const Alert& alert) { return std::pair(alert.severity, -alert.since); });
  return alerts;
}

SharedRecords& Supervisor::records() const { return parts_->records; }
const ServiceClock& Supervisor::clock() const { return parts_->clock; }
bool Supervisor::is_demo() const { return parts_->is_demo; }
const std::string& Supervisor::replica() const { return parts_->replica; }
void Supervisor::wake() const { parts_->bell.ring(); }

}  // namespace berth::serve
