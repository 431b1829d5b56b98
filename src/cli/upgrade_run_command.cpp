// berth upgrade run, and the commands that look after a campaign: status, clear and resume.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <span>

#include "app/upgrade/run_campaign.h"
#include "app/upgrade/schedule_view.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "cli/upgrade_command.h"
#include "config/config.h"
#include "control/upgrade/version_order.h"
#include "io/clock.h"
#include "report/figures.h"
#include "report/runs.h"
#include "report/upgrade/visits.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

using Kind = RolloutEnd::Kind;

// The first visit that is not over, or else the next.
std::int64_t first_unfinished(const CampaignRecord& record) {
  const auto is_over = [](const VisitRecord& visit) { return visit.stage == VisitRecord::Stage::kEnded; };
  return std::ranges::find_if_not(record.visits, is_over) - record.visits.begin() + 1;
}

bool kept_later_version(const VisitRecord& visit) {
  return std::ranges::count(visit.steps, kWouldDowngrade, &StepRecord::detail) > 0;
}

class RunSession {
 public:
  RunSession(const Arguments& args, Console& console, std::set<std::string> approved_vms)
      : args_(args),
        console_(console),
        shown_(args.has("--json") ? console.err : console.out),
        runner_(load_config(config_path(args)), options(std::move(approved_vms)), args.text("--own-host")),
        zone_(runner_.zone()),
        before_(record()) {}

  ExitStatus run() {
    if (args_.has("--allow-downgrade")) {
      runner_.allow_downgrades();
      before_ = runner_.campaign();
    }
    const bool resumes = first_unfinished(before_) <= std::ssize(before_.visits);
    if (resumes || !before_.state.halted.empty())
      shown_ << campaign_text(before_, runner_.live().name) << '\n';
    const bool has_work = before_.state.halted.empty() && show_schedule(resumes);
    if ((has_work || resumes) && !args_.has("--yes")) {
      console_.require_consent(
          fmt::format("Upgrade the hosts of {}, {}?", runner_.live().name,
                      args_.has("--wait") ? "in this and later windows" : "in the open window"));
    } else if (!args_.has("--yes")) {
      runner_.begin_no_visit();
    }
    const auto rest = [this](const RolloutEnd& end) {
      say(fmt::format("Waiting until {} for {}. It is safe to stop Berth now.", clock_text(end.until),
                      end.reason));
    };
    return finish(runner_.run(args_.has("--wait"), rest));
  }

  ExitStatus clear(const std::string& host) {
    const RolloutEnd end = runner_.clear_repair(host, args_.has("--force"));
    const CampaignRecord after = record();
    const bool cleared = !progress_of(after.visits).in_repair.contains(host);
    console_.out << (args_.has("--json")
                         ? campaign_json(after, runner_.live().name, first_unfinished(before_), end.reason)
                         : campaign_text(after, runner_.live().name));
    if (end.kind != Kind::kComplete) return complain(end);
    return cleared ? ExitStatus::kDone : ExitStatus::kBlocked;
  }

 private:
  CampaignRecord record() { return read_campaign(*runner_.live().records, runner_.live().name); }
  std::string clock_text(Millis time) const { return date_text(zone_.clock_at(time)) + ' ' + zone_.name(); }

  void say(const std::string& text) {
    console_.err << date_text(zone_.clock_at(wall_clock())) << "  " << printable(text) << '\n' << std::flush;
  }

  RolloutOptions options(std::set<std::string> approved_vms) {
    const auto tell_move = [this](std::size_t index, const ActionRecord& record,
                                  std::optional<double> progress) {
      if (!progress) say("  " + news_text(index, record, progress));
    };
    const auto warn = [this](const std::string& text) { console_.warn_once(text); };
    return {.moves = {.approved_vms = std::move(approved_vms), .on_news = tell_move, .on_warning = warn},
            .on_news = [this](const VisitRecord& visit, const std::string& text) {
              say(visit.host + ": " + text);
            }};
  }

  // Returns whether there is anything to ask about. What an earlier run left is finished even so.
  bool show_schedule(bool resumes) {
    try {
      return show_first_window(resumes);
    } catch (const InputError& error) {
      if (!resumes) throw;
      console_.warn(error.what());
    } catch (const RemoteError& error) {
      if (!resumes) throw;
      console_.warn(error.what());
    }
    return true;
  }

  bool show_first_window(bool resumes) {
    namespace wording = schedule_wording;
    std::vector<std::string> warnings;
    const Snapshot snapshot = read_cluster(runner_.live().cluster, console_, warnings);
    for (const std::string& warning : warnings) console_.warn_once(warning);
    const Millis now = wall_clock();
    ScheduledCampaign scheduled = runner_.agenda().schedule(snapshot, progress_of(before_.visits), now,
                                                            std::numeric_limits<std::size_t>::max());
    const ScheduleView view = view_of(snapshot, scheduled, zone_);
    // While hosts are under way, the rest may only seem to be stuck.
    if (resumes && scheduled.schedule.visits.empty()) return false;
    shown_ << paragraph(wording::summary(view));
    for (const UpgradeBlocker& blocker : scheduled.schedule.blockers)
      shown_ << paragraph(fmt::format("{}; {}", blocker.reason, blocker.remedy), "Blocked: ");
    const std::vector<std::span<const Visit>> windows = wording::by_window(scheduled.schedule);
    if (!windows.empty()) {
      shown_ << table_section("First window: " + wording::window_text(view, windows.front().front().window),
                              wording::visits_table(view, windows.front().size()))
             << table_section("VMs that will be down", wording::outages_table(view)) << '\n';
    }
    shown_.flush();
    return !windows.empty() && (args_.has("--wait") || scheduled.campaign.windows.front().begin <= now);
  }

