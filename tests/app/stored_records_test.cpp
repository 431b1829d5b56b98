// The records that released versions wrote, from tests/stored. Each sample comes with a text of what reading
// it must give, and neither ever changes. Given an empty text, the test prints one.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "app/apply_plan.h"
#include "app/serve/learning/lifetime_guide.h"
#include "app/serve/learning/load_forecaster.h"
#include "formats/files/input_file.h"
#include "formats/snapshot/snapshot_reader.h"
#include "simulate/simulated_cluster.h"
#include "store/alerts.h"
#include "store/audit_trail.h"
#include "store/guard_records.h"
#include "store/host_marks.h"
#include "store/host_series.h"
#include "store/issued_forecasts.h"
#include "store/known_hosts.h"
#include "store/pause.h"
#include "store/power_readings.h"
#include "store/proposals.h"
#include "store/replicas.h"
#include "store/savings.h"
#include "store/schema.h"
#include "store/sightings.h"
#include "store/tokens.h"
#include "store/tuned_weights.h"
#include "store/upgrade_journal.h"
#include "support/test_place.h"

namespace berth {
namespace {

using testing::ElementsAre;

constexpr std::array kVersions{10};
constexpr Millis kWritten = 1'798'529'700'000;
constexpr std::string_view kDeploySecret =
    "berth_a24c8010de50273948963f2dc2e88b32a482cf8bea1aca832e973e5fce6165b8";

std::filesystem::path sample(const std::string& name) {
  return std::filesystem::path(BERTH_EXAMPLES).parent_path() / "tests/stored" / name;
}

std::string bytes_of(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 1U << 24U;
  InputFile file(path, kMostBytes);
  std::string bytes;
  while (file.append_block(bytes)) {
  }
  return bytes;
}

Snapshot snapshot_in(const JsonDocument& document) {
  std::vector<std::string> warnings;
  return read_snapshot(document, warnings);
}

// All that the store's own readers find, a line for each record. The clusters are lab, kvm and dublin.
class Transcript {
 public:
  explicit Transcript(Database& records) : records_(records) {
    journal("lab");
    journal("kvm");
    journal("dublin");
    upgrades("lab");
    guard("kvm");
    hosts("lab");
    sightings("dublin");
    series("dublin");
    models("dublin");
    service();
  }

  const std::vector<std::string>& lines() const { return lines_; }

 private:
  template <typename... Cells>
  void add(std::string line, const Cells&... cells) {
    ((line += fmt::format(" | {}", cells)), ...);
    std::ranges::replace(line, '\n', ' ');
    lines_.push_back(line + " |");
  }

  static std::string rounded(std::optional<double> value) {
    return value ? fmt::format("{:.4g}", *value) : "unknown";
  }

  void journal(const std::string& cluster) {
    for (const RunRecord& run : past_runs(records_, cluster, {})) {
      add("plan", cluster, run.number, run.digest, run.summary, run.applied, run.applied_by,
          word_for(run.copying.mode, kCopyModeNames), run.copying.downtime_limit_ms, run.spare_hosts);
      for (const ActionRecord& record : run.actions) {
        const NamedAction& action = record.action;
        add("action", run.number, action.deed(), action.reason, action.estimate_ms,
            fmt::to_string(fmt::join(action.after, " ")), action.platform_chooses, name_of(record.state),
            record.detail, record.attempts, record.handle, record.asked.value_or(-1), record.changed,
            record.refused);
      }
    }
    for (const LoneAction& lone : past_lone_actions(records_, cluster, {}))
      add("lone action", lone.type_name(), lone.vm, lone.from, lone.host, lone.reason, lone.done,
          lone.done_by);
    for (const std::string& host : HostMarks(records_, cluster).hosts_with(HostMark::kClosed))
      add("closed", host);
    for (const std::string& host : HostMarks(records_, cluster).hosts_with(HostMark::kSwitchedOff))
      add("switched off", host);
    const Lease lease(records_, cluster);
    add("next lease", cluster,
        records_.integer("SELECT token FROM leases WHERE cluster = ?", {cluster}).value_or(0));
  }

