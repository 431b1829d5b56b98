// Huawei-East-1.csv, which has one row for each creation and each deletion.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "formats/import/imported_trace.h"
#include "formats/import/importers.h"
#include "formats/table/table_reader.h"
#include "formats/text.h"

namespace berth {
namespace {

struct Request {
  Millis time;
  Resources size;
  std::size_t line;
  std::uint32_t id;
  bool is_deletion;
};

std::vector<Request> read_requests(const std::filesystem::path& path, NameIndex& ids) {
  TableReader table(path, {.columns = {"vmid", "cpu", "memory", "time", "type"}});
  const std::size_t id = table.column("vmid");
  const std::size_t cpus = table.column("cpu");
  const std::size_t memory = table.column("memory");
  const std::size_t time = table.column("time");
  const std::size_t type = table.column("type");
  std::vector<Request> requests;
  while (table.next()) {
    const double code = table.number(type);
    if (code != 0 && code != 1)
      table.fail(type, in_quotes(table.text(type)) + " is neither 0, a creation, nor 1, a deletion");
    requests.push_back({.time = table.time(time),
                        .size = {.cpus = table.cpus(cpus), .memory = table.memory(memory)},
                        .line = table.line(),
                        .id = ids.add(table.name(id)).number,
                        .is_deletion = code == 1});
  }
  std::ranges::stable_sort(requests, {}, &Request::time);
  return requests;
}

// The rows that began and ended one VM. Either may be missing.
struct Life {
  const Request* creation = nullptr;
  const Request* deletion = nullptr;
  std::size_t use_of_id = 1;
};

// Pairs creations with deletions.
class Lives {
 public:
  Lives(std::size_t id_count, ImportedTrace& trace) : latest_(id_count), trace_(trace) {}

  void add_instant(std::span<const Request> requests) {
    // The deletion of a zero-length VM may be listed before its creation.
    std::vector<const Request*> early_deletions;
    for (const Request& request : requests) {
      if (!request.is_deletion) {
        create(request);
      } else if (is_running(request.id)) {
        remove(request);
      } else {
        early_deletions.push_back(&request);
      }
    }
    for (const Request* request : early_deletions) remove(*request);
  }

  const std::deque<Life>& all() const { return lives_; }

 private:
  bool is_running(std::uint32_t id) const {
    return latest_[id] != nullptr && latest_[id]->deletion == nullptr;
  }

  void create(const Request& request) {
    Life*& latest = latest_[request.id];
    if (is_running(request.id)) {
      trace_.skip("Creations of a VM that is already running");
    } else {
      latest = &lives_.emplace_back(
          Life{.creation = &request, .use_of_id = latest == nullptr ? 1 : latest->use_of_id + 1});
    }
  }

  void remove(const Request& request) {
    Life*& latest = latest_[request.id];
    if (latest == nullptr) latest = &lives_.emplace_back();
    if (latest->deletion == nullptr) {
      latest->deletion = &request;
    } else {
      trace_.skip("Deletions of a VM that is already deleted");
    }
  }

  std::deque<Life> lives_;
  std::vector<Life*> latest_;  // By id.
  ImportedTrace& trace_;
};

}  // namespace

ImportSummary import_huawei(const ImportRequest& request) {
  NameIndex ids;
  const std::vector<Request> requests = read_requests(request.source, ids);
  ImportedTrace trace(request, {});
  Lives lives(ids.size(), trace);
  for (auto begin = requests.begin(); begin != requests.end();) {
    const auto end = std::ranges::upper_bound(requests, begin->time, {}, &Request::time);
    lives.add_instant({begin, end});
    begin = end;
  }

  for (const Life& life : lives.all()) {
    const Request& first = life.creation != nullptr ? *life.creation : *life.deletion;
    TraceVm vm{.spec = {.name = std::string(ids.name(first.id)), .size = first.size}};
    if (life.use_of_id > 1) vm.spec.name += fmt::format("#{}", life.use_of_id);
    if (life.creation != nullptr) vm.start = life.creation->time;
    if (life.deletion != nullptr) vm.end = life.deletion->time;
    trace.add(vm, {}, [&] { return fmt::format("{}:{}", request.source.string(), first.line); });
  }
  trace.assume(
      "A VM that is deleted but never created was already running. Every cpu is a whole one, unshared.");
  // The servers in the publishers' own experiments.
  return trace.commit(plain_hosts({.cpus = 40 * kCpu, .memory = 90 * kGib}));
}

}  // namespace berth
