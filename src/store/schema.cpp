#include "store/schema.h"

#include <array>

namespace berth {
namespace {

// Times are milliseconds since 1970.
constexpr const char* kJournal = R"(
CREATE TABLE leases (
  cluster TEXT PRIMARY KEY, token BIGINT NOT NULL, holder TEXT NOT NULL, renewed BIGINT NOT NULL);
CREATE TABLE plans (
  cluster TEXT NOT NULL, plan BIGINT NOT NULL, digest TEXT NOT NULL, summary TEXT NOT NULL, applied BIGINT NOT NULL,
  operator TEXT NOT NULL, copy_mode TEXT NOT NULL, downtime_limit BIGINT NOT NULL, spare_hosts BIGINT NOT NULL,
  PRIMARY KEY (cluster, plan));
CREATE TABLE actions (
  cluster TEXT NOT NULL, plan BIGINT NOT NULL, action BIGINT NOT NULL, type TEXT NOT NULL, vm TEXT NOT NULL,
  source TEXT NOT NULL, host TEXT NOT NULL, reason TEXT NOT NULL, estimate BIGINT NOT NULL, waits_for TEXT NOT NULL,
  platform_chooses BIGINT NOT NULL, state TEXT NOT NULL, detail TEXT NOT NULL, attempts BIGINT NOT NULL,
  handle TEXT NOT NULL, asked BIGINT, changed BIGINT NOT NULL, refused BIGINT NOT NULL,
  PRIMARY KEY (cluster, plan, action));
CREATE TABLE host_marks (
  cluster TEXT NOT NULL, host TEXT NOT NULL, mark TEXT NOT NULL, since BIGINT NOT NULL,
  PRIMARY KEY (cluster, host, mark));
)";

constexpr const char* kPowerReadings = R"(
CREATE TABLE power_readings (
  cluster TEXT NOT NULL, host TEXT NOT NULL, band BIGINT NOT NULL, taken BIGINT NOT NULL,
  cpu_load DOUBLE PRECISION NOT NULL, watts DOUBLE PRECISION NOT NULL,
  PRIMARY KEY (cluster, host, band, taken));
)";

constexpr const char* kGuard = R"(
CREATE TABLE guarded_vms (
  cluster TEXT NOT NULL, vm TEXT NOT NULL, identity TEXT NOT NULL, definition TEXT NOT NULL, obstacle TEXT NOT NULL,
  host TEXT NOT NULL, running BIGINT NOT NULL, watched BIGINT NOT NULL, starting_on TEXT NOT NULL,
  PRIMARY KEY (cluster, vm));
CREATE TABLE left_copies (
  cluster TEXT NOT NULL, identity TEXT NOT NULL, host TEXT NOT NULL, PRIMARY KEY (cluster, identity, host));
CREATE TABLE checkpoints (
  cluster TEXT NOT NULL, identity TEXT NOT NULL, name TEXT NOT NULL, description TEXT NOT NULL, asked BIGINT NOT NULL,
  cost BIGINT, PRIMARY KEY (cluster, identity, name));
CREATE TABLE guard_views (cluster TEXT PRIMARY KEY, snapshot TEXT NOT NULL);
)";

constexpr const char* kKnownHosts = R"(
CREATE TABLE known_hosts (cluster TEXT NOT NULL, host TEXT NOT NULL, snapshot TEXT NOT NULL, PRIMARY KEY (cluster, host));
)";

// Sizes are thousandths of a cpu, and MiB. A sighting that still holds has no seen_last or seen_until.
constexpr const char* kSightings = R"(
CREATE TABLE watches (
  cluster TEXT NOT NULL, first_look BIGINT NOT NULL, last_look BIGINT NOT NULL, looks BIGINT NOT NULL,
  longest_gap BIGINT NOT NULL, PRIMARY KEY (cluster, first_look));
CREATE TABLE host_sightings (
  cluster TEXT NOT NULL, host TEXT NOT NULL, seen_first BIGINT NOT NULL, seen_last BIGINT, seen_until BIGINT,
  state TEXT NOT NULL, cpus BIGINT NOT NULL, memory BIGINT NOT NULL, PRIMARY KEY (cluster, host, seen_first));
