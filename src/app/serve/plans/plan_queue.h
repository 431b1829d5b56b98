// A cluster does one thing at a time. This is the order of its approved plans, and what each waits for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/proposals.h"

namespace berth::serve {

class PlanQueue {
 public:
  PlanQueue(Database& records, const std::string& cluster);

  // Of every kind and state, the newest first.
  const std::vector<PlanProposal>& open() const { return open_; }
  // The approved plans of moves: one that is running, and then the oldest first.
  const std::vector<PlanProposal>& plans() const { return plans_; }
  // The first of those that a person approved.
  std::optional<PlanProposal> first_of_a_person() const;

  // Writes into those behind the first that they wait for it.
  void explain_order(Millis now) const;

 private:
  Database& records_;
  std::vector<PlanProposal> open_;
  std::vector<PlanProposal> plans_;
};

// "pve2 is being upgraded". Empty if no host is.
std::string upgrades_under_way(Database& records, const std::string& cluster);

void note_wait(Database& records, PlanProposal proposal, const std::string& why, Millis now);

// For while a plan or a rollout has the cluster's thread, and no other duty is attended to.
void explain_waits(Database& records, const std::string& cluster, Millis now);

}  // namespace berth::serve
