// Which VM or host a series is about, by the value of one label.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "platforms/prometheus/client.h"

namespace berth {

class PromSubjects {
 public:
  // By id, or else by a name that only one VM has.
  static PromSubjects vms(const Snapshot& snapshot, std::string label);
  // By id, also with a port after it, or with a domain on only one of the two.
  static PromSubjects hosts(const Snapshot& snapshot, std::string label);

  std::size_t count() const { return ids_.size(); }
  bool has(const std::string& id) const { return ids_.contains(id); }

  // The label's own value for one that the snapshot lacks. Absent without the label, or for a shared name.
  std::optional<std::string> id_of(const PromSeries& series) const;

  // Each one's values from zero to `most`. Where several series cover one moment, as around a
  // migration or behind replicated scrapers, they measure the same thing, and the highest counts.
  std::map<std::string, std::vector<PromPoint>> gather(PromResult result, double most) const;

 private:
  void add(const std::string& id, const std::string& alias);

  std::string label_;
  bool are_hosts_ = false;
  std::set<std::string> ids_;
  std::map<std::string, std::optional<std::string>> aliases_;
};

}  // namespace berth
