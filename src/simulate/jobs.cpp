#include "simulate/jobs.h"

#include <algorithm>
#include <cmath>

#include "decide/prices.h"

namespace berth {
namespace {

bool does_work(const VmProfile& profile) {
  return profile.service != Service::kGeneral || profile.checkpoint_ms;
}

// An overloaded host slows all its VMs alike.
double speed_at(double load) { return 1 / std::max(load, 1.0); }

}  // namespace

double Jobs::Job::next_checkpoint() const {
  return checkpoint_every ? saving + static_cast<double>(*checkpoint_every) : static_cast<double>(kNever);
}

Jobs::Jobs(const Schedule& schedule, const Fleet& fleet, CheckpointRule checkpoints)
    : schedule_(schedule), fleet_(fleet), checkpoints_(std::move(checkpoints)) {}

void Jobs::observe(const Event& event) {
  if (event.type == EventType::kHostFail) ++failures_.host_failures;
  if (!event.vm || event.type == EventType::kReserve) return;
  const VmId vm = event.vm;
  const VmProfile& profile = fleet_.spec(vm).profile();
  // Any other VM is followed only once it has crashed, for the length of its outage.
  if (!does_work(profile) && event.type != EventType::kCrash && !jobs_.contains(vm)) return;
  const auto [entry, is_new] = jobs_.try_emplace(vm, Job{.counted_to = event.time});
  Job& job = entry->second;
  if (is_new && profile.service == Service::kBatch) {
    if (schedule_.end(vm) != kNever) job.work = schedule_.time_seen(vm);
    if (!batch_) batch_.emplace();
  }
  if (profile.service == Service::kWeb && !web_) web_.emplace();

  catch_up(vm, job, event.time);
  if (event.type == EventType::kPlace || event.type == EventType::kMigrateEnd) arrive(event, job);
  if (event.type == EventType::kCrash) crash(vm, job, event.time);
  if (event.type == EventType::kExit || event.type == EventType::kReject) {
    close(vm, job, event.time, event.type == EventType::kExit);
    jobs_.erase(entry);
  } else {
    reschedule(vm, job);
  }
}

void Jobs::arrive(const Event& event, Job& job) {
  const std::optional<Millis> checkpoint_ms = fleet_.spec(event.vm).profile().checkpoint_ms;
  if (checkpoint_ms) job.checkpoint_every = checkpoints_(event.vm, event.host);
  if (event.type != EventType::kPlace) return;
  // Reading a checkpoint back takes as long as writing it.
  const Millis restoring = job.saved > 0 ? checkpoint_ms.value_or(0) : 0;
  job.paused_until = event.time + (event.found_running ? 0 : fleet_.spec(event.host).create_ms + restoring);
  job.down_until = std::min(job.down_until, job.paused_until);
}

void Jobs::crash(VmId vm, Job& job, Millis now) {
  ++failures_.crashed_vms;
  if (now >= job.saved_at) job.saved = job.saving;
  const VmProfile& profile = fleet_.spec(vm).profile();
  if (profile.service == Service::kBatch || profile.checkpoint_ms)
    failures_.lost_work_hours += (job.done - job.saved) / kHour;
  job.done = job.saving = job.saved;
  job.paused_until = kNever;
  job.down_until = kNever;
}

void Jobs::close(VmId vm, Job& job, Millis now, bool finished) {
  due_.erase({job.due, vm});

  const VmProfile& profile = fleet_.spec(vm).profile();
  if (profile.service != Service::kBatch || !batch_) return;
  const Millis taken = now - schedule_.start(vm);
  if (finished) ++batch_->finished;
  if (taken > profile.deadline_ms.value_or(kNever)) ++batch_->missed_deadlines;
  batch_->delay_hours += std::max(static_cast<double>(taken) - job.done, 0.0) / kHour;
}

void Jobs::catch_up(VmId vm, Job& job, Millis now) {
  const Millis span = now - job.counted_to;
  const Millis running = std::clamp<Millis>(now - job.paused_until, 0, span);
  failures_.outage_s += to_seconds(std::clamp<Millis>(job.down_until - job.counted_to, 0, span));
  job.counted_to = now;
  job.done += static_cast<double>(running) * speed_at(job.load);
  if (!web_ || fleet_.spec(vm).profile().service != Service::kWeb) return;
  web_->vm_hours += to_hours(span);
  web_->down_hours += to_hours(span - running);
  if (job.load > kWebSlowLoad)
    (job.load > kWebVerySlowLoad ? web_->very_slow_hours : web_->slow_hours) += to_hours(running);
}

void Jobs::reschedule(VmId vm, Job& job) {
  const double goal = std::min(static_cast<double>(job.work), job.next_checkpoint());
  Millis due = kNever;
  if (job.paused_until != kNever && (job.work != kNever || job.checkpoint_every)) {
    const double left = std::max(goal - job.done, 0.0) / speed_at(job.load);
    due = std::max(job.counted_to, job.paused_until) + std::llround(std::min(left, ratio(kNever, 2)));
  }
  if (due == job.due) return;
  due_.erase({job.due, vm});
  job.due = due;
  if (due != kNever) due_.emplace(due, vm);
}

void Jobs::pause(VmId vm, Millis now, Millis duration) {
  const auto found = jobs_.find(vm);
  if (found == jobs_.end()) return;
  Job& job = found->second;
  catch_up(vm, job, now);
  job.paused_until = std::max(job.paused_until, now) + duration;
  reschedule(vm, job);
}

void Jobs::set_load(HostId host, double load, Millis now) {
  if (jobs_.empty()) return;
  for (const VmId vm : fleet_.vms_on(host)) {
    const auto found = jobs_.find(vm);
    if (found == jobs_.end()) continue;
    Job& job = found->second;
    catch_up(vm, job, now);
    if (speed_at(std::exchange(job.load, load)) != speed_at(load)) reschedule(vm, job);
  }
}

VmId Jobs::next_finished(Millis now) {
  while (next_due() <= now) {
    const VmId vm = due_.begin()->second;
    Job& job = jobs_.at(vm);
    if (static_cast<double>(job.work) <= job.next_checkpoint()) return vm;
    catch_up(vm, job, now);
    job.saved = std::exchange(job.saving, std::max(job.done, job.next_checkpoint()));
    job.done = job.saving;
    ++failures_.checkpoints;
    pause(vm, now, fleet_.spec(vm).profile().checkpoint_ms.value_or(0));
    job.saved_at = job.paused_until;
  }
  return {};
}

void Jobs::report(RunResult& result) {
  const Millis finish = schedule_.trace().finish;
  for (auto& [vm, job] : jobs_) {
    catch_up(vm, job, finish);
    close(vm, job, finish, false);
  }
  jobs_.clear();
  result.batch = batch_;
  result.web = web_;
  if (!schedule_.trace().failures.empty() || failures_.checkpoints > 0) result.failures = failures_;
}

}  // namespace berth
