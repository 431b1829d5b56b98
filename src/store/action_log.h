// The plans that Berth has carried out on a cluster, and how each action ended.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "control/run_record.h"
#include "store/lease.h"

namespace berth {

struct HistoryQuery {
  Millis since = -kNever;
  std::string subject;  // Only what concerns this VM or host. Empty for all.
  std::int64_t most = 20;
};

// It has no actions if there is none of that number.
RunRecord read_run(Database& records, const std::string& cluster, std::int64_t number);

// The latest that match, oldest first.
std::vector<RunRecord> past_runs(Database& records, const std::string& cluster, const HistoryQuery& query);
std::vector<LoneAction> past_lone_actions(Database& records, const std::string& cluster,
                                          const HistoryQuery& query);

// Where the latest migration of the VM took it, if one has ended well since then.
std::optional<std::string> moved_to(Database& records, const std::string& cluster, const std::string& vm,
                                    Millis since);

// Every write checks the lease in its own transaction.
class ActionLog : public RunJournal {
 public:
  explicit ActionLog(Lease& lease) : lease_(lease) {}

  // The plan that has actions waiting or under way. There is never more than one.
  std::optional<RunRecord> unfinished() const;
  RunRecord run(std::int64_t number) const;
  // Gives it its number.
  void add(RunRecord& run);
  void add(const LoneAction& action);

  void save(const RunRecord& run, std::size_t action) override;
  void mark_closed(const std::string& host) override;
  void mark_switched_off(const std::string& host, bool off) override;

 private:
  void write(const std::function<void(Database&)>& change);

  Lease& lease_;
};

}  // namespace berth
