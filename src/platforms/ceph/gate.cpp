#include "platforms/ceph/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/few_of.h"
#include "base/phrases.h"
#include "formats/text.h"
#include "platforms/connection.h"
#include "platforms/shell/host_shell.h"
#include "platforms/words.h"

namespace berth {
namespace {

using Objection = std::optional<std::string>;
using Words = std::vector<std::string>;
// Names by kind: "osd" has "0" and "1".
using Daemons = std::map<std::string, Words>;

// Those that have an ok-to-stop command.
constexpr std::array kKinds{"osd", "mon", "mds"};
constexpr std::int64_t kMostCount = 1'000'000'000;

std::int64_t count_in(const JsonValue& object, std::string_view key) {
  return member(object, key).whole_number(0, kMostCount);
}

// As in "active+clean+scrubbing+deep". A stale one is only as it was last reported.
bool is_clean(std::string_view state) {
  const Words parts = split(state, "+");
  const auto has = [&parts](const char* part) { return std::ranges::count(parts, part) > 0; };
  return has("active") && has("clean") && !has("stale") && !has("inconsistent") && !has("laggy");
}

Objection unclean_groups(const JsonValue& status) {
  if (!member(member(status, "mgrmap"), "available").boolean())
    return "no manager is active, so the placement groups' states are out of date";
  const JsonValue groups = member(status, "pgmap");
  const std::int64_t total = count_in(groups, "num_pgs");
  std::int64_t clean = 0;
  for (const JsonValue& entry : total > 0 ? member(groups, "pgs_by_state").items() : std::vector<JsonValue>())
    clean += is_clean(member(entry, "state_name").text()) ? count_in(entry, "count") : 0;
  if (clean == total) return std::nullopt;
  return "not all placement groups are active and clean";
}

class CephGate : public Gate {
 public:
  explicit CephGate(CephGateSettings settings)
      : Gate(settings.name, settings.timeout_ms), settings_(std::move(settings)) {}

  Objection objection(const std::string& host, Moment moment) override {
    Objection found = read({"status"}, [this](const JsonValue& status) {
      const Objection unhealthy = failed_checks(member(status, "health"));
      return unhealthy ? unhealthy : unclean_groups(status);
    });
    if (found) return found;
    Daemons daemons = daemons_of(host, nodes());
    return moment == Moment::kBefore ? unsafe_to_stop(daemons) : absent_osds(daemons["osd"]);
  }

  std::set<std::string> storage_hosts(const Snapshot& snapshot, Words& warnings) override {
    const std::map<std::string, Daemons> known = nodes();
    std::map<std::string, Daemons> unmatched = known;
    std::set<std::string> hosts;
    for (const SnapshotHost& host : snapshot.hosts) {
      const Daemons daemons = daemons_of(host.spec.name, known);
      if (!daemons.empty()) hosts.insert(host.spec.name);
      std::erase_if(unmatched, [&daemons](const auto& node) { return node.second == daemons; });
    }
    Words strangers;
    for (const auto& [node, daemons] : unmatched) strangers.push_back(node);
    if (!strangers.empty()) {
      warnings.push_back(
          fmt::format("no host of the cluster is known to be Ceph's {}; if one is, say so in the gate's "
                      "`names`, or it goes down without noout and ok-to-stop",
                      few_of(strangers)));
    }
    return hosts;
  }

  // A flag that someone else has set is theirs to unset.
  bool needs_hold(const std::string& host) override {
    return daemons_of(host, nodes()).contains("osd") && read({"osd", "dump"}, [](const JsonValue& map) {
             return std::ranges::count(member(map, "flags_set").items(), "noout", &JsonValue::text) == 0;
           });
  }
  void hold() override { succeed({"osd", "set", "noout"}); }
  void release() override { succeed({"osd", "unset", "noout"}); }

 private:
  ProgramResult run(const Words& arguments) const {
    Words words = settings_.command;
    words.insert(words.end(), arguments.begin(), arguments.end());
    return run_process(words, {}, settings_.call_timeout_ms);
  }

  static std::string title(const Words& arguments) {
    return fmt::format("ceph {}", fmt::join(arguments, " "));
  }