  void upgrades(const std::string& cluster) {
    const CampaignRecord campaign = read_campaign(records_, cluster);
    add("campaign", campaign.state.halted, campaign.state.failures, campaign.state.handed_over);
    for (const VisitRecord& visit : campaign.visits) {
      add("visit", visit.number, visit.host, visit.model, visit.run_by, visit.reason, visit.began,
          visit.expected_end, visit.window_end, visit.asleep, visit.was_closed,
          word_for(visit.stage, VisitRecord::kStageNames), visit.changed,
          word_for(visit.outcome, VisitRecord::kOutcomeNames), visit.detail, visit.boot_id,
          visit.reboot_marker, visit.in_repair, visit.ended.value_or(-1));
      for (const StepRecord& step : visit.steps) {
        add("step", visit.number, step.title(), step.reboot, step.canary, step.needs_ms,
            word_for(step.state, StepRecord::kStateNames), step.marker, step.started.value_or(-1),
            step.duration_ms.value_or(-1), step.detail);
        for (const auto& [name, value] : step.features) add("feature", visit.number, name, value);
        for (const auto& [type, version] : step.subsumed) add("subsumed", visit.number, type, version);
      }
      for (const OutageRecord& outage : visit.outages)
        add("outage", visit.number, outage.vm, outage.target,
            word_for(outage.state, OutageRecord::kStateNames));
      for (const std::string& gate : visit.holds) add("hold", visit.number, gate);
    }
  }

  void guard(const std::string& cluster) {
    const GuardRecords guarded(records_, cluster);
    for (const auto& [id, vm] : guarded.vms()) {
      add("guarded", id, vm.kept.identity, vm.kept.definition, vm.kept.obstacle, vm.host, vm.running,
          vm.watched, vm.starting_on);
      for (const std::string& host : guarded.left_copies(vm.kept)) add("left copy", id, host);
      for (const KeptCheckpoint& kept : guarded.checkpoints(vm.kept))
        add("checkpoint", id, kept.checkpoint.name, kept.checkpoint.description, kept.asked,
            kept.cost_ms.value_or(-1));
    }
    const Snapshot view = snapshot_in(parse_json(guarded.view().value_or(""), "the view", "a snapshot"));
    for (const SnapshotVm& vm : view.vms)
      add("guard's view", vm.spec.name, view.hosts[vm.host].spec.name, vm.spec.size.cpus,
          vm.spec.size.memory);
  }

  void hosts(const std::string& cluster) {
    Snapshot silent{.cluster = cluster};
    silent.hosts.add({.spec = {.name = "pve3"}, .state = HostState::kOff});
    recall_silent_hosts(records_, silent);
    const HostSpec& known = silent.hosts.front().spec;
    add("known host", known.name, known.size.cpus, known.size.memory,
        fmt::to_string(fmt::join(known.tags, " ")));
    for (const auto& [host, samples] : power_readings(records_, cluster, kWritten)) {
      for (const PowerSample& reading : samples) add("watts", host, reading.load, reading.watts);
    }
  }

  void sightings(const std::string& cluster) {
    const Sightings seen = read_sightings(records_, cluster);
    for (const Watch& watch : seen.watches)
      add("watch", watch.first, watch.last, watch.looks, watch.longest_gap_ms);
    for (const HostSighting& host : seen.hosts)
      add("host seen", host.host, host.seen.first, host.seen.last, host.seen.until,
          host.state == HostState::kOff, host.size.cpus, host.size.memory);
    add("VMs seen", seen.vms.size());
    constexpr std::size_t kStride = 10;
    for (std::size_t index = 0; index < seen.vms.size(); index += kStride) {
      const VmSighting& vm = seen.vms[index];
      add("VM seen", vm.vm, vm.seen.first, vm.seen.last, vm.seen.until, vm.previous_look.value_or(-1),
          vm.presence == Presence::kRunning, vm.size.cpus, vm.size.memory, vm.tenant, vm.host,
          vm.created.value_or(-1), vm.movable, vm.required_tags);
    }
  }

  void series(const std::string& cluster) {
    for (const SeriesTier& tier : kSeriesTiers) {
      for (const auto& [time, gauges] : ClusterSeries(records_, cluster).steps(tier, 0, kNever)) {
        std::string figures;
        for (const Gauge& gauge : gauges.each)
          figures += rounded(gauge.mean()) + '/' + rounded(gauge.peak()) + ' ';
        add("totals", tier.step_ms, time, figures);
      }
    }
    for (const auto& [hour, load] : host_hours(records_, cluster, "dub-01", 0))
      add("host's hour", hour, rounded(load.cpu), rounded(load.cpu_peak), rounded(load.memory));
    for (const IssuedForecast& issued : issued_forecasts(records_, cluster, 0, kNever)) {
      const ForecastBand& last = issued.steps.back();
      add("forecast", issued.begin, issued.issued, issued.model, rounded(issued.last_load), issued.reliable,
          issued.steps.size(), last.lower, last.median, last.upper);
    }
    for (const auto& [day, saved] : daily_savings(records_, cluster))
      add("saving", day, rounded(saved.host_hours), rounded(saved.host_hours_without_curve),
          rounded(saved.kwh), rounded(saved.estimated_kwh));
  }

