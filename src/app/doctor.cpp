#include "app/doctor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "app/live_cluster.h"
#include "app/readiness.h"
#include "app/upgrade/diagnose_outages.h"
#include "store/recollection.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;
using Findings = std::vector<Diagnosis>;
using std::filesystem::perms;

bool allows(const std::filesystem::path& file, perms rights) {
  std::error_code unseen;
  const auto status = std::filesystem::status(file, unseen);
  return std::filesystem::is_regular_file(status) && (status.permissions() & rights) != perms::none;
}

Diagnosis check_config_file(const Config& config) {
  const std::string& file = config.document->file;
  if (allows(file, perms::others_write))
    return {Verdict::kBad, "configuration", "any user can change " + file, "chmod o-w " + file};
  return {Verdict::kGood, "configuration",
          fmt::format("{} is for the {} cluster {}", file, config.platform.name, config.cluster)};
}

void check_secret_files(const Config& config, Findings& findings) {
  std::set<std::filesystem::path> files;
  for (std::uint32_t node = 1; node < config.document->nodes.size(); ++node) {
    const JsonValue value(*config.document, node);
    if (value.kind() == JsonKind::kText && value.key().ends_with("_file") && value.key() != "ca_file")
      files.insert(config.place.resolve(value));
  }
  for (const std::filesystem::path& file : files) {
    if (allows(file, perms::others_read | perms::others_write | perms::group_write)) {
      findings.push_back({Verdict::kWarning, "secrets", file.string() + " is open to other users",
                          "chmod 600 " + file.string()});
    } else {
      findings.push_back({Verdict::kGood, "secrets", file.string() + " is private"});
    }
  }
}

Diagnosis check_database(Config& config) {
  try {
    Database records(config.state);
    records.run("DELETE FROM leases WHERE token < 0");
    return {Verdict::kGood, "state", records.path().string() + " can be written"};
  } catch (const StorageError& error) {
    config.state = {.file = ":memory:"};
    return {Verdict::kBad, "state", error.what(), "check the server, and the address that [database] names"};
  }
}

// Where the records cannot be opened, the other checks go on with some in memory.
Diagnosis check_state(Config& config) {
  if (!config.state.postgres.empty()) return check_database(config);
  const std::filesystem::path file = config.state.file;
  const std::string remedy = "set state to a file that this user can write; 'apply' needs it";
  try {
    const Database records(file);
  } catch (const InputError& error) {
    config.state.file = ":memory:";
    std::error_code unseen;
    return {std::filesystem::exists(file, unseen) ? Verdict::kBad : Verdict::kWarning, "state", error.what(),
            remedy};
  }
  if (access(file.c_str(), W_OK) != 0 || access(file.parent_path().c_str(), W_OK) != 0)
    return {Verdict::kWarning, "state", file.string() + " cannot be written", remedy};
  return {Verdict::kGood, "state", file.string() + " can be written"};
}

// Adapters report a failed connection under one of these subjects, or under its host's id.
bool is_about_connection(const Diagnosis& found, const Snapshot& snapshot) {
  return found.subject == "connection" || found.subject == "prometheus" ||
         found.subject.starts_with("power of ") ||
         std::ranges::any_of(snapshot.hosts, [&](const SnapshotHost& host) {
           return host.state == HostState::kFailed && host.spec.name == found.subject;
         });
}

bool is_reported(const std::string& text, const Findings& findings) {
  return std::ranges::any_of(findings, [&](const Diagnosis& found) {
    return found.verdict != Verdict::kGood && !found.finding.empty() &&
           text.find(found.finding) != std::string::npos;
  });
}

}  // namespace

Checkup examine(Config config) {
  Checkup checkup{.findings = {check_config_file(config)}};
  Findings& findings = checkup.findings;
  const Diagnosis state = check_state(config);
  const LiveCluster live = open_configured(config, Access::kReadOnly);
  check_secret_files(config, findings);
  findings.push_back(state);
  std::ranges::move(live.cluster.inventory->diagnose(), std::back_inserter(findings));

  Snapshot snapshot;
  std::vector<std::string> warnings;
  try {
    snapshot = live.cluster.inventory->snapshot(Inventory::Look::kThorough, warnings);
  } catch (const RemoteError& error) {
    const bool explained = std::ranges::any_of(findings, [](const Diagnosis& found) {
      return found.verdict == Verdict::kBad && found.subject == "connection";
    });
    if (!explained && !is_reported(error.what(), findings))
      findings.push_back({Verdict::kBad, "inventory", error.what()});
    checkup.connection_failed = true;
    return checkup;
  }
  checkup.connection_failed = std::ranges::any_of(findings, [&](const Diagnosis& found) {
    return found.verdict == Verdict::kBad && is_about_connection(found, snapshot);
  });
  for (const std::string& warning : warnings) {
    if (!is_reported(warning, findings)) findings.push_back({Verdict::kWarning, "inventory", warning});
  }
  config.plan.now = snapshot.created.value_or(0);
  config.plan.refused = refused_moves(*live.records, snapshot);
  diagnose_readiness(snapshot, config.plan, findings);
  diagnose_outages(config, live.cluster, snapshot, findings);
  return checkup;
}

}  // namespace berth
