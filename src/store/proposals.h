// What the service would like to do, what people said to it, and what came of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "store/database.h"

namespace berth {

struct PlanProposal {
  enum class Kind : std::uint8_t { kMoves, kPower, kDrain, kOpen, kUpgrade, kScale };
  static constexpr std::array<std::string_view, 6> kKindNames{"moves", "power",   "drain",
                                                              "open",  "upgrade", "scale"};
  // The first three are open, and the others final.
  enum class State : std::uint8_t { kPending, kApproved, kRunning, kDone, kFailed, kDismissed, kSuperseded };
  static constexpr std::array<std::string_view, 7> kStateNames{"pending", "approved",  "running",   "done",
                                                               "failed",  "dismissed", "superseded"};

  std::int64_t id = 0;  // Across all clusters. Given when it is added.
  std::string cluster;  // Empty for a service.
  Kind kind = Kind::kMoves;
  std::string subject;  // The host to drain or open, or the service.
  State state = State::kPending;
  std::string summary;
  std::string digest;  // The same for proposals that would do the same.
  Millis created = 0;
  std::string created_by;
  Millis changed = 0;
  std::string decided_by;
  std::string outcome;   // Why it ended as it did, or what it is waiting for.
  std::int64_t run = 0;  // Its number in the journal, once it has one.

  bool is_open() const { return state <= State::kRunning; }
  std::string_view kind_name() const { return kKindNames.at(static_cast<std::size_t>(kind)); }
  std::string_view state_name() const { return kStateNames.at(static_cast<std::size_t>(state)); }
};

struct ProposalQuery {
  std::optional<std::string> cluster;
  bool open_only = false;
  std::int64_t most = 1000;
};

inline constexpr Millis kDismissalHolds = kDay;

class Proposals {
 public:
  explicit Proposals(Database& records) : records_(records) {}

  // `document` is JSON: all that a person needs to judge it. One that is born approved is audited.
  void add(PlanProposal& proposal, const std::string& document) const;
  std::optional<PlanProposal> find(std::int64_t id) const;
  std::string document(std::int64_t id) const;
  // The newest first.
  std::vector<PlanProposal> list(const ProposalQuery& query) const;
  std::vector<PlanProposal> dismissed(const std::string& cluster, Millis since) const;
  // Whether a person has turned the same down since then.
  bool was_dismissed(const std::string& cluster, const std::string& digest, Millis since) const;

  // Also writes its `run`. Returns false, and changes nothing, if its stored state is no longer the one that
  // it has here, as when a person has dismissed it meanwhile.
  bool move_to(PlanProposal& proposal, PlanProposal::State state, const std::string& outcome,
               Millis now) const;

  // Both are audited, and throw Blocked if it is too late. Dismissing one that is running starts no more
  // of it.
  PlanProposal approve(std::int64_t id, const std::string& who, Millis now) const;
  PlanProposal dismiss(std::int64_t id, const std::string& who, Millis now) const;

  // Drops the ended ones from before then, and the documents of all but the latest few and the lately
  // dismissed.
  void prune(const std::string& cluster, Millis before) const;

 private:
  PlanProposal decide(std::int64_t id, PlanProposal::State verdict, const std::string& who, Millis now) const;

  Database& records_;
};

}  // namespace berth
