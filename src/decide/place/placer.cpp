#include "decide/place/placer.h"

#include <limits>
#include <utility>

#include "decide/place/admission.h"
#include "fleet/fit.h"

namespace berth {
namespace {

Score weighted_cost(const ScoreTerm& term, const Candidate& candidate, const HostGroup& alone) {
  return term.weight * (term.cost ? term.cost(candidate, alone.first) : term.least_cost(candidate, alone));
}

}  // namespace

// The best host seen so far in one search.
class Placer::Contest {
 public:
  Contest(const Placer& placer, const Candidate& candidate, const HostFilter& allowed)
      : placer_(placer), candidate_(candidate), allowed_(allowed) {}

  Score bound(const HostGroup& hosts) const {
    Score sum = 0;
    for (const ScoreTerm& term : placer_.terms_) {
      if (term.least_cost) sum += term.weight * term.least_cost(candidate_, hosts);
    }
    return sum;
  }

  bool could_win(Score score, HostId host) const {
    const auto [hosts, good_enough] = placer_.enough_;
    return std::pair(score, host) < best_ && !(scored_ >= hosts && best_.first < good_enough);
  }

  void visit(HostId host) {
    const Fleet& fleet = placer_.fleet_;
    if (host == fleet.host_of(candidate_.vm) || placer_.index_.withholds(host, candidate_.size)) return;
    if (allowed_ && !allowed_(host)) return;
    const Misfit reason = misfit(fleet, candidate_.vm, host);
    if (reason != Misfit::kNone && !(candidate_.allow_unverified && reason == Misfit::kTopologyUnknown))
      return;
    if (!rules_admit(fleet, candidate_.vm, host)) return;
    ++scored_;
    best_ = std::min(best_, std::pair(placer_.score(candidate_, host), host));
  }

  HostId winner() const { return best_.second; }

 private:
  const Placer& placer_;
  const Candidate& candidate_;
  const HostFilter& allowed_;
  std::size_t scored_ = 0;
  std::pair<Score, HostId> best_{std::numeric_limits<Score>::max(), HostId()};
};

Placer::Placer(const Fleet& fleet, ScoreTable terms, HostSearch search)
    : fleet_(fleet), terms_(std::move(terms)), search_(search), index_(fleet) {}

HostId Placer::best_host(const Candidate& candidate, const HostFilter& allowed) {
  Contest contest(*this, candidate, allowed);
  if (search_ == HostSearch::kIndex && candidate.size.cpus > 0) {
    // The index counts the VM's own reservation as taken, so it could overlook that host.
    if (const HostId reserved = fleet_.target_of(candidate.vm)) contest.visit(reserved);
    index_.search(candidate.size, contest);
  } else {
    for (const HostId host : fleet_.hosts()) contest.visit(host);
  }
  return contest.winner();
}

HostId Placer::best_among(const Candidate& candidate, std::span<const HostId> hosts,
                          const HostFilter& allowed) const {
  Contest contest(*this, candidate, allowed);
  for (const HostId host : hosts) contest.visit(host);
  return contest.winner();
}

Score Placer::score(const Candidate& candidate, HostId host) const {
  const HostGroup alone = index_.group_of(host);
  Score sum = 0;
  for (const ScoreTerm& term : terms_) sum += weighted_cost(term, candidate, alone);
  return sum;
}

std::vector<TermScore> Placer::breakdown(const Candidate& candidate, HostId host) const {
  std::vector<TermScore> scores;
  for (const ScoreTerm& term : terms_) {
    scores.push_back(
        {std::string(term.name), ratio(weighted_cost(term, candidate, index_.group_of(host)), kFullCost)});
  }
  return scores;
}

}  // namespace berth
