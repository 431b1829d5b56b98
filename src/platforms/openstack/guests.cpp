// A cold migration is a resize to the same flavor. Nova gives the server a task before it answers, and
// keeps the source's copy until the resize is confirmed, so the server's state tells each next step.
#include <fmt/core.h>

#include <map>

#include "formats/text.h"
#include "io/clock.h"
#include "platforms/openstack/move_records.h"
#include "platforms/openstack/parts.h"
#include "platforms/openstack/server.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

using Kind = RemoteError::Kind;
using Properties = std::map<std::string, std::string>;

// The last microversion at which Nova passes on what Glance says of an image.
constexpr int kImagesVersion = 35;
// Nova frees a server a moment before it records why.
constexpr Millis kLongestSilence = kMinute;

struct Guest : Server {
  std::string owner;
  std::string image;  // Empty if it boots from a volume.
  Properties specs;
};

Properties properties_of(const JsonValue& object) {
  Properties properties;
  for (const JsonValue& item : object.members()) {
    if (item.kind() == JsonKind::kText) properties.emplace(item.key(), lower_case(item.text()));
  }
  return properties;
}

[[noreturn]] void fail(Kind kind, const Server& server, const std::string& cause) {
  throw RemoteError(kind, "server " + server.id, cause);
}

// Nova lets an administrator overrule a lock, and takes no host with a request.
void check_in_hand(const Server& server, const std::string& host) {
  if (server.host != host) fail(Kind::kRefused, server, "is not on " + in_quotes(host));
  if (server.locked) fail(Kind::kRefused, server, "is locked");
}

void check_idle(const Server& server, const std::string& state) {
  if (!server.task.empty()) fail(Kind::kRefused, server, "is busy with the task " + server.task);
  if (server.state != state) fail(Kind::kRefused, server, fmt::format("is {}, not {}", server.state, state));
}

// Whether it is in that state, or on its way there.
bool is_bound_for(const Server& server, const std::string& state, const std::string& task) {
  return server.task.empty() ? server.state == state : server.task == task;
}

class NovaGuests final : public Guests {
 public:
  explicit NovaGuests(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  // Only a real request shows what the scheduler and the policy allow.
  void check(const std::string& vm, const std::string& from, const std::string& to) override {
    const Guest guest = read_guest(vm);
    check_may_stop(guest, from);
    if (!to.empty()) check_nothing_stays_behind(guest);
  }

  void stop(const std::string& vm, const std::string& host) override {
    const Guest guest = read_guest(vm);
    if (guest.host == host && is_bound_for(guest, "stopped", "powering-off")) return;
    check_may_stop(guest, host);
    act(vm, R"({"os-stop":null})");
  }

  void start(const std::string& vm, const std::string& host) override {
    const Guest guest = read_guest(vm);
    if (guest.host == host && is_bound_for(guest, "active", "powering-on")) return;
    check_in_hand(guest, host);
    check_idle(guest, "stopped");
    act(vm, R"({"os-start":null})");
  }

  bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) override {
    const Guest guest = read_guest(vm);
    if (guest.task.starts_with("resize_")) return false;
    const auto request = requests_.extract(vm);
    const bool asked = request && request.mapped().to == to;
    if (guest.state == "error") {
      const std::string errors =
          asked ? read_action(*session_, vm, request.mapped().id).value_or(Action()).errors : "";
      fail(Kind::kBroken, guest,
           fmt::format("is in the state ERROR on {}{}{}", in_quotes(guest.host), errors.empty() ? "" : ": ",
                       errors));
    }
    if (guest.host != from) return finish(guest, from, to);
    if (asked) {
      throw_if_given_up(guest, request.mapped());
      requests_[vm] = request.mapped();
      return false;
    }
    check_in_hand(guest, from);
    check_idle(guest, "stopped");
    check_nothing_stays_behind(guest);
    // A named host is only a request to the scheduler, which cannot be overruled here.
    requests_[vm] = {.id = act(vm, fmt::format(R"({{"migrate":{{"host":{}}}}})", json_quoted(to))),
                     .to = to,
                     .asked_at = wall_clock()};
    return false;
  }

 private:
  struct Request {
    std::string id;
    std::string to;
    Millis asked_at = 0;
  };

