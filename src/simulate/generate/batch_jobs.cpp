#include "simulate/generate/batch_jobs.h"

#include <array>
#include <cmath>

#include "simulate/generate/draws.h"
#include "simulate/generate/sampled_trace.h"

namespace berth {
namespace {

constexpr double kOfficeHourSubmissionsPerHost = 0.14;  // In each hour.
constexpr double kOffHoursRate = 0.3;                   // As a share of that.
constexpr double kSweepShare = 0.15;                    // Submissions of many like jobs.
constexpr double kStatefulShare = 0.8;
constexpr double kUndeclaredShare = 0.1;
constexpr std::array<std::int64_t, 4> kCpuChoices{1, 2, 4, 8};
constexpr std::array kCpuWeights{0.2, 0.35, 0.35, 0.1};

bool in_office_hours(Millis time) {
  return !is_weekend(time) && hour_of_day(time) >= 8 && hour_of_day(time) < 19;
}

Millis rounded_up(double seconds, Millis unit) { return round_up(from_seconds(seconds), unit); }

// Its jobs share a size and a profile, and differ in how long they really run.
void add_submission(std::vector<BatchJob>& jobs, Millis time, Random random) {
  const std::size_t count = random.chance(kSweepShare) ? 8 + random.below(17) : 1 + random.below(4);
  const std::int64_t cpus = kCpuChoices.at(random.pick(kCpuWeights));
  const Resources size{cpus * kCpu, cpus * (random.chance(0.5) ? 2 : 4) * kGib};
  const double typical_s = log_between(random, to_seconds(5 * kMinute), to_seconds(12 * kHour));

  constexpr double kSpread = 1.3;  // The most by which a job is longer or shorter than is typical.
  VmProfile profile{
      .service = Service::kBatch,
      // Always possible to meet, for a job that starts at once and runs undisturbed.
      .deadline_ms = 10 * kMinute + rounded_up(typical_s * between(random, kSpread + 0.2, 3), kMinute),
      .dirty_mib_per_s = std::round(log_between(random, 10, 300)),
      .working_set = size.memory / 4};
  // People mostly declare too much, and sometimes too little.
  const Millis declared_ms = rounded_up(typical_s * log_between(random, 0.7, 3), 5 * kMinute);
  if (!random.chance(kUndeclaredShare)) profile.declared_run_ms = declared_ms;
  if (random.chance(kStatefulShare)) profile.checkpoint_ms = from_seconds(5 + 2 * to_gib(size.memory));

  for (std::size_t job = 0; job < count; ++job) {
    const Millis work_ms = rounded_up(typical_s * log_between(random, 1 / kSpread, kSpread), kSecond);
    jobs.push_back({.start = time, .work_ms = work_ms, .size = size, .profile = profile});
  }
}

}  // namespace

std::vector<BatchJob> draw_batch_jobs(std::size_t hosts, Millis begin, Millis finish, std::uint64_t seed) {
  const double mean_gap_s = to_seconds(kHour) / kOfficeHourSubmissionsPerHost / static_cast<double>(hosts);
  Random arrivals(seed, "batch arrivals");
  const Random submissions(seed, "batch submissions");
  std::vector<BatchJob> jobs;
  for (double elapsed_s = exponential(arrivals, mean_gap_s); elapsed_s < to_seconds(finish - begin);) {
    const Millis time = begin + from_seconds(std::floor(elapsed_s));
    if (in_office_hours(time) || arrivals.chance(kOffHoursRate))
      add_submission(jobs, time, submissions.for_item(jobs.size()));
    elapsed_s += exponential(arrivals, mean_gap_s);
  }
  return jobs;
}

}  // namespace berth