CREATE TABLE vm_sightings (
  cluster TEXT NOT NULL, vm TEXT NOT NULL, seen_first BIGINT NOT NULL, seen_last BIGINT, seen_until BIGINT,
  previous_look BIGINT, presence TEXT NOT NULL, cpus BIGINT NOT NULL, memory BIGINT NOT NULL, tenant TEXT NOT NULL,
  host TEXT NOT NULL, created BIGINT, movable BIGINT NOT NULL, required_tags TEXT NOT NULL,
  PRIMARY KEY (cluster, vm, seen_first));
CREATE INDEX open_vm_sightings ON vm_sightings (cluster, vm, seen_first) WHERE seen_until IS NULL;
)";

// A visit is one host's turn in a campaign, and a step is one upgrade of it.
constexpr const char* kUpgrades = R"(
CREATE TABLE upgrade_visits (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, host TEXT NOT NULL, model TEXT NOT NULL, operator TEXT NOT NULL,
  reason TEXT NOT NULL, began BIGINT NOT NULL, expected_end BIGINT NOT NULL, window_end BIGINT NOT NULL,
  asleep BIGINT NOT NULL, was_closed BIGINT NOT NULL, stage TEXT NOT NULL, changed BIGINT NOT NULL,
  outcome TEXT NOT NULL, detail TEXT NOT NULL, boot_id TEXT NOT NULL, reboot_marker TEXT NOT NULL,
  in_repair BIGINT NOT NULL, ended BIGINT, PRIMARY KEY (cluster, visit));
CREATE TABLE upgrade_steps (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, step BIGINT NOT NULL, type TEXT NOT NULL, version TEXT NOT NULL,
  reboot BIGINT NOT NULL, canary BIGINT NOT NULL, needs BIGINT NOT NULL, marker TEXT NOT NULL, state TEXT NOT NULL,
  started BIGINT, duration BIGINT, detail TEXT NOT NULL, PRIMARY KEY (cluster, visit, step));
CREATE TABLE upgrade_features (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, step BIGINT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
  PRIMARY KEY (cluster, visit, step, name));
CREATE TABLE upgrade_subsumed (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, step BIGINT NOT NULL, type TEXT NOT NULL, version TEXT NOT NULL,
  PRIMARY KEY (cluster, visit, step, type, version));
CREATE TABLE upgrade_outages (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, vm TEXT NOT NULL, target TEXT NOT NULL, state TEXT NOT NULL,
  PRIMARY KEY (cluster, visit, vm));
CREATE TABLE upgrade_holds (
  cluster TEXT NOT NULL, visit BIGINT NOT NULL, gate TEXT NOT NULL, PRIMARY KEY (cluster, visit, gate));
CREATE TABLE upgrade_campaigns (
  cluster TEXT PRIMARY KEY, halted TEXT NOT NULL, failures BIGINT NOT NULL, handed_over TEXT NOT NULL);
)";

constexpr const char* kLoneActions = R"(
CREATE TABLE lone_actions (
  cluster TEXT NOT NULL, number BIGINT NOT NULL, type TEXT NOT NULL, vm TEXT NOT NULL, source TEXT NOT NULL,
  host TEXT NOT NULL, reason TEXT NOT NULL, done BIGINT NOT NULL, operator TEXT NOT NULL,
  PRIMARY KEY (cluster, number));
)";

constexpr const char* kTunedWeights = R"(
CREATE TABLE tuned_weights (
  cluster TEXT NOT NULL, term TEXT NOT NULL, weight BIGINT NOT NULL, tuned BIGINT NOT NULL, PRIMARY KEY (cluster, term));
)";

constexpr const char* kService = R"(
CREATE TABLE proposals (
  id BIGINT PRIMARY KEY, cluster TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, state TEXT NOT NULL,
  summary TEXT NOT NULL, digest TEXT NOT NULL, created BIGINT NOT NULL, created_by TEXT NOT NULL,
  changed BIGINT NOT NULL, decided_by TEXT NOT NULL, outcome TEXT NOT NULL, run BIGINT NOT NULL);
