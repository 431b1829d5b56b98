#include "platforms/openstack/move_records.h"

#include <algorithm>
#include <limits>

#include "formats/values.h"
#include "platforms/reply_fields.h"
#include "platforms/words.h"

namespace berth::openstack {
namespace {

void add_event(const JsonValue& event, Action& action) {
  const std::string result = text_at(event, "result");
  if (member(event, "event").text() == "conductor_live_migrate_instance") {
    action.scheduled = result == "Success";
    action.turned_down = result == "Error";
  }
  action.failed |= result == "Error";
  const std::string details = text_at(event, "details");
  if (result == "Error" && !details.empty() && !mentions(action.errors, details))
    action.errors += (action.errors.empty() ? "" : "; ") + details;
}

std::optional<double> progress_of(const JsonValue& entry) {
  const auto bytes = [&](const std::string& key) {
    const auto count = entry.find(key);
    return count ? count->number(0, std::numeric_limits<float>::max()) : 0;
  };
  const auto left = share_of(bytes("memory_remaining_bytes") + bytes("disk_remaining_bytes"),
                             bytes("memory_total_bytes") + bytes("disk_total_bytes"));
  if (!left || !entry.find("memory_remaining_bytes")) return std::nullopt;
  return std::clamp(1 - *left, 0.0, 1.0);
}

std::optional<MigrationRecord> read_first_migration(Session& session, const Call& call) {
  std::optional<MigrationRecord> record;
  session.read(call, [&](const JsonValue& root) {
    const std::vector<JsonValue> entries = member(root, "migrations").items();
    if (entries.empty()) return;
    const JsonValue& entry = entries.front();
    const JsonValue created = member(entry, "created_at");
    record = {.id = member(entry, "id").name(),
              .status = member(entry, "status").name(),
              .source = text_at(entry, "source_compute"),
              .target = text_at(entry, "dest_compute"),
              .created = created.time(),
              .updated = entry.find("updated_at").value_or(created).time(),
              .progress = progress_of(entry)};
  });
  return record;
}

}  // namespace

std::string server_path(const std::string& server) { return "/servers/" + url_escaped(server); }

std::optional<Action> read_action(Session& session, const std::string& server,
                                  const std::string& request_id) {
  std::optional<Action> action;
  session.read({.path = server_path(server) + "/os-instance-actions/" + url_escaped(request_id),
                .version = kEventDetailsVersion,
                .may_be_missing = true},
               [&](const JsonValue& root) {
                 const JsonValue entry = member(root, "instanceAction");
                 Action found{.started = member(entry, "start_time").time()};
                 for (const JsonValue& event : member(entry, "events").items()) add_event(event, found);
                 action = std::move(found);
               });
  return action;
}

std::string find_request(Session& session, const std::string& server, Millis since) {
  const std::string user = session.login().user_id;
  const std::string query = form_encoded({{"changes-since", iso_time_text(since)}});
  std::string request_id;
  session.read({.path = server_path(server) + "/os-instance-actions?" + query}, [&](const JsonValue& root) {
    for (const JsonValue& entry : member(root, "instanceActions").items()) {  // Newest first.
      if (text_at(entry, "action") == "live-migration" && text_at(entry, "user_id") == user &&
          member(entry, "start_time").time() >= since) {
        request_id = member(entry, "request_id").name();
        return;
      }
    }
    if (root.find("links")) root.fail("has too many newer actions to tell whether the move was asked for");
  });
  return request_id;
}

bool MigrationRecord::over() const {
  return status == "completed" || status == "error" || status == "failed" || status == "cancelled";
}

std::optional<MigrationRecord> read_newest_migration(Session& session, const std::string& server,
                                                     const std::string& type) {
  const HttpFields query{{"instance_uuid", server}, {"migration_type", type}, {"limit", "1"}};
  return read_first_migration(session, {.path = "/os-migrations?" + form_encoded(query)});
}

std::optional<MigrationRecord> read_running_migration(Session& session, const std::string& server) {
  return read_first_migration(session, {.path = server_path(server) + "/migrations", .may_be_missing = true});
}

}  // namespace berth::openstack