  void models(const std::string& cluster) {
    const ModelShelf shelf(records_, cluster);
    for (const StoredModel& model : shelf.models()) {
      const Evidence& trial = model.evidence;
      add("model", model.id, model.label(), name_of(model.state), model.summary, model.trained,
          model.learned_until, model.changed, model.decided_by, model.replaced, trial.measure,
          rounded(trial.challenger), rounded(trial.champion), rounded(trial.margin), trial.cases, trial.text);
    }
    const StoredModel lifetimes = shelf.in_use(ModelKind::kLifetime).value_or(StoredModel());
    const serve::LifetimeGuide guide(shelf.parameters(lifetimes.id));
    std::set<std::string> tenants;
    for (const VmSighting& vm : read_sightings(records_, cluster).vms) {
      if (!tenants.insert(vm.tenant).second) continue;
      const Millis now = lifetimes.trained;
      const SurvivalCurve life = guide.remaining_life({vm.size, vm.tenant, now - kMinute}, now);
      add("expected life", vm.tenant, rounded(life.chance_of_outlasting(kHour)),
          rounded(life.chance_of_outlasting(kDay)));
    }
    const auto forecaster = serve::stored_forecaster(shelf, shelf.in_use(ModelKind::kForecast));
    add("forecaster", forecaster->choice().value_or(ModelChoice()).model);
    add("weights", fmt::to_string(fmt::join(tuned_weights(records_, cluster), " ")));
    for (const ModelKind kind : kModelKinds)
      add("training", name_of(kind), shelf.last_training(kind).value_or(Notice()).text);
  }

  void service() {
    const Proposals proposals(records_);
    for (const PlanProposal& plan : proposals.list({})) {
      add("proposal", plan.id, plan.cluster, plan.kind_name(), plan.subject, plan.state_name(), plan.summary,
          plan.digest, plan.created, plan.created_by, plan.changed, plan.decided_by, plan.outcome, plan.run);
      const JsonDocument document = parse_json(proposals.document(plan.id), "the proposal", "a plan");
      if (plan.kind != PlanProposal::Kind::kMoves && plan.kind != PlanProposal::Kind::kPower) continue;
      for (const NamedAction& action : read_plan(document).actions) add("proposed", plan.id, action.deed());
    }
    for (const AuditEntry& entry : audit_trail(records_, kNever))
      add("audit", entry.number, entry.time, entry.who, entry.deed, entry.cluster, entry.detail);
    for (const Alert& alert : stored_alerts(records_))
      add("alert", alert.cluster, alert.kind, alert.subject, alert.severity_name(), alert.text, alert.since);
    for (const serve::TokenRecord& token : serve::stored_tokens(records_))
      add("token", token.name, word_for(token.role, serve::kTokenRoleNames), token.created, token.created_by,
          token.hash == serve::token_hash(kDeploySecret));
    const ServicePause pause = current_pause(records_).value_or(ServicePause());
    add("pause", pause.since, pause.by, pause.reason);
    add("owner", owner_url(records_, "dublin"));
    constexpr std::size_t kShown = 80;
    records_.run("SELECT scope, name FROM notices ORDER BY scope, name", {},
                 [this](const Database::Row& row) {
                   const Notice notice = read_notice(records_, row.text(0), row.text(1)).value_or(Notice());
                   add("notice", row.text(0), row.text(1), notice.posted, notice.text.size(),
                       notice.text.substr(0, kShown));
                 });
  }