CREATE INDEX finished_moves ON actions (cluster, vm, changed, type, state) WHERE type = 'migrate' AND state = 'succeeded';
CREATE INDEX refusals ON actions (cluster, changed) WHERE refused = 1;
CREATE INDEX proposals_by_state ON proposals (cluster, state);
CREATE TABLE proposal_documents (id BIGINT PRIMARY KEY, cluster TEXT NOT NULL, document TEXT NOT NULL);
CREATE TABLE audit_trail (
  number BIGINT PRIMARY KEY, done BIGINT NOT NULL, who TEXT NOT NULL, deed TEXT NOT NULL, cluster TEXT NOT NULL,
  detail TEXT NOT NULL);
CREATE TABLE alerts (
  cluster TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, severity TEXT NOT NULL, text TEXT NOT NULL,
  since BIGINT NOT NULL, PRIMARY KEY (cluster, kind, subject));
CREATE TABLE notices (
  scope TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL, posted BIGINT NOT NULL, PRIMARY KEY (scope, name));
CREATE TABLE tokens (
  name TEXT PRIMARY KEY, role TEXT NOT NULL, hash TEXT NOT NULL, created BIGINT NOT NULL, created_by TEXT NOT NULL);
CREATE TABLE pauses (since BIGINT NOT NULL, who TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE replicas (replica TEXT PRIMARY KEY, url TEXT NOT NULL, seen BIGINT NOT NULL);
)";

// Gauges, loads, bands and parameters are lists of numbers; see number_list.h.
constexpr const char* kLearning = R"(
CREATE TABLE cluster_series (
  cluster TEXT NOT NULL, step BIGINT NOT NULL, begun BIGINT NOT NULL, gauges TEXT NOT NULL,
  PRIMARY KEY (cluster, step, begun));
CREATE TABLE host_series (
  cluster TEXT NOT NULL, shard BIGINT NOT NULL, begun BIGINT NOT NULL, loads TEXT NOT NULL,
  PRIMARY KEY (cluster, shard, begun));
CREATE TABLE forecasts (
  cluster TEXT NOT NULL, begun BIGINT NOT NULL, issued BIGINT NOT NULL, model TEXT NOT NULL,
  last_load DOUBLE PRECISION NOT NULL, reliable BIGINT NOT NULL, bands TEXT NOT NULL, PRIMARY KEY (cluster, begun));
CREATE TABLE savings (
  cluster TEXT NOT NULL, begun BIGINT NOT NULL, host_hours DOUBLE PRECISION NOT NULL,
  without_curve DOUBLE PRECISION NOT NULL, kwh DOUBLE PRECISION NOT NULL, estimated_kwh DOUBLE PRECISION NOT NULL,
  PRIMARY KEY (cluster, begun));
CREATE TABLE models (
  cluster TEXT NOT NULL, id BIGINT NOT NULL, kind TEXT NOT NULL, version BIGINT NOT NULL, state TEXT NOT NULL,
  summary TEXT NOT NULL, trained BIGINT NOT NULL, learned_until BIGINT NOT NULL, changed BIGINT NOT NULL,
  decided_by TEXT NOT NULL, replaced BIGINT NOT NULL, measure TEXT NOT NULL, challenger DOUBLE PRECISION NOT NULL,
  champion DOUBLE PRECISION NOT NULL, margin DOUBLE PRECISION NOT NULL, cases BIGINT NOT NULL, trial TEXT NOT NULL,
  PRIMARY KEY (cluster, id));
CREATE TABLE model_parameters (
  cluster TEXT NOT NULL, id BIGINT NOT NULL, parameters TEXT NOT NULL, displaced TEXT NOT NULL,
  PRIMARY KEY (cluster, id));
)";

}  // namespace

std::span<const char* const> schema_steps() {
  static constexpr std::array kSteps{kJournal,  kPowerReadings, kGuard,        kKnownHosts, kSightings,
                                     kUpgrades, kLoneActions,   kTunedWeights, kService,    kLearning};
  return kSteps;
}

}  // namespace berth
