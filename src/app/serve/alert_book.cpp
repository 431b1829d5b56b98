#include "app/serve/alert_book.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace berth::serve {
namespace {

// A dead rack must not bury every other alert, or flood a pager.
constexpr std::size_t kMostOfAKind = 100;
constexpr Millis kLeastHeat = 10 * kMinute;

std::vector<Alert> abridged(std::vector<Alert> alerts) {
  std::map<std::string, std::size_t> counts;
  std::vector<Alert> kept;
  for (Alert& alert : alerts) {
    const std::size_t count = ++counts[alert.kind];
    if (count == kMostOfAKind + 1) {
      alert.subject.clear();
      alert.text = fmt::format("more than {} alerts are of the kind {}", kMostOfAKind, alert.kind);
    }
    if (count <= kMostOfAKind + 1) kept.push_back(std::move(alert));
  }
  return kept;
}

}  // namespace

void AlertBook::raise(const std::string& source, std::vector<Alert> alerts, Millis now) {
  follow_heat(source, alerts, now);
  std::erase_if(alerts, [this](const Alert& alert) { return is_withheld(alert); });
  by_source_[source] = abridged(std::move(alerts));
}

void AlertBook::follow_heat(const std::string& source, const std::vector<Alert>& alerts, Millis now) {
  std::map<std::string, Heat> heat;
  for (const Alert& alert : alerts) {
    if (alert.kind != kHostHot) continue;
    const auto known = heat_.find(alert.subject);
    const Millis since = known == heat_.end() ? now : std::min(known->second.since, now);
    // One that an earlier owner announced has lasted already.
    heat[alert.subject] = {since, now - since >= kLeastHeat || current_.contains({kHostHot, alert.subject})};
  }
  if (!heat.empty()) heat_source_ = source;
  if (source == heat_source_) heat_ = std::move(heat);
}

bool AlertBook::is_withheld(const Alert& alert) const {
  if (alert.kind != kHostHot && alert.kind != kBlocked) return false;
  const auto heat = heat_.find(alert.subject);
  return heat != heat_.end() && !heat->second.has_lasted && !current_.contains({alert.kind, alert.subject});
}

void AlertBook::inherit(const std::string& source, std::vector<Alert> alerts) {
  std::erase_if(alerts, [this](const Alert& alert) { return alert.cluster != scope_; });
  for (const Alert& alert : alerts) current_.try_emplace({alert.kind, alert.subject}, alert);
  by_source_[source] = std::move(alerts);
}

void AlertBook::hand_over() {
  by_source_.clear();
  heat_.clear();
  // That one is about this replica, so no successor takes it on.
  std::erase_if(current_, [](const auto& entry) { return entry.second.kind != kRecordsFailed; });
}

bool AlertBook::settle(Millis now) {
  std::map<Key, Alert> next;
  for (const std::vector<Alert>& alerts : std::views::values(by_source_)) {
    for (const Alert& alert : alerts) next.try_emplace({alert.kind, alert.subject}, alert);
  }
  for (auto& [key, alert] : next) {
    const auto known = current_.find(key);
    alert.cluster = scope_;
    alert.since = known == current_.end() ? now : known->second.since;
    if (known == current_.end() || known->second.severity < alert.severity) listener_(alert, true);
  }
  for (const auto& [key, alert] : current_) {
    if (!next.contains(key)) listener_(alert, false);
  }
  current_.swap(next);
  return current_ != next;
}

std::vector<Alert> AlertBook::current() const {
  const auto alerts = std::views::values(current_);
  return {alerts.begin(), alerts.end()};
}

}  // namespace berth::serve
