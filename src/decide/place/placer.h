// Picks the host with the lowest score among those that a VM fits. Not thread-safe.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>

#include "decide/place/score_table.h"
#include "fleet/capacity_index.h"

namespace berth {

// Both give the same answers. The plain scan is the yardstick in tests and benchmarks.
enum class HostSearch : std::uint8_t { kIndex, kScan };

using HostFilter = std::function<bool(HostId)>;

class Placer {
 public:
  Placer(const Fleet& fleet, ScoreTable terms, HostSearch search);

  // None if it fits no host that `allowed` admits. A running VM's own host is never chosen.
  HostId best_host(const Candidate& candidate, const HostFilter& allowed = {});
  // The same among a few hosts, which the index would go through the whole fleet to find.
  HostId best_among(const Candidate& candidate, std::span<const HostId> hosts,
                    const HostFilter& allowed) const;

  Score score(const Candidate& candidate, HostId host) const;
  // The score term by term, in units where a full cost at weight 1 is 1.
  std::vector<TermScore> breakdown(const Candidate& candidate, HostId host) const;

  void add_term(ScoreTerm term) { terms_.push_back(std::move(term)); }

  // For terms that the index cannot bound: a search ends after scoring `hosts`, once the best is below
  // `score`.
  void settle_after(std::size_t hosts, Score score) { enough_ = {hosts, score}; }

  // No VM is given this room. Terms that score a HostGroup see it as taken, and the others do not.
  void withhold(const IdVector<HostId, Resources>& room) { index_.withhold(room); }

  int label(HostId host) const { return index_.label(host); }
  void set_label(HostId host, int label) { index_.set_label(host, label); }

 private:
  class Contest;

  const Fleet& fleet_;
  ScoreTable terms_;
  HostSearch search_;
  CapacityIndex index_;
  std::pair<std::size_t, Score> enough_{0, std::numeric_limits<Score>::min()};
};

}  // namespace berth