  Guest read_guest(const std::string& vm) {
    Guest guest;
    session_->read({.path = server_path(vm)}, [&](const JsonValue& root) {
      const JsonValue entry = member(root, "server");
      guest = {read_server(entry), member(entry, "user_id").name(), text_at(member(entry, "image"), "id"),
               properties_of(member(member(entry, "flavor"), "extra_specs"))};
    });
    return guest;
  }

  // Absent if it has none, or that was deleted.
  std::optional<Properties> read_image(const Guest& guest) {
    std::optional<Properties> properties;
    if (guest.image.empty()) return properties;
    session_->read(
        {.path = "/images/" + url_escaped(guest.image), .version = kImagesVersion, .may_be_missing = true},
        [&](const JsonValue& root) {
          properties = properties_of(member(member(root, "image"), "metadata"));
        });
    return properties;
  }

  // Returns the request's id.
  std::string act(const std::string& vm, const std::string& body) {
    return session_->send({.method = "POST", .path = server_path(vm) + "/action", .body = body})
        .headers["x-openstack-request-id"];
  }

  void check_may_stop(const Guest& guest, const std::string& host) {
    check_in_hand(guest, host);
    check_idle(guest, "active");
    if (guest.owner != session_->login().user_id &&
        (guest.specs.contains("hw:tpm_version") ||
         read_image(guest).value_or(Properties()).contains("hw_tpm_version")))
      fail(Kind::kRefused, guest, "has a virtual TPM, which only its owner could unlock to start it again");
  }

  // Nova copies local disks and a TPM's state.
  void check_nothing_stays_behind(const Guest& guest) {
    if (guest.specs.contains("hw:pmem"))
      fail(Kind::kRefused, guest, "has persistent memory, which a cold migration erases");
    std::optional<Properties> image = read_image(guest);
    if (!image) {
      fail(Kind::kRefused, guest,
           "has no image to tell whether it has UEFI variables, which a cold migration leaves behind");
    }
    if ((*image)["hw_firmware_type"] == "uefi")
      fail(Kind::kRefused, guest, "has UEFI variables, which a cold migration leaves behind");
  }

  // For a server that is still on its source, and no longer being resized.
  void throw_if_given_up(const Guest& guest, const Request& request) {
    const Action action = read_action(*session_, guest.id, request.id).value_or(Action());
    if (!action.failed && wall_clock() < request.asked_at + kLongestSilence) return;
    fail(Kind::kRefused, guest,
         fmt::format("cannot move to {}: {}", in_quotes(request.to),
                     action.errors.empty() ? "Nova gave the migration up" : action.errors));
  }

  // It has left its source, so nothing here is a refusal.
  bool finish(const Guest& guest, const std::string& from, const std::string& to) {
    if (guest.host != to)
      fail(Kind::kBroken, guest, fmt::format("is on {}, not {}", in_quotes(guest.host), in_quotes(to)));
    if (guest.state == "stopped") return guest.task.empty();
    if (guest.state != "resized") fail(Kind::kBroken, guest, fmt::format("is {}, not stopped", guest.state));
    try {
      confirm(guest, from);
    } catch (const RemoteError& error) {
      if (!error.did_nothing()) throw;
      fail(Kind::kBroken, guest, fmt::format("waits on {} to be confirmed: {}", in_quotes(to), error.what()));
    }
    return false;
  }

  // Confirming cannot be undone, so a resize that someone else began is left to them.
  void confirm(const Guest& guest, const std::string& from) {
    const auto record = read_newest_migration(*session_, guest.id, "migration");
    const bool is_this_move = record && record->source == from && record->target == guest.host;
    if (is_this_move && (record->status == "confirming" || record->status == "confirmed")) return;
    if (!is_this_move || record->status != "finished")
      fail(Kind::kBroken, guest, "has another resize that waits to be confirmed");
    act(guest.id, R"({"confirmResize":null})");
  }

  std::shared_ptr<Session> session_;
  // By server. A later process asks again, which is safe for an idle server, and gets its own answer.
  std::map<std::string, Request> requests_;
};

}  // namespace

std::shared_ptr<Guests> make_guests(std::shared_ptr<Session> session) {
  return std::make_shared<NovaGuests>(std::move(session));
}

}  // namespace berth::openstack
