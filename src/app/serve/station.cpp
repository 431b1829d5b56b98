#include "app/serve/station.h"

#include <fmt/core.h>

#include <utility>

#include "store/audit_trail.h"
#include "store/pause.h"
#include "store/proposals.h"
#include "store/replicas.h"
#include "store/retention.h"
#include "store/storage_error.h"

namespace berth::serve {
namespace {

constexpr Millis kRetryAfter = 10 * kSecond;
constexpr Millis kRecordsRetryAfter = 2 * kSecond;
constexpr Millis kPruneEvery = 6 * kHour;
// It sorts last, so that a duty's own word replaces it.
constexpr const char* kInherited = "~inherited";

Alert records_alert(const StorageError& error) {
  return {.kind = kRecordsFailed,
          .severity = Alert::Severity::kCritical,
          .text = fmt::format("nothing is started while the records fail: {}", error.what())};
}

}  // namespace

Station::Station(std::string scope, LoopSettings settings, LoopContext context)
    : scope_(std::move(scope)),
      settings_(std::move(settings)),
      context_(std::move(context)),
      alerts_(scope_, [this](const Alert& alert, bool began) {
        log(fmt::format("{}: {}", began ? alert.severity_name() : "resolved", alert.text));
        context_.on_alert(alert, began);
      }) {}

void Station::connect(Database& records) {
  records_ = &records;
  ownership_.emplace(records, scope_, *context_.roster);
}

void Station::tend_ownership(const std::function<void(bool)>& on_change) {
  if (!ownership_) return;
  Ownership& ownership = *ownership_;
  attempt("ownership", [&] {
    if (ownership.was_taken()) {
      const bool lost = !ownership.is_held();
      if (!lost && !ownership.should_shed()) return;
      log(lost ? "this replica has lost its lock, and only watches" : "left to another replica");
      on_change(false);
      ownership.let_go();
      alerts_.hand_over();
      context_.roster->show_alerts(scope_, alerts_.current());
      // If it was lost with the records, the try below keeps their alert up.
      if (!lost) return;
    }
    if (!ownership.try_to_take()) return;
    std::vector<Alert> standing;
    try {
      standing = stored_alerts(*records_);
      note_owner(*records_, scope_, context_.replica);
      on_change(true);
    } catch (const StorageError&) {
      ownership.let_go();
      throw;
    }
    alerts_.inherit(kInherited, std::move(standing));
    alerts_unstored_ = true;
    if (records_->is_shared()) log("now in this replica's charge");
  });
}

bool Station::attempt(const std::string& task, const std::function<void()>& work) {
  Millis& retry_at = retry_at_.try_emplace(task, -kNever).first->second;
  if (context_.clock.now() < retry_at) return false;
  const auto fail = [&](Alert alert, Millis wait) {
    raise(task + " failure", {std::move(alert)});
    retry_at = context_.clock.now() + std::llround(static_cast<double>(wait) * context_.clock.speed);
    return false;
  };
  try {
    work();
  } catch (const StorageError& error) {
    return fail(records_alert(error), kRecordsRetryAfter);
  } catch (const std::exception& error) {
    return fail(
        {.kind = "task_failed", .subject = task, .text = fmt::format("{} failed: {}", task, error.what())},
        kRetryAfter);
  }
  raise(task + " failure", {});
  return true;
}

bool Station::holds_lock() const {
  try {
    return ownership_ && ownership_->is_held();
  } catch (const StorageError&) {
    return false;
  }
}

std::string Station::reason_to_stop() const {
  if (context_.is_stopping()) return "the service is stopping or reloading";
  try {
    if (!ownership_ || !ownership_->is_held()) return "this replica has lost its lock";
    if (const auto pause = current_pause(*records_)) return "the service was paused by " + pause->by;
  } catch (const StorageError&) {
    return "the records cannot be read";
  }
  return "";
}

Shift Station::shift(const std::string& task, std::function<void(Millis)> wait) {
  return {.records = *records_,
          .settings = settings_,
          .clock = context_.clock,
          .reason_to_stop = [this] { return reason_to_stop(); },
          .wait = std::move(wait),
          .raise = [this, task](std::vector<Alert> alerts) { raise(task, std::move(alerts)); },
          .log = [this](const std::string& text) { log(text); },
          .must_leave = [this] { return context_.is_stopping() || !holds_lock(); },
          .renew_ownership =
              [this] {
                if (ownership_) ownership_->renew();
              }};
}

void Station::drop_inherited_alerts() { raise(kInherited, {}); }

void Station::publish_alerts() {
  if (alerts_.settle(context_.clock.now())) {
    context_.roster->show_alerts(scope_, alerts_.current());
    alerts_unstored_ = true;
  }
  if (!alerts_unstored_ || !is_owner()) return;
  alerts_unstored_ = !attempt("alerting", [this] {
    records_->transaction([this] {
      if (ownership_ && ownership_->is_held()) store_alerts(*records_, scope_, alerts_.current());
    });
  });
}

void Station::prune_when_due() {
  const Millis now = context_.clock.now();
  if (now < prune_at_) return;
  attempt("pruning", [&] {
    const Millis before = now - settings_.keep_ms;
    Proposals(*records_).prune(scope_, before);
    prune_audit_trail(*records_, scope_, before);
    prune_history(*records_, scope_, before);
    prune_at_ = now + kPruneEvery;
  });
}

void Station::log(const std::string& text) const {
  context_.log((scope_ == kServicesScope ? "services" : scope_) + ": " + text);
}

}  // namespace berth::serve