  Database& records_;
  std::vector<std::string> lines_;
};

// tests/live/postgres_test.py restores each dump into a database of its own.
StatePlace restored(int version, const TempDir& dir) {
  if (test_postgres() != nullptr)
    return {.postgres = fmt::format("{} dbname=stored{}", test_postgres(), version)};
  return {.file = dir.write("berth.db", bytes_of(sample(fmt::format("database-{}.db.gz", version))))};
}

void expect_contents(Database& records, int version) {
  const std::vector<std::string> found = Transcript(records).lines();
  const std::string expected = bytes_of(sample(fmt::format("database-{}.txt", version)));
  ASSERT_FALSE(expected.empty()) << fmt::to_string(fmt::join(found, "\n"));
  std::istringstream lines(expected);
  // A later Berth may read more than there was: further lines, and further cells at their ends.
  for (std::string line; std::getline(lines, line);) {
    const auto has_it = [&line](const std::string& each) { return each.starts_with(line); };
    EXPECT_TRUE(std::ranges::any_of(found, has_it)) << line;
  }
}

// The process was killed while the first of two moves was under way.
void expect_plan_to_resume(const std::shared_ptr<Database>& records) {
  const auto simulated =
      std::make_shared<SimulatedCluster>(snapshot_in(read_json(sample("snapshot-1.json"), "a snapshot")));
  simulated->close("pve2");
  simulated->advance(kWritten - simulated->now());
  simulated->start({.vm = "101", .from = "pve2", .to = "pve4"});
  LiveCluster live{.name = "lab", .records = records, .cluster = simulated->parts()};
  Applier applier(live, {.clock = [&] { return simulated->now(); }},
                  [&](PlanRun&, Millis) { simulated->advance(kSecond); });
  const NamedPlan plan = read_plan(read_json(sample("plan-1.json"), "a plan"));
  EXPECT_EQ(applier.settle(&plan), std::nullopt);
  const RunRecord run = applier.carry_out(applier.prepare(plan), {}).run;
  EXPECT_EQ(run.number, 4);
  const auto done_once = testing::AllOf(testing::Field(&ActionRecord::state, ActionState::kSucceeded),
                                        testing::Field(&ActionRecord::attempts, 1));
  EXPECT_THAT(run.actions, ElementsAre(done_once, done_once, done_once));
  EXPECT_EQ(simulated->fleet().host_of(simulated->vm_named("102")), simulated->host_named("pve3"));
}

TEST(StoredRecords, OfEveryReleaseAreReadWholeAndTheirPlanResumes) {
  for (const int version : kVersions) {
    SCOPED_TRACE(version);
    const TempDir dir;
    const auto records = std::make_shared<Database>(restored(version, dir));
    expect_contents(*records, version);
    expect_plan_to_resume(records);
  }
}

TEST(StoredRecords, OfThePresentVersionHaveASampleWithRowsInEveryTable) {
  ASSERT_EQ(kVersions.back(), std::ssize(schema_steps()));
  const TempDir dir;
  Database records(restored(kVersions.back(), dir));
  std::vector<std::string> tables;
  records.run(records.is_shared() ? "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
                                  : "SELECT name FROM sqlite_master WHERE type = 'table'",
              {}, [&tables](const Database::Row& row) { tables.push_back(row.text(0)); });
  EXPECT_THAT(tables, testing::Contains("actions"));
  for (const std::string& table : tables)
    EXPECT_GT(records.integer("SELECT count(*) FROM " + table), 0) << table;
}

// A change to a model's layout is a new version of the records, though no table changes.
TEST(StoredRecords, HoldModelsAsThisVersionWouldWriteThem) {
  const TempDir dir;
  Database records(restored(kVersions.back(), dir));
  const ModelShelf shelf(records, "dublin");
  const auto in_use = [&shelf](ModelKind kind) { return shelf.in_use(kind).value_or(StoredModel()); };
  const auto text_of = [](const std::vector<double>& numbers) {
    return fmt::to_string(fmt::join(numbers, " "));
  };
  std::vector<double> lifetimes = shelf.parameters(in_use(ModelKind::kLifetime).id);
  EXPECT_TRUE(text_of(serve::LifetimeGuide(lifetimes).parameters()) == text_of(lifetimes));
  const StoredModel forecaster = in_use(ModelKind::kForecast);
  EXPECT_EQ(text_of(serve::stored_forecaster(shelf, forecaster)->parameters()),
            text_of(shelf.parameters(forecaster.id)));
  EXPECT_EQ(shelf.parameters(in_use(ModelKind::kWeights).id).size(), usual_weights().size());
  ++lifetimes.at(0);
  EXPECT_THROW(serve::LifetimeGuide{lifetimes}, InputError);
}

}  // namespace
}  // namespace berth
