#include "platforms/proxmox/tasks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/numbers.h"
#include "formats/text.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

Task read_common(const JsonValue& entry) {
  const std::string token = text_at(entry, "tokenid");
  return {.id = member(entry, "upid").name(),
          .node = member(entry, "node").name(),
          .type = member(entry, "type").name(),
          .user = member(entry, "user").name() + (token.empty() ? "" : "!" + token),
          .started = member(entry, "starttime").time()};
}

std::optional<double> byte_count(const std::string& amount, std::string_view unit) {
  constexpr auto kUnits = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB"});
  constexpr double kStep = 1024;
  const auto* found = std::ranges::find(kUnits, unit);
  const std::optional<double> number = plain_number(amount);
  if (!number || found == kUnits.end()) return std::nullopt;
  return *number * std::pow(kStep, found - kUnits.begin());
}

// From "migration active, transferred 1.2 GiB of 4.0 GiB VM-state, 110 MiB/s".
std::optional<double> progress_in(std::string_view line) {
  constexpr double kNearlyDone = 0.99;  // Pages that are sent again take it past the total.
  const std::size_t start = line.find("transferred ");
  if (start == std::string_view::npos) return std::nullopt;
  const std::vector<std::string> words = split(line.substr(start), " ,");
  if (words.size() < 7 || words[3] != "of" || words[6] != "VM-state") return std::nullopt;
  const auto sent = byte_count(words[1], words[2]);
  const auto total = byte_count(words[4], words[5]);
  if (!sent || !total || *total <= 0) return std::nullopt;
  return std::clamp(*sent / *total, 0.0, kNearlyDone);
}

void take_in_error(std::string_view line, TaskLog& log) {
  constexpr std::size_t kLongestError = 600;
  if (line.starts_with("TASK ") || log.first_error.size() > kLongestError) log.lists_causes = false;
  if (log.lists_causes && !line.empty()) {
    log.first_error += log.first_error.ends_with(':') ? " " : "; ";
    log.first_error += line.substr(line.starts_with("- ") ? 2 : 0);
  }
  for (const std::string_view mark : {"ERROR: ", "cannot migrate"}) {
    const std::size_t at = line.find(mark);
    if (at == std::string_view::npos || !log.first_error.empty()) continue;
    log.first_error = line.substr(mark.ends_with(' ') ? at + mark.size() : at);
    log.lists_causes = line.ends_with(':');
  }
}

void take_in(std::string_view line, TaskLog& log) {
  if (const auto progress = progress_in(line)) log.progress = progress;
  if (mentions(line, "on remote node") || mentions(line, "shutdown CT")) log.guest_ran = true;
  if (mentions(line, "average migration speed") || mentions(line, "migration status: completed"))
    log.copied = true;
  take_in_error(trimmed(line), log);
}

}  // namespace

std::string Task::path() const { return node_path(node) + "/tasks/" + url_escaped(id); }

Task read_task(Api& api, const std::string& node, const std::string& id) {
  return api.get(Task{.id = id, .node = node}.path() + "/status", {}, [](const JsonValue& entry) {
    Task task = read_common(entry);
    task.running = member(entry, "status").text() != "stopped";
    if (!task.running) task.outcome = member(entry, "exitstatus").name();
    return task;
  });
}

std::vector<Task> read_migration_tasks(Api& api, const std::string& node, const std::string& guest) {
  return api.get(node_path(node) + "/tasks", {{"source", "all"}, {"vmid", guest}},
                 [](const JsonValue& entries) {
                   std::vector<Task> tasks;
                   for (const JsonValue& entry : entries.items()) {
                     Task task = read_common(entry);
                     task.running = !entry.find("endtime");
                     if (!task.running) task.outcome = text_at(entry, "status");
                     if (task.is_ha_request() || task.type == "qmigrate" || task.type == "vzmigrate")
                       tasks.push_back(task);
                   }
                   std::ranges::stable_sort(tasks, std::ranges::greater(), &Task::started);
                   return tasks;
                 });
}

void TaskLog::catch_up(Api& api, const Task& task) {
  constexpr std::size_t kPage = 5000;
  constexpr std::size_t kMostLines = 1'000'000;
  for (bool more = true; more && lines < kMostLines;) {
    more = api.get(task.path() + "/log", {{"start", std::to_string(lines)}, {"limit", std::to_string(kPage)}},
                   [&](const JsonValue& page) {
                     const std::vector<JsonValue> entries = page.items();
                     for (const JsonValue& entry : entries) {
                       const std::string line = text_at(entry, "t");
                       if (lines == 0 && line == "no content") continue;  // It stands for an empty log.
                       take_in(line, *this);
                       ++lines;
                     }
                     return entries.size() == kPage;
                   });
  }
}

}  // namespace berth::proxmox