  [[noreturn]] static void fail(const Words& arguments, const ProgramResult& result) {
    throw RemoteError(RemoteError::Kind::kBroken, title(arguments),
                      fmt::format("ended with status {}: {}", result.status, last_words(result.err)));
  }

  std::string succeed(const Words& arguments) const {
    ProgramResult result = run(arguments);
    if (result.status != 0) fail(arguments, result);
    return std::move(result.out);
  }

  template <typename Read>
  std::invoke_result_t<Read, JsonValue> read(Words arguments, const Read& take) const {
    arguments.emplace_back("--format=json");
    return read_reply(succeed(arguments), title(arguments), take);
  }

  std::map<std::string, Daemons> nodes() const {
    return read({"node", "ls"}, [](const JsonValue& root) {
      member(root, "mon");
      std::map<std::string, Daemons> found;
      for (const char* kind : kKinds) {
        const std::optional<JsonValue> hosts = root.find(kind);
        for (const JsonValue& host : hosts ? hosts->members() : std::vector<JsonValue>()) {
          for (const JsonValue& daemon : host.items())
            found[lower_case(host.key())][kind].push_back(plain_name(daemon));
        }
      }
      return found;
    });
  }

  // The command may be one that goes through ssh, whose far end would take these words for shell text.
  static std::string plain_name(const JsonValue& daemon) {
    std::string name = daemon.name();
    if (!is_plain_word(name, ".-_")) daemon.fail("is no daemon's name");
    return name;
  }

  Daemons daemons_of(const std::string& host, const std::map<std::string, Daemons>& known) const {
    if (const auto given = settings_.names.find(host); given != settings_.names.end()) {
      const auto found = known.find(lower_case(given->second));
      if (found == known.end())
        throw RemoteError(RemoteError::Kind::kBroken, "Ceph", "has no host " + given->second);
      return found->second;
    }
    const std::string name = lower_case(host);
    if (known.contains(name)) return known.at(name);
    const auto first_part = [](const std::string& text) { return text.substr(0, text.find('.')); };
    for (const auto& [node, daemons] : known) {
      if (node == first_part(name) || first_part(node) == name) return daemons;
    }
    return {};
  }

  Objection failed_checks(const JsonValue& health) const {
    Words found;
    for (const JsonValue& check : member(health, "checks").members()) {
      const std::string name(check.key());
      const std::string message(member(member(check, "summary"), "message").text());
      const std::optional<JsonValue> muted = check.find("muted");
      const bool excused = settings_.tolerated.contains(name) || (muted && muted->boolean()) ||
                           (name == "OSDMAP_FLAGS" && message == "noout flag(s) set");
      if (!excused || member(check, "severity").text() != "HEALTH_WARN")
        found.push_back(fmt::format("{} ({})", name, message));
    }
    return found.empty() ? Objection() : "Ceph reports " + list_text(found);
  }

  // EAGAIN is its answer while some placement groups' states are unknown.
  Objection unsafe_to_stop(const Daemons& daemons) const {
    for (const auto& [kind, names] : daemons) {
      Words arguments{kind, "ok-to-stop"};
      arguments.insert(arguments.end(), names.begin(), names.end());
      const ProgramResult result = run(arguments);
      if (result.status == EBUSY || result.status == EAGAIN)
        return fmt::format("{} says: {}", title(arguments), last_words(result.err));
      if (result.status != 0) fail(arguments, result);
    }
    return std::nullopt;
  }

  // Whatever warnings are tolerated, the host is not back until these are.
  Objection absent_osds(const Words& ids) const {
    if (ids.empty()) return std::nullopt;
    return read({"osd", "dump"}, [&ids](const JsonValue& map) -> Objection {
      for (const JsonValue& osd : member(map, "osds").items()) {
        const std::string id = member(osd, "osd").label();
        if (std::ranges::count(ids, id) > 0 && count_in(osd, "in") != 0 && count_in(osd, "up") == 0)
          return fmt::format("osd.{} is down", id);
      }
      return std::nullopt;
    });
  }

  CephGateSettings settings_;
};

}  // namespace

std::shared_ptr<Gate> ceph_gate(CephGateSettings settings) {
  return std::make_shared<CephGate>(std::move(settings));
}

}  // namespace berth
