#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/advised_plan.h"
#include "app/apply_plan.h"
#include "app/drain_check.h"
#include "app/snapshot_lookup.h"
#include "base/blocked.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "control/needless_move.h"
#include "io/clock.h"
#include "io/interrupts.h"
#include "report/runs.h"
#include "report/text.h"
#include "store/pause.h"

namespace berth {
namespace {

constexpr Millis kProgressEvery = 10 * kSecond;

class ApplySession {
 public:
  ApplySession(const Arguments& args, Console& console)
      : args_(args),
        console_(console),
        shown_(args.has("--json") ? console.err : console.out),
        live_(open_cluster(config_path(args))),
        applier_(live_, run_options(), [this](PlanRun& run, Millis wait) { pause(run, wait); }) {}

  ExitStatus abandon() {
    if (auto run = applier_.abandon()) note(std::move(*run));
    if (runs_.empty()) shown_ << "No plan is unfinished.\n";
    return finish(ExitStatus::kDone);
  }

  ExitStatus forget_refusals() {
    shown_ << "Forgot " << count_text(applier_.forget_refusals(), "refusal") << ".\n";
    return finish(ExitStatus::kDone);
  }

  ExitStatus apply(const NamedPlan& plan) {
    settle(&plan);
    return finish(carry_out(plan));
  }

  ExitStatus plan_and_apply() {
    settle(nullptr);
    for (std::size_t failures = 0;;) {
      const std::size_t earlier = runs_.size();
      NamedPlan plan;
      applier_.stand_aside([&] { plan = make_plan(); });
      settle(&plan);
      const ExitStatus status = carry_out(plan);
      if (plans_again_) {
        shown_ << "\nThe plan grew too old during the blackout, so Berth plans again.\n\n";
        plans_again_ = false;
        continue;
      }
      const bool refused =
          runs_.size() > earlier && std::ranges::any_of(runs_.back().actions, &ActionRecord::refused);
      if (refused) failures += runs_.back().count(ActionState::kFailed);
      if (!refused || !stopped_.empty() || std::cmp_greater_equal(failures, live_.apply.max_failures))
        return finish(status);
      shown_ << "\nThe platform refused a move, so Berth plans again without it.\n\n";
    }
  }

 private:
  RunOptions run_options() {
    const auto tell = [this](std::size_t index, const ActionRecord& record, std::optional<double> progress) {
      if (progress && wall_clock() < told_at_[index] + kProgressEvery) return;
      told_at_[index] = wall_clock();
      console_.err << news_text(index, record, progress) << '\n' << std::flush;
    };
    return {.clock = wall_clock,
            .waits_out_blackouts = args_.has("--wait"),
            .is_interrupted = [] { return Interrupts::count() > 0; },
            .on_news = tell,
            .on_warning = [this](const std::string& text) { console_.warn_once(text); }};
  }

  void pause(PlanRun& run, Millis wait) {
    sleep_for(wait);
    const int count = Interrupts::count();
    if (count > 0) run.halt({Halt::Cause::kAsked, "interrupted"});
    if (count > 1) run.abort_moves();
    if (count > 0 && !std::exchange(interrupted_, true))
      console_.err
          << "Stopping: nothing more is started. Interrupt again to abort the migrations under way.\n"
          << std::flush;
  }

  void settle(const NamedPlan* next) {
    const Interrupts interrupts;
    std::optional<RunRecord> run = applier_.settle(next);
    if (run)
      shown_ << paragraph(
          fmt::format("Plan {} had actions under way, which have ended: {}.", run->number, tally_text(*run)));
    if (run && run->count(ActionState::kFailed) > 0) settled_badly_ = true;
    if (interrupted_) throw Blocked("interrupted");
  }

  NamedPlan make_plan() {
    Inquiry inquiry = open_live_inquiry(live_, args_, console_);
    read_plan_flags(args_, inquiry);
    const ExplainedPlan plan = console_.during(
        "Planning", [&] { return advised_plan(inquiry.snapshot, inquiry.settings, &live_.cluster); });
    for (const auto* warnings : {&std::as_const(inquiry.warnings), &plan.warnings}) {
      for (const std::string& warning : *warnings) console_.warn_once(warning);
    }
    return read_plan(parse_json(plan_json(inquiry, plan), "the plan", "a plan"));
  }

  std::set<std::string> named_approvals(const ReadyPlan& ready) {
    std::set<std::string> approved;
    for (const std::string& name : args_.listed("--approve")) {
      try {
        const VmSpec& vm = ready.snapshot.vms[find_vm(ready.snapshot, name)].spec;
        approved.insert(vm.name);
        if (!ready.advised_vms.contains(vm.name))
          console_.warn_once("--approve: the plan has no move of " + vm.label() + " that needs approval");
      } catch (const InputError& error) {
        console_.warn_once(std::string("--approve: ") + error.what());
      }
    }
    return approved;
  }

  // A person who agrees to a plan has approved its moves. --yes has seen none of them.
  void ask(const ReadyPlan& ready) {
    const std::vector<std::string> advised(ready.advised_vms.begin(), ready.advised_vms.end());
    if (!advised.empty()) shown_ << paragraph("Agreeing also approves moving " + list_text(advised) + '.');
    console_.require_consent(fmt::format("Carry this out on {}?", live_.name));
  }

