// The tasks by which a node migrates its guests, and their logs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

namespace berth::proxmox {

struct Task {
  std::string id;  // The UPID.
  std::string node;
  std::string type;
  std::string user;    // With the token's name, if a token began it.
  Millis started = 0;  // By its node's clock, in whole seconds.
  bool running = false;
  std::string outcome;

  bool succeeded() const { return outcome == "OK" || outcome.starts_with("WARNINGS"); }
  // It only files a request, and the HA manager makes the move in a later task.
  bool is_ha_request() const { return type == "hamigrate"; }
  std::string path() const;
};

Task read_task(Api& api, const std::string& node, const std::string& id);

// The guest's latest on that node, newest first.
std::vector<Task> read_migration_tasks(Api& api, const std::string& node, const std::string& guest);

// What a task's log has shown so far.
struct TaskLog {
  std::size_t lines = 0;
  std::optional<double> progress;
  bool guest_ran = false;  // The guest was running when the move began.
  bool copied = false;     // The guest is being handed over to the target.
  std::string first_error;
  bool lists_causes = false;  // That error ended in a colon, and the lines up to the task's own belong to it.

  // Reads only the lines that are new.
  void catch_up(Api& api, const Task& task);
};

}  // namespace berth::proxmox
