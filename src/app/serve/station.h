// What a cluster's loop and the services' loop share: ownership, the pause, alerts, pruning, and keeping one
// failure from stopping the rest.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "app/serve/alert_book.h"
#include "app/serve/duty.h"
#include "app/serve/loop_context.h"
#include "app/serve/ownership.h"

namespace berth::serve {

class Station {
 public:
  Station(std::string scope, LoopSettings settings, LoopContext context);

  // Until then it can only raise alerts. The records must outlive it.
  void connect(Database& records);

  // Takes, keeps or gives up ownership. `on_change` hears of a loss while the lock is still held, if it is.
  void tend_ownership(const std::function<void(bool owned)>& on_change);
  bool is_owner() const { return ownership_ && ownership_->was_taken(); }
  bool holds_lock() const;

  // Calls `work` unless it failed a moment ago. A failure is an alert until it next succeeds.
  bool attempt(const std::string& task, const std::function<void()>& work);
  Shift shift(const std::string& task, std::function<void(Millis)> wait);

  void raise(const std::string& source, std::vector<Alert> alerts) {
    alerts_.raise(source, std::move(alerts), context_.clock.now());
  }
  // Every duty has now had its say, so an earlier owner's alerts need stand no longer.
  void drop_inherited_alerts();
  void publish_alerts();
  void prune_when_due();

  void log(const std::string& text) const;
  const LoopContext& context() const { return context_; }

 private:
  std::string reason_to_stop() const;

  std::string scope_;
  LoopSettings settings_;
  LoopContext context_;
  AlertBook alerts_;
  Database* records_ = nullptr;
  std::optional<Ownership> ownership_;
  std::map<std::string, Millis> retry_at_;  // By task.
  bool alerts_unstored_ = false;
  Millis prune_at_ = -kNever;
};

}  // namespace berth::serve
