// Times the `berth` policy on a synthetic fleet of 100,000 hosts and 2 million VMs, and prints JSON.
// A request's time includes its prediction, its history and the fleet's update.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "base/random.h"
#include "control/controller.h"
#include "decide/policies/registry.h"
#include "predict/lifetime/learned_predictor.h"
#include "predict/lifetime/learning.h"
#include "simulate/generate/workload.h"

namespace berth {
namespace {

constexpr std::size_t kHosts = 100'000;
constexpr std::size_t kVms = 2'000'000;
constexpr Millis kLearnedMs = 20 * kDay;

IdVector<HostId, HostSpec> hosts() {
  return IdVector<HostId, HostSpec>(kHosts, {.size = {192 * kCpu, 768 * kGib}});
}

class Bench {
 public:
  Bench() {
    // The predictor learns from requests that are over before the timed ones begin.
    for (const WorkloadVm& vm : workload_) {
      if (vm.start < 0) continue;
      const VmId id = controller_.introduce({.size = vm.size}, traits_of(vm), vm.start, false);
      history_.apply({.type = EventType::kPlace, .vm = id});
      if (vm.end <= kLearnedMs) history_.apply({vm.end, EventType::kExit, id});
    }
    const LifetimeSettings settings{.classes = {info_.own_edges}, .remaining_model = false};
    predictor_.adopt(std::make_shared<LifetimeModel>(learn_lifetimes(history_, {settings, kLearnedMs})));
  }

  // Leaves gaps all over the fleet, as years of churn would.
  void fill() {
    while (running_.size() < kVms + kVms / 20) request(*policy_);
    while (running_.size() > kVms) end_one();
  }

  // The seconds that each request took, the quickest first.
  std::vector<double> churn(std::size_t requests, Policy* other = nullptr) {
    std::vector<double> seconds;
    while (seconds.size() < requests) {
      end_one();
      const auto began = std::chrono::steady_clock::now();
      request(other != nullptr ? *other : *policy_);
      seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    }
    std::ranges::sort(seconds);
    return seconds;
  }

  std::unique_ptr<Policy> scanning(const PolicyInfo& info) {
    std::unique_ptr<Policy> policy = info.make({fleet_, predictor_, {}, {.search = HostSearch::kScan}});
    SavedState state;
    StateArchive saving = StateArchive::saving_to(state);
    policy_->exchange_state(saving);
    StateArchive restoring = StateArchive::restoring_from(state);
    policy->exchange_state(restoring);
    return policy;
  }

 private:
  static std::array<Trait, 2> traits_of(const WorkloadVm& vm) {
    return {{{Category(vm.tenant)}, {Category(vm.image)}}};
  }

  void request(Policy& policy) {
    const WorkloadVm& like = workload_[random_.below(workload_.size())];
    const VmId vm = controller_.introduce({.size = like.size, .migratable = like.migratable}, traits_of(like),
                                          kLearnedMs, false);
    if (&policy != policy_.get()) policy.meet(vm, kLearnedMs);
    const HostId host = policy.place(vm, kLearnedMs);
    ensure(static_cast<bool>(host), "every VM has room");
    controller_.observe({kLearnedMs, EventType::kPlace, vm, host});
    running_.push_back(vm);
  }

  void end_one() {
    std::swap(running_[random_.below(running_.size())], running_.back());
    controller_.observe({kLearnedMs, EventType::kExit, running_.back(), fleet_.host_of(running_.back())});
    running_.pop_back();
  }

  const PolicyInfo& info_ = find_policy("berth");
  std::vector<WorkloadVm> workload_ = generate_workload({.mean_cpus = 20'000, .length_ms = kLearnedMs}, 0);
  Random random_{1, "bench"};
  Fleet fleet_{hosts()};
  History history_{2, 0};
  LearnedPredictor predictor_{history_, true};
  std::unique_ptr<Policy> policy_ = info_.make({fleet_, predictor_});
  Journal journal_;
  Controller controller_{fleet_, history_, *policy_, journal_, {}, 0};
  std::vector<VmId> running_;
};

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void run() {
  Bench bench;
  bench.fill();
  const std::vector<double> seconds = bench.churn(500'000);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double own_scan = mean(bench.churn(5'000, bench.scanning(find_policy("berth")).get()));
  const double plain_scan = mean(bench.churn(500, bench.scanning(find_policy("best-fit")).get()));
  fmt::print(R"({{"mean_s": {}, "p99_s": {}, "peak_mib": {}, "own_scan_s": {}, "plain_scan_s": {}}})",
             mean(seconds), seconds[seconds.size() * 99 / 100], usage.ru_maxrss / 1024, own_scan, plain_scan);
}

}  // namespace
}  // namespace berth

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may simply stop.
int main() { berth::run(); }
