// Starts one action on a cluster, and finds out how it stands. Calls may throw a RemoteError.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "control/cluster.h"
#include "control/executor.h"
#include "control/run_record.h"

namespace berth {

struct Sighting {
  Report::Finding finding = Report::Finding::kStillRunning;
  std::string detail;
  std::optional<double> progress;
  std::string stall;
  std::string arrived_on;
  bool refused = false;
};

class ActionDriver {
 public:
  // A host's state by a recent snapshot.
  using HostLook = std::function<std::optional<HostState>(const std::string&)>;

  ActionDriver(Cluster cluster, RunJournal& journal, const MigrationSettings& copying, HostLook look)
      : cluster_(std::move(cluster)), journal_(journal), copying_(copying), look_(std::move(look)) {}

  // Why the cluster has no means for it.
  std::optional<std::string> lack(const NamedAction& action) const;

  // Throws a denial if the credential could not start those that are waiting.
  void require_rights(std::span<const ActionRecord> records) const;

  // Returns the handle.
  std::string start(const ActionRecord& record);
  // `overdue` ends the wait for a host that is switching. A migration ends only when the platform says so.
  Sighting follow(const ActionRecord& record, bool overdue);
  bool abort(const ActionRecord& record) { return cluster_.migrations->abort(move_of(record)); }

 private:
  Move move_of(const ActionRecord& record) const;
  Sighting follow_move(const ActionRecord& record);
  Sighting follow_power(const ActionRecord& record, bool overdue);
  Sighting close(const std::string& host);

  Cluster cluster_;
  RunJournal& journal_;
  MigrationSettings copying_;
  HostLook look_;
};

}  // namespace berth
