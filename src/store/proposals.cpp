#include "store/proposals.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/blocked.h"
#include "store/audit_trail.h"
#include "store/stored_word.h"

namespace berth {
namespace {

using State = PlanProposal::State;

constexpr std::int64_t kDocumentsKept = 50;
constexpr const char* kOpen = "state IN ('pending', 'approved', 'running')";

std::vector<PlanProposal> select(Database& records, const std::string& condition, Database::Values values) {
  std::vector<PlanProposal> found;
  records.run(
      "SELECT id, cluster, kind, subject, state, summary, digest, created, created_by, changed, decided_by, "
      "outcome, run FROM proposals WHERE " +
          condition,
      values, [&](const Database::Row& row) {
        found.push_back({.id = row.integer(0),
                         .cluster = row.text(1),
                         .kind = named<PlanProposal::Kind>(PlanProposal::kKindNames, row.text(2), records),
                         .subject = row.text(3),
                         .state = named<State>(PlanProposal::kStateNames, row.text(4), records),
                         .summary = row.text(5),
                         .digest = row.text(6),
                         .created = row.integer(7),
                         .created_by = row.text(8),
                         .changed = row.integer(9),
                         .decided_by = row.text(10),
                         .outcome = row.text(11),
                         .run = row.integer(12)});
      });
  return found;
}

std::string stopping_text(const PlanProposal& running) {
  std::string text = fmt::format("it was approved by {}, and stopped part-way", running.decided_by);
  if (running.kind != PlanProposal::Kind::kDrain) return text;
  return fmt::format("{}. If {} was closed, it stays so until it is opened", text, running.subject);
}

void audit(Database& records, const PlanProposal& proposal, const char* deed) {
  add_audit_entry(records, {.time = proposal.changed,
                            .who = proposal.decided_by,
                            .deed = deed,
                            .cluster = proposal.cluster,
                            .detail = fmt::format("plan {}: {}", proposal.id, proposal.summary)});
}

}  // namespace

void Proposals::add(PlanProposal& proposal, const std::string& document) const {
  proposal.changed = proposal.created;
  records_.transaction([&] {
    proposal.id = records_.integer("SELECT max(id) FROM proposals").value_or(0) + 1;
    records_.run(
        "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {proposal.id, proposal.cluster, proposal.kind_name(), proposal.subject, proposal.state_name(),
         proposal.summary, proposal.digest, proposal.created, proposal.created_by, proposal.changed,
         proposal.decided_by, proposal.outcome, proposal.run});
    records_.run("INSERT INTO proposal_documents VALUES (?, ?, ?)",
                 {proposal.id, proposal.cluster, document});
    if (proposal.state != State::kPending) audit(records_, proposal, "approve");
  });
}

std::optional<PlanProposal> Proposals::find(std::int64_t id) const {
  const std::vector<PlanProposal> found = select(records_, "id = ?", {id});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string Proposals::document(std::int64_t id) const {
  std::string text;
  records_.run("SELECT document FROM proposal_documents WHERE id = ?", {id},
               [&text](const Database::Row& row) { text = row.text(0); });
  return text;
}

std::vector<PlanProposal> Proposals::list(const ProposalQuery& query) const {
  const std::string rest = std::string(query.open_only ? kOpen : "id > 0") + " ORDER BY id DESC LIMIT ?";
  return query.cluster ? select(records_, "cluster = ? AND " + rest, {*query.cluster, query.most})
                       : select(records_, rest, {query.most});
}

std::vector<PlanProposal> Proposals::dismissed(const std::string& cluster, Millis since) const {
  return select(records_, "state = 'dismissed' AND cluster = ? AND changed >= ?", {cluster, since});
}

bool Proposals::was_dismissed(const std::string& cluster, const std::string& digest, Millis since) const {
  return std::ranges::count(dismissed(cluster, since), digest, &PlanProposal::digest) > 0;
}

bool Proposals::move_to(PlanProposal& proposal, State state, const std::string& outcome, Millis now) const {
  PlanProposal next = proposal;
  next.state = state;
  next.outcome = outcome;
  next.changed = now;
  if (records_.run(
          "UPDATE proposals SET state = ?, outcome = ?, run = ?, changed = ? WHERE id = ? AND state = ?",
          {next.state_name(), outcome, next.run, now, next.id, proposal.state_name()}) == 0)
    return false;
  proposal = std::move(next);
  return true;
}

PlanProposal Proposals::approve(std::int64_t id, const std::string& who, Millis now) const {
  return decide(id, State::kApproved, who, now);
}

PlanProposal Proposals::dismiss(std::int64_t id, const std::string& who, Millis now) const {
  return decide(id, State::kDismissed, who, now);
}

PlanProposal Proposals::decide(std::int64_t id, State verdict, const std::string& who, Millis now) const {
  PlanProposal proposal;
  const bool approves = verdict == State::kApproved;
  records_.transaction([&] {
    const std::optional<PlanProposal> found = find(id);
    if (!found) throw Blocked(fmt::format("there is no plan {}", id));
    proposal = *found;
    if (approves ? proposal.state != State::kPending : !proposal.is_open()) {
      throw Blocked(fmt::format("plan {} is already {}{}{}", id, proposal.state_name(),
                                proposal.outcome.empty() ? "" : ": ", proposal.outcome));
    }
    const bool stops = proposal.state == State::kRunning;
    proposal.outcome = stops ? stopping_text(proposal) : "";
    proposal.state = verdict;
    proposal.decided_by = who;
    proposal.changed = now;
    records_.run("UPDATE proposals SET state = ?, decided_by = ?, outcome = ?, changed = ? WHERE id = ?",
                 {proposal.state_name(), who, proposal.outcome, now, id});
    audit(records_, proposal, approves ? "approve" : stops ? "stop" : "dismiss");
  });
  return proposal;
}

void Proposals::prune(const std::string& cluster, Millis before) const {
  records_.transaction([&] {
    // The last stays, so that no id is given twice.
    records_.run(
        fmt::format("DELETE FROM proposals WHERE cluster = ?1 AND NOT {} AND id < (SELECT max(id) FROM "
                    "proposals) AND (changed < ?2 OR (state = 'superseded' AND id NOT IN (SELECT id FROM "
                    "proposals WHERE cluster = ?1 ORDER BY id DESC LIMIT ?3)))",
                    kOpen),
        {cluster, before, kDocumentsKept});
    records_.run(
        fmt::format(
            "DELETE FROM proposal_documents WHERE cluster = ?1 AND id NOT IN (SELECT id FROM proposals "
            "WHERE {} OR (state = 'dismissed' AND changed + ?3 >= (SELECT max(changed) FROM proposals))) "
            "AND id NOT IN (SELECT id FROM proposals WHERE cluster = ?1 ORDER BY id DESC LIMIT ?2)",
            kOpen),
        {cluster, kDocumentsKept, kDismissalHolds});
  });
}

}  // namespace berth