  ExitStatus complain(const RolloutEnd& end) {
    for (const std::string& blocker : end.blockers) console_.warn("blocked: " + blocker);
    console_.error("stopped: " + stop_text(end));
    return end.kind == Kind::kRemote ? ExitStatus::kRemoteFailure : ExitStatus::kBlocked;
  }

  std::string stop_text(const RolloutEnd& end) const {
    if (end.kind == Kind::kComplete || end.kind == Kind::kHandOver) return "";
    if (end.kind != Kind::kResting) return end.reason;
    return fmt::format("the rest waits until {}, for {}; run this again then, or add --wait",
                       clock_text(end.until), end.reason);
  }

  ExitStatus finish(const RolloutEnd& end) {
    const CampaignRecord after = record();
    const std::int64_t first = first_unfinished(before_);
    const std::span visits = std::span(after.visits).subspan(first - 1);
    if (!visits.empty()) shown_ << paragraph("This run: " + visits_tally(visits) + '.');
    const bool troubled = !after.state.halted.empty() || !progress_of(after.visits).in_repair.empty();
    if (troubled && !visits.empty()) shown_ << campaign_text(after, runner_.live().name);
    if (const auto kept = std::ranges::count_if(visits, kept_later_version); kept > 0) {
      console_.warn(fmt::format("{} kept a later version than the list; --allow-downgrade goes back to it",
                                count_text(kept, "host")));
    }
    if (end.kind == Kind::kComplete && !visits.empty()) shown_ << "Nothing is left to upgrade.\n";
    if (end.kind == Kind::kHandOver)
      shown_ << paragraph(
          fmt::format("Berth runs on {}, so it has handed that host over to {}.", end.host, end.reason));
    if (args_.has("--json")) console_.out << campaign_json(after, runner_.live().name, first, stop_text(end));
    shown_.flush();
    return stop_text(end).empty() ? ExitStatus::kDone : complain(end);
  }

  const Arguments& args_;
  Console& console_;
  std::ostream& shown_;
  CampaignRunner runner_;
  TimeZone zone_;
  CampaignRecord before_;
};

ExitStatus run(const Arguments& args, Console& console) {
  const std::vector<std::string> approved = args.listed("--approve");
  return RunSession(args, console, {approved.begin(), approved.end()}).run();
}

ExitStatus clear(const Arguments& args, Console& console) {
  if (args.required("HOST").empty()) throw InputError("HOST", "is empty");
  return RunSession(args, console, {}).clear(args.required("HOST"));
}

ExitStatus show(const Arguments& args, Console& console, const LiveCluster& live) {
  const CampaignRecord record = read_campaign(*live.records, live.name);
  console.out << (args.has("--json") ? campaign_json(record, live.name, std::ssize(record.visits) + 1)
                                     : campaign_text(record, live.name));
  const bool sound = record.state.halted.empty() && progress_of(record.visits).in_repair.empty();
  return sound ? ExitStatus::kDone : ExitStatus::kBlocked;
}

ExitStatus status(const Arguments& args, Console& console) {
  return show(args, console, open_cluster(config_path(args), Access::kReadOnly));
}

ExitStatus resume(const Arguments& args, Console& console) {
  LiveCluster live = open_cluster(config_path(args));
  const CampaignState before = resume_campaign(live);
  (args.has("--json") ? console.err : console.out)
      << (before.halted.empty() && before.handed_over.empty() ? "The campaign was not halted.\n"
                                                              : "The next berth upgrade run goes on.\n");
  show(args, console, live);
  return ExitStatus::kDone;
}

Option own_host_option() {
  return {
      .name = "--own-host", .value = "HOST", .help = "The host that this Berth runs on, after a hand-over"};
}

}  // namespace

Command upgrade_run_command() {
  return {.name = "run",
          .summary = "Upgrade the configured cluster's hosts, in their windows",
          .footer =
              "It shows the first window and asks. Ctrl-C stops it safely, and the same command resumes "
              "it. No command on a host is ever killed, or run twice.",
          .examples = {"berth upgrade run", "berth upgrade run --yes --wait"},
          .options = {config_option(),
                      yes_option(),
                      {.name = "--wait", .help = "Wait for each window, until the campaign ends"},
                      {.name = "--approve",
                       .value = "VM",
                       .help = "Let this VM move although it needs approval",
                       .repeatable = true},
                      {.name = "--allow-downgrade",
                       .help = "Take a host back to the listed version, though it has a later one"},
                      own_host_option(),
                      json_option()},
          .run = run};
}

Command upgrade_status_command() {
  return {.name = "status",
          .summary = "Show the hosts under way and in repair, and any halt",
          .footer =
              "It reads only Berth's own records. The exit status is 1 if the campaign is halted, or a "
              "host is in repair.",
          .examples = {"berth upgrade status"},
          .options = {config_option(), json_option()},
          .run = status};
}

Command upgrade_clear_command() {
  return {.name = "clear",
          .summary = "Put a host that you have repaired back into service",
          .footer =
              "If its gates pass, it starts the VMs that Berth stopped there, and opens the host. What it "
              "still lacks stays pending.",
          .examples = {"berth upgrade clear pve2"},
          .positionals = {{.name = "HOST", .help = "A host's id", .required = true}},
          .options = {config_option(),
                      {.name = "--force", .help = "Do not ask the health gates"},
                      own_host_option(),
                      json_option()},
          .run = clear};
}

Command upgrade_resume_command() {
  return {.name = "resume",
          .summary = "Let a halted campaign go on",
          .footer =
              "It also begins the count of failures again. Hosts in repair stay so until they are "
              "cleared.",
          .examples = {"berth upgrade resume && berth upgrade run"},
          .options = {config_option(), json_option()},
          .run = resume};
}

}  // namespace berth
