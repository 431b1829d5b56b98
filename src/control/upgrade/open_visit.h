// The record of a visit that this process works on, and the turns that it can take. Each is journalled.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "control/upgrade/worksite.h"

namespace berth {

// The reason for a cancellation that says nothing against the host.
inline constexpr const char* kRunsBerth = "Berth itself runs on it";
// Of any one thing that a visit asks for.
inline constexpr int kMostTries = 3;

class OpenVisit : public VisitRecord {
 public:
  // The visit must be in the site's record.
  OpenVisit(Worksite& site, VisitRecord record);

  void enter(Stage next);
  // For a host that has had no command. It is put back.
  void cancel(const std::string& why);
  // Later upgrades may depend on earlier ones, so none is taken out of turn.
  void cancel_waiting(const std::string& why);
  // The host goes to repair, which may halt the campaign.
  void fail(const std::string& why);
  void halt(const std::string& why);
  void save();
  // Each text once.
  void tell(const std::string& text);
  // For what is not as it should be, but may be in a moment. Both throw a RemoteError.
  [[noreturn]] void doubt(const std::string& finding) const;
  void require_up() const;

  // How long this process has waited in the present stage, and how often it has tried that stage's action.
  Millis waited() const { return site_.now() - since_; }
  void wait_anew() { since_ = site_.now(); }
  int next_try() { return ++tries_; }
  // For how long, within this stage, nothing has given an answer. Zero at the first call.
  Millis note_silence();
  void end_silence() { silent_since_.reset(); }
  bool is_in_doubt() const { return silent_since_.has_value(); }

  // Why the next command may not begin.
  std::optional<std::string> held_back() const;
  bool has_begun() const;
  bool reboots() const;

 private:
  Worksite& site_;
  Millis since_;
  std::optional<Millis> silent_since_;
  int tries_ = 0;
  std::set<std::string> told_;
};

}  // namespace berth
