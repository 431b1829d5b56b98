// Gathers one scope's alerts from their sources, and tells when each begins and ends.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "store/alerts.h"

namespace berth::serve {

// The kinds that are treated apart.
inline constexpr const char* kRecordsFailed = "records_failed";
inline constexpr const char* kHostHot = "host_hot";
inline constexpr const char* kBlocked = "blocked";

class AlertBook {
 public:
  using Listener = std::function<void(const Alert&, bool began)>;

  AlertBook(std::string scope, Listener listener)
      : scope_(std::move(scope)), listener_(std::move(listener)) {}

  // Replaces what that source raised before. Packed hosts often run hot until the next move, so a hot host,
  // and whatever blocks its relief, is told of only once it has been raised as hot for some time.
  void raise(const std::string& source, std::vector<Alert> alerts, Millis now);
  // An earlier owner's alerts stand, as a source of that name, and are not announced again.
  void inherit(const std::string& source, std::vector<Alert> alerts);
  // Forgets them unannounced, since they are now another replica's business.
  void hand_over();

  // Announces the changes since the last call, and returns whether there were any.
  bool settle(Millis now);
  std::vector<Alert> current() const;

 private:
  using Key = std::pair<std::string, std::string>;  // Kind and subject.

  struct Heat {
    Millis since = 0;
    bool has_lasted = false;
  };

  void follow_heat(const std::string& source, const std::vector<Alert>& alerts, Millis now);
  bool is_withheld(const Alert& alert) const;

  std::string scope_;
  Listener listener_;
  std::map<std::string, std::vector<Alert>> by_source_;
  std::map<Key, Alert> current_;
  std::string heat_source_;
  std::map<std::string, Heat> heat_;  // By host.
};

}  // namespace berth::serve
