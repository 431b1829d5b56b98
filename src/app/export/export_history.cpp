#include "app/export/export_history.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "app/export/parts.h"
#include "base/error.h"
#include "formats/limits.h"
#include "formats/values.h"

namespace berth {
namespace {

// How far back an export reaches without --from.
constexpr Millis kUsualReach = 365 * kDay;
constexpr Millis kSurvivorsReach = 30 * kDay;
// Samples are held in memory, at 40 bytes each.
constexpr double kMostSamples = 50e6;

class Exporter {
 public:
  Exporter(const Cluster& cluster, const ExportRequest& request, Snapshot snapshot, Sightings sightings)
      : cluster_(cluster),
        request_(request),
        snapshot_(std::move(snapshot)),
        sightings_(std::move(sightings)),
        now_(snapshot_.created.value_or(0)),
        wanted_(request.from.value_or(now_ - (request.survivors ? kSurvivorsReach : kUsualReach))),
        step_ms_(request.step_ms) {
    if (now_ - wanted_ < 2 * step_ms_) {
      throw InputError(request.from ? "--from" : "--step",
                       fmt::format("leaves under two steps of {} before now, {}", duration_text(step_ms_),
                                   iso_second_text(now_)));
    }
    if (now_ - wanted_ > limits::kSpan) throw InputError("--from", "is more than the limit of 10 years ago");
    if (watch().last > now_ + kLongestGap || watch().first > now_) {
      throw InputError(
          fmt::format("the records hold a snapshot of {}, which is in the future; check this machine's clock",
                      iso_second_text(watch().last)));
    }
  }

  ExportedHistory run() {
    find_complete_record();
    span_ = {request_.survivors ? wanted_ : std::max(wanted_, complete_from_), now_};
    if (span_.begin == wanted_) {
      why_ = request_.from
                 ? "--from asks for that"
                 : fmt::format("that is {} ago; --from can reach further", duration_text(now_ - wanted_));
    }
    if (span_.length() < 2 * step_ms_) return nothing(too_short_text());
    lapses_ = bridge_lapses(sightings_);
    stints_ = join_stints(snapshot_, sightings_, deletions_);
    start_no_earlier_than(first_known_vm(), "no VM is known before then");
    fetch_load();
    if (span_.length() < 2 * step_ms_) return nothing(too_short_text());
    span_.begin += span_.length() % step_ms_;
    drop_stints_outside();
    if (stints_.empty())
      return nothing(fmt::format("No VM is known to have run since {}.", iso_second_text(span_.begin)));
    return {.trace = make_trace(),
            .reason = fmt::format("It starts at {}, since {}.", iso_second_text(span_.begin), why_),
            .complete_from = complete_from_,
            .cut_short = request_.from && !request_.survivors && wanted_ < complete_from_};
  }

 private:
  const Watch& watch() const { return sightings_.watches.back(); }

  ExportedHistory nothing(std::string reason) const {
    return {.reason = std::move(reason), .complete_from = complete_from_};
  }

  // The platform's record and the latest watch both reach to now, so the older one decides.
  void find_complete_record() {
    complete_from_ = watch().first;
    why_ = "Berth's snapshots, which are its record of deleted VMs, begin then";
    if (const auto& watches = sightings_.watches; watches.size() > 1) {
      why_ = fmt::format(
          "no snapshot was taken in the {} before then, in which VMs may have come and gone unseen",
          duration_text(watch().first - watches[watches.size() - 2].last));
    }
    if (!cluster_.lifetimes) return;
    deletions_ = cluster_.lifetimes->deletions(wanted_);
    platform_complete_from_ = std::max(deletions_.complete_from, wanted_);
    if (platform_complete_from_ >= complete_from_) return;
    complete_from_ = platform_complete_from_;
    why_ = "the platform's record of deleted VMs is complete only from then";
  }

  std::string too_short_text() const {
    const std::string advice = fmt::format(
        "To build a history, run `berth snapshot` every few minutes, as from cron, and never more than {} "
        "apart.",
        duration_text(kLongestGap));
    const std::string known =
        fmt::format("The known history starts at {}, since {}. That is under two steps of {} ago.",
                    iso_second_text(span_.begin), why_, duration_text(step_ms_));
    if (request_.survivors || (!cluster_.load_history && sightings_.watches.size() == 1))
      return known + ' ' + advice;
    return fmt::format(
        "{} {} Meanwhile, --survivors exports the VMs that Berth has seen{}. That trace lacks the VMs that "
        "were "
        "deleted unseen, and is labelled so.",
        known, advice, cluster_.load_history ? ", with their past load" : "");
  }

  void start_no_earlier_than(Millis time, const char* why) {
    if (time <= span_.begin) return;
    span_.begin = std::min(time, now_);
    why_ = why;
  }

  Millis first_known_vm() const {
    Millis first = sightings_.watches.front().first;
    for (const Stint& stint : stints_) first = std::min(first, stint.life.begin);
    return first;
  }

  void drop_stints_outside() {
    std::erase_if(stints_, [this](const Stint& stint) {
      return stint.life.finish <= span_.begin || stint.life.begin > now_;
    });
  }

  void refuse_too_much_load() const {
    double samples = 0;
    for (const Stint& stint : stints_) samples += ratio(stint.life.within(span_).length(), step_ms_);
    const double cells = ratio(span_.length(), step_ms_) * static_cast<double>(stints_.size());
    if (samples <= kMostSamples && cells <= limits::kCells && stints_.size() < limits::kColumns) return;
    throw InputError(fmt::format(
        "the load of {} over {}, in steps of {}, is more than an export holds; give a later --from or a "
        "longer --step",
        count_text(stints_.size(), "VM"), duration_text(span_.length()), duration_text(step_ms_)));
  }

