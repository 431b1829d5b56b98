#include "formats/plan_reader.h"

#include <array>
#include <limits>
#include <map>

#include "formats/json/object.h"

namespace berth {
namespace {

constexpr std::int64_t kNewestVersion = 1;
constexpr std::size_t kMaxActions = 1'000'000;

// A misspelt key in an edited plan must not pass for an absent one.
constexpr std::array<std::string_view, 13> kActionKeys{"id",
                                                       "type",
                                                       "vm",
                                                       "vm_name",
                                                       "from",
                                                       "to",
                                                       "host",
                                                       "reason",
                                                       "after",
                                                       "estimate_s",
                                                       "downtime_s",
                                                       "needs_approval",
                                                       "platform_chooses"};

JsonValue required(const JsonValue& object, std::string_view key) {
  if (const auto value = object.find(key)) return *value;
  object.fail("has no " + std::string(key) + "; make a plan with berth plan --json");
}

// Ids stay with their actions when a person deletes some.
class ActionReader {
 public:
  NamedAction read(const JsonValue& value) {
    const JsonObject object(value, kActionKeys);
    NamedAction action{.type = static_cast<ActionType>(object.at("type").word(kActionNames)),
                       .reason = object.at("reason").name()};
    if (action.type == ActionType::kMigrate) {
      action.vm = object.at("vm").name();
      action.from = object.at("from").name();
    }
    action.host = object.at(action.type == ActionType::kMigrate ? "to" : "host").name();
    if (const auto estimate = object.find("estimate_s")) action.estimate_ms = estimate->duration();
    if (const auto chooses = object.find("platform_chooses")) action.platform_chooses = chooses->boolean();
    if (const auto after = object.find("after")) {
      for (const JsonValue& id : after->items()) action.after.push_back(earlier(id));
    } else if (!positions_.empty()) {
      action.after = {positions_.size() - 1};
    }
    const auto id = object.find("id");
    if (!positions_.emplace(id ? id->label() : std::to_string(positions_.size() + 1), positions_.size())
             .second)
      object.fail("has the id of an earlier action");
    return action;
  }

 private:
  std::size_t earlier(const JsonValue& id) const {
    const auto found = positions_.find(id.label());
    if (found == positions_.end()) id.fail("names no earlier action");
    return found->second;
  }

  std::map<std::string, std::size_t> positions_;
};

std::string blocker_text(const JsonValue& blocker) {
  const std::string subject = required(blocker, "subject").label();
  std::string reason = required(blocker, "reason").label();
  return reason.starts_with(subject) ? reason : subject + ": " + reason;
}

void read_settings(const JsonValue& settings, NamedPlan& plan) {
  if (const auto mode = settings.find("copy_mode"))
    plan.copying.mode = static_cast<CopyMode>(mode->word(kCopyModeNames));
  if (const auto drain = settings.find("drain")) {
    for (const JsonValue& host : drain->items()) plan.drained.push_back(host.name());
  }
  if (const auto limit = settings.find("downtime_limit_s"))
    plan.copying.downtime_limit_ms = limit->duration();
  if (const auto spares = settings.find("spare_hosts"))
    plan.spare_hosts = spares->whole_number(0, std::numeric_limits<std::int64_t>::max());
}

std::set<std::string> read_measured_hosts(const JsonValue& hosts) {
  std::set<std::string> measured;
  for (const JsonValue& host : hosts.items()) {
    const auto before = host.find("before");
    if (before && before->find("cpu_used_share")) measured.insert(required(host, "id").name());
  }
  return measured;
}

}  // namespace

NamedPlan read_plan(const JsonDocument& document) {
  const JsonValue root(document);
  refuse_newer_version(root, kNewestVersion);
  const std::vector<JsonValue> actions = required(root, "actions").items(kMaxActions);
  NamedPlan plan{.cluster = required(root, "cluster").label(), .created = required(root, "created").time()};
  if (const auto summary = root.find("summary")) plan.summary = summary->text();
  if (const auto settings = root.find("settings")) read_settings(*settings, plan);
  if (const auto hosts = root.find("hosts")) plan.measured_hosts = read_measured_hosts(*hosts);
  ActionReader reader;
  for (const JsonValue& action : actions) plan.actions.push_back(reader.read(action));
  if (const auto blockers = root.find("blockers")) {
    for (const JsonValue& blocker : blockers->items()) plan.blockers.push_back(blocker_text(blocker));
  }
  return plan;
}

}  // namespace berth
