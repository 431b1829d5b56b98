#include "report/runs.h"

#include <fmt/core.h>

#include <array>

#include "formats/values.h"
#include "report/answers/wording.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/text.h"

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

std::string history_text(std::span<const RunRecord> runs, const std::string& cluster) {
  if (runs.empty()) return paragraph("Berth has no record of such actions on " + cluster + ".");
  std::string text;
  for (const RunRecord& run : runs) {
    if (!text.empty()) text += '\n';
    text += paragraph(fmt::format("Plan {}, applied {} UTC by {}: {}.", run.number, date_text(run.applied),
                                  run.applied_by, tally_text(run)));
    text += run_text(run);
  }
  return text;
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
  Json json{{"version", 1}, {"cluster", cluster}, {"plans", array_json(runs, run_json)}};
  if (!stopped.empty()) json["stopped"] = stopped;
  return dump(json, 2) + '\n';
}

}  // namespace berth
