#include "report/runs.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "formats/values.h"
#include "report/answers/wording.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/text.h"
#include "report/upgrade/visits.h"

namespace berth {
namespace {

std::string state_text(const ActionRecord& record) {
  constexpr std::array kWords{"waiting", "started", "outcome unknown", "done", "failed", "skipped"};
  std::string text = kWords.at(static_cast<std::size_t>(record.state));
  if (record.refused) text = "refused";
  if (record.state == ActionState::kSucceeded && record.asked)
    text += " in " + duration_text(std::max<Millis>((record.changed - *record.asked) / kSecond, 1) * kSecond);
  return record.detail.empty() ? text : fmt::format("{} ({})", text, record.detail);
}

Json action_json(const ActionRecord& record, std::size_t id) {
  const NamedAction& action = record.action;
  Json json{{"id", id}, {"type", action_name(action.type)}};
  if (action.type == ActionType::kMigrate) {
    json.update({{"vm", action.vm}, {"from", action.from}, {"to", action.host}});
  } else {
    json["host"] = action.host;
  }
  json.update({{"reason", action.reason},
               {"state", name_of(record.state)},
               {"detail", record.detail},
               {"refused", record.refused},
               {"attempts", record.attempts},
               {"started", record.asked ? Json(iso_time_text(*record.asked)) : Json()},
               {"ended", is_final(record.state) ? Json(iso_time_text(record.changed)) : Json()}});
  return json;
}

Json plans_json(std::span<const RunRecord> runs, const std::string& cluster) {
  const auto run_json = [](const RunRecord& run) {
    std::size_t id = 0;
    return Json{{"plan", run.number},
                {"applied", iso_time_text(run.applied)},
                {"applied_by", run.applied_by},
                {"summary", run.summary},
                {"actions", array_json(run.actions, [&id](const ActionRecord& record) {
                   return action_json(record, ++id);
                 })}};
  };
  return {{"version", 1}, {"cluster", cluster}, {"plans", array_json(runs, run_json)}};
}

std::string lone_action_text(const LoneAction& action) {
  const std::string deed = action.type == LoneAction::Type::kOpen
                               ? "Opened " + action.host
                               : fmt::format("Restarted {} on {}", action.vm, action.host);
  return paragraph(fmt::format("{}, {} UTC by {}.", deed, date_text(action.done), action.done_by)) +
         paragraph(action.reason, "     Why: ");
}

Json lone_action_json(const LoneAction& action) {
  Json json{{"type", action.type_name()}};
  if (action.type == LoneAction::Type::kRestart) {
    json.update({{"vm", action.vm}, {"from", action.from}, {"to", action.host}});
  } else {
    json["host"] = action.host;
  }
  json.update({{"reason", action.reason}, {"ended", iso_time_text(action.done)}, {"by", action.done_by}});
  return json;
}

}  // namespace

std::string run_text(const RunRecord& run) {
  const bool begun = run.number > 0;
  const std::string indent(std::to_string(run.actions.size()).size() + 4, ' ');
  std::string text = run.summary.empty() ? "" : paragraph(run.summary);
  for (std::size_t index = 0; index < run.actions.size(); ++index) {
    const ActionRecord& record = run.actions[index];
    std::string headline = record.action.deed();
    if (begun) headline += ": " + state_text(record);
    if (!begun && record.action.estimate_ms > 0)
      headline += " (" + estimate_text(record.action.estimate_ms) + ")";
    text += paragraph(headline, fmt::format("{:>{}}. ", index + 1, indent.size() - 2));
    text += paragraph(record.action.reason, indent + "Why: ");
  }
  return text;
}

std::string history_text(std::span<const RunRecord> runs, std::span<const LoneAction> others,
                         const std::string& cluster, std::span<const VisitRecord> visits) {
  std::multimap<Millis, std::string> entries;
  for (const VisitRecord& visit : visits) entries.emplace(visit.began, visit_text(visit));
  for (const RunRecord& run : runs) {
    entries.emplace(run.applied,
                    paragraph(fmt::format("Plan {}, applied {} UTC by {}: {}.", run.number,
                                          date_text(run.applied), run.applied_by, tally_text(run))) +
                        run_text(run));
  }
  for (const LoneAction& action : others) entries.emplace(action.done, lone_action_text(action));
  if (entries.empty()) return paragraph("Berth has no record of such actions on " + cluster + ".");
  std::string text;
  for (const auto& [time, entry] : entries) text += (text.empty() ? "" : "\n") + entry;
  return text;
}

std::string history_json(std::span<const RunRecord> runs, std::span<const LoneAction> others,
                         const std::string& cluster, std::span<const VisitRecord> visits) {
  Json json = plans_json(runs, cluster);
  json["other_actions"] = array_json(others, lone_action_json);
  json["visits"] = Json::parse(visits_json(visits));
  return dump(json, 2) + '\n';
}

std::string news_text(std::size_t action, const ActionRecord& record, std::optional<double> progress) {
  return printable(fmt::format("{}. {}: {}", action + 1, record.action.deed(),
                               progress ? percent_text(progress, 0) + " copied" : state_text(record)));
}

std::string tally_text(const RunRecord& run) {
  std::vector<std::string> parts{fmt::format("{} of {} done", run.count(ActionState::kSucceeded),
                                             count_text(run.actions.size(), "action"))};
  const auto add = [&parts](std::size_t count, const char* words) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words));
  };
  add(run.count(ActionState::kFailed), "failed");
  add(run.count(ActionState::kSkipped), "skipped");
  add(run.count(ActionState::kRunning) + run.count(ActionState::kUnknown), "unsettled");
  add(run.count(ActionState::kWaiting), "not begun");
  return list_text(parts);
}

std::string runs_json(std::span<const RunRecord> runs, const std::string& cluster,
                      const std::string& stopped) {
  Json json = plans_json(runs, cluster);
  if (!stopped.empty()) json["stopped"] = stopped;
  return dump(json, 2) + '\n';
}

}  // namespace berth
