#include <fmt/format.h>

#include <set>

#include "formats/text.h"
#include "io/clock.h"
#include "platforms/openstack/move_records.h"
#include "platforms/openstack/parts.h"
#include "platforms/openstack/server.h"
#include "platforms/words.h"

namespace berth::openstack {
namespace {

using Stage = MoveStatus::Stage;

// Nova's database may keep only whole seconds, and its machines' clocks differ a little.
constexpr Millis kClockSlack = 2 * kSecond;
// A record that stays open this long beside an idle server was left by a service that died.
constexpr Millis kAbandonedAfter = 5 * kMinute;

// Whether the conductor gave up for a reason that is no verdict on the target.
bool is_breakdown(const std::string& errors) {
  return mentions_any(errors,
                      {"Compute service of", "Migration select destinations error",
                       "Connection to the hypervisor is broken", "while the instance is in this state"});
}

bool is_record_of(const Move& move, const MigrationRecord& record) {
  return record.source == move.from &&
         (move.platform_chooses || record.target.empty() || record.target == move.to);
}

MoveStatus failure(std::string detail) { return {.stage = Stage::kFailed, .detail = std::move(detail)}; }

// For a server that is idle on its source.
MoveStatus why_it_stayed(const Action& action, const std::optional<MigrationRecord>& record) {
  if (action.turned_down && !is_breakdown(action.errors)) {
    return {.stage = Stage::kRefused,
            .detail = action.errors.empty() ? "Nova's scheduler or its checks refused it" : action.errors};
  }
  if (!action.errors.empty()) return failure(action.errors);
  return failure(record ? "Nova's migration ended as " + record->status : "Nova dropped the request");
}

class LiveMigrations final : public Migrations {
 public:
  explicit LiveMigrations(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  // Asking to migrate leaves a record even when it fails. Asking to abort, which is needed too, does not.
  void require_rights(std::span<const Move> moves) override {
    if (!moves.empty())
      session_->require_right({.method = "DELETE", .path = server_path(moves.front().vm) + "/migrations/0"});
  }

  std::string start(const Move& move) override {
    check_still_movable(move);
    to_abort_.erase(move.vm);
    // At this microversion, a named host is only a request to the scheduler.
    HttpReply reply =
        session_->send({.method = "POST",
                        .path = server_path(move.vm) + "/action",
                        .body = fmt::format(R"({{"os-migrateLive":{{"host":{},"block_migration":"auto"}}}})",
                                            move.platform_chooses ? "null" : json_quoted(move.to))});
    return reply.headers["x-openstack-request-id"];
  }

  // Nova marks the server as migrating before it answers, and until it has moved or is rolled back.
  MoveStatus poll(const Move& move) override {
    const std::optional<Server> before = find_server(move.vm);
    if (!before) return failure("the server was deleted");
    if (before->migrating()) return follow(move);

    // In the order opposite to that in which Nova closes them, so that an end is seen in all three.
    const std::optional<Action> action = find_action(move);
    std::optional<MigrationRecord> record = read_newest_migration(*session_, move.vm);
    const std::optional<Server> server = find_server(move.vm);
    if (!server || server->migrating()) return {};
    if (record && record->created < (action ? action->started : nova_time(move.asked_at)) - kClockSlack)
      record.reset();

    const Millis long_ago = nova_time(wall_clock()) - kAbandonedAfter;
    if (record && !record->over() && record->updated > long_ago) return {.detail = record->status};
    const bool stayed = server->host == move.from;
    if (stayed && (!action || (move.handle.empty() && record && !is_record_of(move, *record))))
      return without_trace(move);
    if (server->state == "error") {
      return failure(fmt::format("Nova left it in the state ERROR on {}{}", in_quotes(server->host),
                                 action && !action->errors.empty() ? ": " + action->errors : ""));
    }
    if (server->host.empty()) return failure("the server was shelved");
    if (!stayed || !action) return {.stage = Stage::kArrived, .host = server->host};
    if (!action->scheduled && !action->turned_down && action->started > long_ago)
      return {.detail = "scheduling"};
    return why_it_stayed(*action, record);
  }

  bool abort(const Move& move) override {
    if (const auto record = read_running_migration(*session_, move.vm)) return cancel(move, *record);
    // Nova cannot abort a move that it is still scheduling, so `poll` does that later.
    const std::optional<Server> server = find_server(move.vm);
    if (!server || !server->migrating() || server->host != move.from) return false;
    to_abort_.insert(move.vm);
    return true;
  }

 private:
  Millis nova_time(Millis local) const { return local + session_->clock_lead().value_or(0); }

  std::optional<Server> find_server(const std::string& id) {
    std::optional<Server> server;
    const HttpReply reply = session_->send({.path = server_path(id), .may_be_missing = true});
    read_reply(reply.body, session_->endpoint("compute") + server_path(id), [&](const JsonValue& root) {
      // A proxy's 404 is no proof that the server is gone.
      const JsonValue entry = member(root, reply.ok() ? "server" : "itemNotFound");
      if (reply.ok()) server = read_server(entry);
    });
    return server;
  }

  // Nova takes no source with the request, and overlooks a lock.
  void check_still_movable(const Move& move) {
    const std::optional<Server> server = find_server(move.vm);
    std::string objection = "does not exist";
    if (server)
      objection = server->host == move.from ? server->obstacle() : "is not on " + in_quotes(move.from);
    if (!objection.empty()) throw RemoteError(RemoteError::Kind::kRefused, "server " + move.vm, objection);
  }

  std::optional<Action> find_action(const Move& move) {
    const std::string request_id =
        move.handle.empty() ? find_request(*session_, move.vm, nova_time(move.asked_at) - kClockSlack)
                            : move.handle;
    return request_id.empty() ? std::nullopt : read_action(*session_, move.vm, request_id);
  }

  MoveStatus follow(const Move& move) {
    const auto record = read_running_migration(*session_, move.vm);
    if (!record) return {.detail = "scheduling"};
    if (to_abort_.contains(move.vm)) {
      cancel(move, *record);
      to_abort_.erase(move.vm);
    }
    return {.progress = record->progress, .detail = record->status};
  }

  // A request whose answer was lost may still be waiting in one of Nova's queues.
  MoveStatus without_trace(const Move& move) const {
    if (wall_clock() < move.asked_at + 2 * session_->settings().http.timeout_ms)
      return {.detail = "waiting to see whether Nova got the request"};
    if (!move.handle.empty()) return failure("Nova has no record of the request " + move.handle);
    return {.stage = Stage::kNeverStarted};
  }

  // Once in post-copy, the hypervisor declines, and the move runs to its end.
  bool cancel(const Move& move, const MigrationRecord& record) {
    if (!is_record_of(move, record) || record.status == "post-migrating") return false;
    try {
      session_->send(
          {.method = "DELETE", .path = server_path(move.vm) + "/migrations/" + url_escaped(record.id)});
      return true;
    } catch (const RemoteError& error) {
      if (error.kind() != RemoteError::Kind::kRefused) throw;
      return false;  // It has just ended, or is too near its end.
    }
  }

  std::shared_ptr<Session> session_;
  std::set<std::string> to_abort_;
};

}  // namespace

std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Session> session) {
  return std::make_shared<LiveMigrations>(std::move(session));
}

}  // namespace berth::openstack