  ExitStatus carry_out(const NamedPlan& plan) {
    ReadyPlan ready = applier_.prepare(plan);
    if (ready.run.number > 0) shown_ << fmt::format("Resuming plan {}.\n", ready.run.number);
    shown_ << run_text(ready.run) << std::flush;
    for (const std::string& text : ready.warnings) console_.warn_once(text);
    for (const std::string& text : ready.notes) console_.warn_once(text);
    for (const std::string& blocker : plan.blockers) console_.warn("blocked: " + blocker);
    if (ready.run.actions.empty()) return verdict(plan);

    if (const auto pause = current_pause(*live_.records))
      console_.warn_once("the service was paused by " + pause->by +
                         ", which does not hold this command back");
    std::set<std::string> approved = named_approvals(ready);
    if (!args_.has("--yes")) {
      applier_.stand_aside([&] { ask(ready); });
      approved = std::move(ready.advised_vms);
      settle(&plan);
      ready = applier_.prepare(plan);
    }
    const Interrupts interrupts;
    ApplyOutcome outcome = applier_.carry_out(std::move(ready), std::move(approved));
    const bool whole = std::ranges::all_of(outcome.run.actions, is_fulfilled);
    const bool resumable = !std::ranges::all_of(outcome.run.actions, is_final, &ActionRecord::state);
    plans_again_ = outcome.outdated && !args_.has("PLAN");
    stopped_ = outcome.halt && !whole && !plans_again_ ? outcome.halt->reason : "";
    note(std::move(outcome.run));
    if (whole) return verdict(plan);
    std::string advice = resumable ? "; run the same command again to go on" : "";
    if (outcome.outdated) advice = ". Plan again";
    if (!stopped_.empty()) console_.error("stopped: " + stopped_ + advice);
    return outcome.halt && outcome.halt->cause == Halt::Cause::kRemote ? ExitStatus::kRemoteFailure
                                                                       : ExitStatus::kBlocked;
  }

  // For a plan with nothing left to do. VMs may have come to a drained host meanwhile.
  ExitStatus verdict(const NamedPlan& plan) {
    std::vector<std::string> left;
    if (!plan.drained.empty()) {
      std::vector<std::string> warnings;
      left = unfinished_drains(live_.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings),
                               plan.drained);
    }
    for (const std::string& finding : left) console_.error("the drain is not complete: " + finding);
    if (!left.empty()) stopped_ = left.front();
    return plan.blockers.empty() && left.empty() ? ExitStatus::kDone : ExitStatus::kBlocked;
  }

  void note(RunRecord run) {
    shown_ << paragraph(fmt::format("Plan {}: {}.", run.number, tally_text(run))) << std::flush;
    if (args_.has("PLAN") && std::ranges::any_of(run.actions, &ActionRecord::refused))
      shown_ << "Plan again: Berth now avoids the refused moves, for a day or until --forget-refusals.\n";
    runs_.push_back(std::move(run));
  }

  ExitStatus finish(ExitStatus status) {
    if (args_.has("--json")) console_.out << runs_json(runs_, live_.name, stopped_);
    return settled_badly_ && runs_.empty() ? std::max(status, ExitStatus::kBlocked) : status;
  }

  const Arguments& args_;
  Console& console_;
  std::ostream& shown_;
  LiveCluster live_;
  Applier applier_;
  std::vector<RunRecord> runs_;
  std::map<std::size_t, Millis> told_at_;
  std::string stopped_;
  bool interrupted_ = false;
  bool settled_badly_ = false;
  bool plans_again_ = false;
};

void refuse_plan_flags(const Arguments& args, const std::string& cause) {
  for (const Option& option : plan_options()) {
    if (args.has(option.name)) throw InputError(option.name, "is for planning, and " + cause);
  }
}

ExitStatus apply(const Arguments& args, Console& console) {
  const std::optional<std::string> path = args.text("PLAN");
  for (const char* flag : {"--abandon", "--forget-refusals"}) {
    if (!args.has(flag)) continue;
    if (path) throw InputError(flag, "takes no PLAN");
    refuse_plan_flags(args, std::string(flag) + " makes no plan");
  }
  if (args.has("--abandon") && args.has("--forget-refusals"))
    throw InputError("give --abandon or --forget-refusals, not both");
  if (args.has("--forget-refusals")) return ApplySession(args, console).forget_refusals();
  if (args.has("--abandon")) return ApplySession(args, console).abandon();
  if (!path) return ApplySession(args, console).plan_and_apply();
  refuse_plan_flags(args, *path + " is already a plan");
  const NamedPlan plan = read_plan(read_json(*path, "a plan"));
  return ApplySession(args, console).apply(plan);
}

}  // namespace

Command apply_command() {
  const Options options{
      config_option(),
      yes_option(),
      {.name = "--approve",
       .value = "VM",
       .help = "With --yes, let the VM with this id or name move although it needs approval",
       .repeatable = true},
      {.name = "--wait", .help = "Wait for a blackout window to end, rather than stop"},
      {.name = "--abandon", .help = "Give up an unfinished plan whose outcome Berth cannot find out"},
      {.name = "--forget-refusals", .help = "Let plans try again the moves that the platform lately refused"},
      json_option()};
  return {
      .name = "apply",
      .summary = "Carry a plan out on the configured cluster",
      .footer = "It shows the plan and asks first. Ctrl-C stops it safely, and the same command resumes it.",
      .examples = {"berth apply --drain pve2",
                   "berth plan --goal even --json > plan.json && berth apply plan.json"},
      .positionals = {{.name = "PLAN",
                       .help = "From berth plan --json, or - for standard input (default: make one now)"}},
      .options = options + grouped("Planning, without a PLAN", plan_options()),
      .run = apply};
}

}  // namespace berth