  // It is no new VM, so a policy may not choose its host if it cannot move.
  void start_when_first_seen(Stint& stint) {
    if (stint.life.begin != -kNever) return;
    stint.life.begin = sightings_.watches.front().first;
    stint.whole_life = false;
    ++undated_vms_;
  }

  void fetch_load() {
    drop_stints_outside();
    if (cluster_.load_history && span_.length() >= 2 * step_ms_) {
      refuse_too_much_load();
      load_ = cluster_.load_history->load(snapshot_, span_.begin, now_, step_ms_);
    }
    const auto has_cpu = [](const LoadSample& sample) { return sample.use.cpu.has_value(); };
    std::erase_if(load_, [&](const auto& entry) { return std::ranges::none_of(entry.second, has_cpu); });
    step_ms_ = std::max(step_ms_, sample_step(load_).value_or(0));
    if (span_.begin >= complete_from_) return;

    // Before the record, only its load shows that a VM of unknown age was there.
    Millis first_evidence = std::min(complete_from_, sightings_.watches.front().first);
    for (Stint& stint : stints_) {
      const auto samples = load_.find(stint.spec.name);
      if (samples == load_.end()) {
        start_when_first_seen(stint);
        continue;
      }
      const Millis sampled_from = samples->second.front().time - step_ms_;
      first_evidence = std::min(first_evidence, sampled_from);
      if (stint.life.begin == -kNever)
        stint.life.begin = std::min(sampled_from, sightings_.watches.front().first);
    }
    start_no_earlier_than(first_evidence, "neither load nor snapshots reach further back");
  }

  void add_sighting_caveats(Trace& trace) const {
    const auto in_span = [this](const Period& lapse) { return lapse.finish > span_.begin; };
    if (const auto count = std::ranges::count_if(lapses_, in_span); count > 0) {
      trace.caveats.push_back(
          fmt::format("In {}, a VM was briefly missing from the snapshots. It is taken to have stayed.",
                      count_text(count, "case")));
    }
    if (const Millis first = sightings_.watches.front().first; undated_vms_ > 0 && first > span_.begin) {
      trace.caveats.push_back(fmt::format(
          "The trace leaves out {} until the first snapshot, at {}, for want of load or a time of creation.",
          count_text(undated_vms_, "VM"), iso_second_text(first)));
    }
  }

  Trace make_trace() const {
    Trace trace{
        .begin = span_.begin, .finish = now_, .dated = true, .survivors_only = span_.begin < complete_from_};
    if (trace.survivors_only) {
      trace.caveats.push_back(fmt::format(
          "Before {}, the trace has only the VMs that survived to be seen, so demand may have been higher "
          "than it shows.",
          iso_second_text(complete_from_)));
    }
    if (watch().looks > 1 && platform_complete_from_ > std::max(span_.begin, watch().first)) {
      trace.caveats.push_back(
          fmt::format("Snapshots were up to {} apart. A VM that came and went between two is missing.",
                      duration_text(watch().longest_gap_ms)));
    }
    add_sighting_caveats(trace);
    export_hosts(snapshot_, sightings_, trace);
    export_vms(snapshot_, stints_, trace);
    if (load_.empty()) {
      trace.caveats.emplace_back("There is no load history, so every VM is taken to use all its cpus.");
    } else {
      export_load(load_, stints_, step_ms_, trace);
    }
    if (step_ms_ > request_.step_ms)
      trace.caveats.push_back(fmt::format("Load is known only as means over {}, which hide shorter peaks.",
                                          duration_text(step_ms_)));
    return trace;
  }

  const Cluster& cluster_;
  const ExportRequest& request_;
  Snapshot snapshot_;
  Sightings sightings_;
  Millis now_;
  Millis wanted_;  // The earliest start that the request allows.
  Millis step_ms_;
  Deletions deletions_;
  Millis platform_complete_from_ = kNever;
  Millis complete_from_ = 0;
  Period span_;
  std::string why_;  // It completes "It starts at that time, since".
  std::vector<Stint> stints_;
  std::vector<Period> lapses_;
  std::size_t undated_vms_ = 0;
  LoadByVm load_;
};

bool lost_vms_just_now(const Sightings& sightings, const Snapshot& snapshot) {
  std::set<std::string_view> lost;
  for (const VmSighting& vm : sightings.vms) {
    if (vm.seen.until == snapshot.created) lost.insert(vm.vm);
    if (vm.seen.until == kNever) lost.erase(vm.vm);
  }
  return !lost.empty();
}

}  // namespace

ExportedHistory export_history(const Cluster& cluster, Database& records, const ExportRequest& request,
                               std::vector<std::string>& warnings) {
  Snapshot snapshot;
  Sightings sightings;
  std::vector<std::string> noted;
  // Rules come from this snapshot alone, and no later one can show that its list of VMs was short.
  for (int look = 0; look < 2; ++look) {
    noted.clear();
    snapshot = cluster.inventory->snapshot(Inventory::Look::kThorough, noted);
    record_sighting(records, snapshot);
    sightings = read_sightings(records, snapshot.cluster);
    if (!lost_vms_just_now(sightings, snapshot)) break;
  }
  warnings.insert(warnings.end(), noted.begin(), noted.end());
  return Exporter(cluster, request, std::move(snapshot), std::move(sightings)).run();
}

}  // namespace berth
