// The traces that a migration leaves in Nova. Times are by Nova's clock.
#pragma once

#include <optional>
#include <string>

#include "platforms/openstack/session.h"

namespace berth::openstack {

std::string server_path(const std::string& server);

// An entry of a server's actions: the only place where Nova reports a refusal.
struct Action {
  Millis started = 0;
  bool scheduled = false;    // The conductor has handed it to the hosts,
  bool turned_down = false;  // or has given it up.
  bool failed = false;       // At any step.
  std::string errors;        // In Nova's words, where it shows them.
};

std::optional<Action> read_action(Session& session, const std::string& server, const std::string& request_id);

// The id of this user's newest request to live-migrate the server since then. Empty if there is none.
std::string find_request(Session& session, const std::string& server, Millis since);

struct MigrationRecord {
  std::string id;
  std::string status;
  std::string source;
  std::string target;  // Empty until one is chosen.
  Millis created = 0;
  Millis updated = 0;
  std::optional<double> progress;

  bool over() const;
};

std::optional<MigrationRecord> read_newest_migration(Session& session, const std::string& server,
                                                     const std::string& type = "live-migration");

// The one that the hosts are working on. Only this has `progress`.
std::optional<MigrationRecord> read_running_migration(Session& session, const std::string& server);

}  // namespace berth::openstack
