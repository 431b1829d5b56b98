#include "app/serve/alert_book.h"

#include <fmt/core.h>

#include <ranges>

namespace berth::serve {
namespace {

// A dead rack must not bury every other alert, or flood a pager.
constexpr std::size_t kMostOfAKind = 100;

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

void AlertBook::raise(const std::string& source, std::vector<Alert> alerts) {
  by_source_[source] = abridged(std::move(alerts));
}

void AlertBook::inherit(const std::string& source, std::vector<Alert> alerts) {
  std::erase_if(alerts, [this](const Alert& alert) { return alert.cluster != scope_; });
  for (const Alert& alert : alerts) current_.try_emplace({alert.kind, alert.subject}, alert);
  by_source_[source] = std::move(alerts);
}

void AlertBook::hand_over() {
  by_source_.clear();
  // That one is about this replica, so no successor takes it on.
  std::erase_if(current_, [](const auto& entry) { return entry.second.kind != "records_failed"; });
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
