#include "platforms/prometheus/subjects.h"

#include <algorithm>

#include "formats/text.h"

namespace berth {
namespace {

// "pve1" for "pve1.example.org". An address stays whole.
std::string without_domain(const std::string& name) {
  return name.empty() || is_digit(name.front()) ? name : name.substr(0, name.find('.'));
}

std::string without_port(const std::string& name) {
  return std::ranges::count(name, ':') == 1 ? name.substr(0, name.find(':')) : name;
}

}  // namespace

PromSubjects PromSubjects::vms(const Snapshot& snapshot, std::string label) {
  PromSubjects subjects;
  subjects.label_ = std::move(label);
  for (const SnapshotVm& vm : snapshot.vms) subjects.add(vm.spec.name, vm.spec.display_name);
  return subjects;
}

PromSubjects PromSubjects::hosts(const Snapshot& snapshot, std::string label) {
  PromSubjects subjects;
  subjects.label_ = std::move(label);
  subjects.are_hosts_ = true;
  for (const SnapshotHost& host : snapshot.hosts)
    subjects.add(host.spec.name, without_domain(host.spec.name));
  return subjects;
}

void PromSubjects::add(const std::string& id, const std::string& alias) {
  ids_.insert(id);
  const auto [entry, is_new] = aliases_.emplace(alias, id);
  if (!is_new) entry->second.reset();
}

std::optional<std::string> PromSubjects::id_of(const PromSeries& series) const {
  const auto label = series.labels.find(label_);
  if (label == series.labels.end() || label->second.empty()) return std::nullopt;
  if (has(label->second)) return label->second;
  std::string name = are_hosts_ ? without_port(label->second) : label->second;
  if (has(name)) return name;
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  if (are_hosts_ && has(without_domain(name))) return without_domain(name);
  return name;
}

std::map<std::string, std::vector<PromPoint>> PromSubjects::gather(PromResult result, double most) const {
  std::map<std::string, std::vector<PromPoint>> gathered;
  for (PromSeries& series : result.series) {
    std::erase_if(series.points,
                  [most](const PromPoint& point) { return point.value < 0 || point.value > most; });
    const std::optional<std::string> id = id_of(series);
    if (!id || series.points.empty()) continue;
    std::vector<PromPoint>& points = gathered[*id];
    const std::vector<PromPoint> taken = std::move(series.points);  // Frees them as it goes.
    points.insert(points.end(), taken.begin(), taken.end());
  }
  for (auto& [id, points] : gathered) {
    std::ranges::sort(points, [](const PromPoint& left, const PromPoint& right) {
      return left.time != right.time ? left.time < right.time : left.value > right.value;
    });
    points.erase(std::ranges::unique(points, {}, &PromPoint::time).begin(), points.end());
  }
  return gathered;
}

}  // namespace berth
