#include "decide/pack/outlook.h"

#include <algorithm>

#include "decide/pack/slack.h"

namespace berth {
namespace {

// The table asks for one term at a time, and the scorer gives all at once.
class SharedScorer {
 public:
  SharedScorer(const Fleet& fleet, const PackOutlook& outlook, const PackWeights& weights)
      : fleet_(fleet), scorer_(fleet, weights, HostSearch::kIndex) {
    outlook.inform(scorer_);
  }

  double total_weight() const { return scorer_.total_weight(); }

  float cost(std::size_t term, VmId vm, HostId host) {
    const std::tuple question(vm, host, fleet_.changes().revision());
    if (std::exchange(answered_, question) != question) costs_ = scorer_.costs(vm, host);
    return costs_.at(term);
  }

 private:
  const Fleet& fleet_;
  PackScorer scorer_;
  std::tuple<VmId, HostId, ChangeList::Revision> answered_;
  PerTerm<float> costs_{};
};

}  // namespace

PackOutlook::PackOutlook(const Snapshot& snapshot, const Fleet& fleet, Millis now)
    : lasting(fleet.vm_count()) {
  ShapeTally tally;
  for (const VmId vm : fleet.vms()) tally.add(fleet.spec(vm).held());
  room = std::make_shared<UsableRoom>(tally.commonest(), fleet);
  for (const VmId vm : snapshot.vms.ids()) {
    if (const std::optional<Millis> created = snapshot.vms[vm].created)
      lasting[vm] = Lasting::at_age(std::max(now - *created, kMinute));
  }
  for (const SnapshotHost& host : snapshot.hosts) degraded.add(!host.degraded.empty());
  Slack measured;
  measured.measure(fleet, *room);
  // One moment does not show whether spare room is passing, and most clusters keep theirs on purpose.
  slack = std::min(measured.share(), PackScorer::kUsualSlack);
}

void PackOutlook::inform(PackScorer& scorer) const {
  scorer.set_room(room);
  scorer.set_slack(slack);
  for (const VmId vm : lasting.ids()) scorer.set_lasting(vm, lasting[vm]);
}

ScoreTable pack_terms(const Fleet& fleet, const PackOutlook& outlook, const PackWeights& weights,
                      Score total_weight) {
  const auto scorer = std::make_shared<SharedScorer>(fleet, outlook, weights);
  const double scale = static_cast<double>(total_weight * kFullCost) / std::max(scorer->total_weight(), 1.0);
  ScoreTable terms;
  for (std::size_t term = 0; term < weights.size(); ++term) {
    if (weights.at(term) == 0) continue;
    const auto cost = [scorer, scale, term](const Candidate& candidate, HostId host) {
      return static_cast<Score>(scale * scorer->cost(term, candidate.vm, host));
    };
    terms.push_back({.name = kPackTermNames.at(term), .cost = cost});
    // Filling a gap that few shapes fit costs less than nothing.
    if (static_cast<PackTerm>(term) == PackTerm::kShape)
      terms.back().least_cost = [=](const Candidate&, const HostGroup&) { return -total_weight * kFullCost; };
  }
  return terms;
}

}  // namespace berth
