#include "decide/pack/scorer.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "decide/place/admission.h"
#include "fleet/fit.h"

namespace berth {
namespace {

// More choice than this packs no better, and a fixed number keeps the time from growing with the fleet.
constexpr std::size_t kCandidates = 64;
constexpr float kPerSure = 1.0F / Lasting::kSure;

constexpr std::size_t at(PackTerm term) { return static_cast<std::size_t>(term); }

float one_over(double amount) { return static_cast<float>(1 / std::max(amount, 1.0)); }

}  // namespace

PackScorer::PackScorer(const Fleet& fleet, const PackWeights& weights, HostSearch search)
    : fleet_(fleet), weights_(weights), search_(search), index_(fleet), views_(fleet.host_count()) {}

void PackScorer::set_weights(const PackWeights& weights) { weights_ = weights; }

double PackScorer::total_weight() const {
  const auto scaled =
      static_cast<double>(weights_[at(PackTerm::kExtension)] + weights_[at(PackTerm::kOrder)]);
  return std::accumulate(weights_.begin(), weights_.end(), (slack_scale_ - 1) * scaled);
}

void PackScorer::set_room(std::shared_ptr<const UsableRoom> room) {
  room_ = std::move(room);
  for (View& host : views_) host.stale = true;
}

void PackScorer::set_slack(double slack) {
  slack_ = slack;
  slack_scale_ = static_cast<float>(slack * slack * slack / (kUsualSlack * kUsualSlack * kUsualSlack));
}

void PackScorer::set_lasting(VmId vm, const Lasting& lasting) {
  const VmSpec& spec = fleet_.spec(vm);
  tenancies_.grow_to(vm) = {spec.held(), lasting, !may_migrate(spec)};
  for (const HostId host : {fleet_.host_of(vm), fleet_.target_of(vm)}) {
    if (host) views_[host].stale = true;
  }
}

void PackScorer::catch_up() {
  fleet_.changes().for_each_since(seen_, [this](HostId host) {
    index_.refile(host);
    views_[host].stale = true;
  });
  seen_ = fleet_.changes().revision();
}

std::size_t PackScorer::occupied_hosts() {
  catch_up();
  return index_.occupied_hosts();
}

inline const PackScorer::View& PackScorer::view(HostId host) {
  if (views_[host].stale) refresh(host);
  return views_[host];
}

// A host's VMs often end together, so it is taken to last as long as the longest alone.
void PackScorer::refresh(HostId host) {
  std::array<std::uint8_t, kHorizons.size()> longest{};
  std::array<float, kHorizons.size()> held{};
  std::uint8_t pinned = 0;
  for (const auto vms : {fleet_.vms_on(host), fleet_.vms_bound_for(host)}) {
    for (const VmId vm : vms) {
      const auto& [size, lasting, unmovable] = tenancies_[vm];
      if (size == Resources{}) continue;
      for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
        longest[horizon] = std::max(longest[horizon], lasting.chances[horizon]);
        held[horizon] += static_cast<float>(size.cpus) * static_cast<float>(lasting.chances[horizon]);
      }
      if (unmovable) pinned = std::max(pinned, lasting.chances.back());
    }
  }
  const Resources& capacity = fleet_.capacity(host);
  View& view = views_[host];
  view = {.free_cpus = static_cast<float>(fleet_.free(host).cpus),
          .free_memory = static_cast<float>(fleet_.free(host).memory),
          .per_cpus = one_over(static_cast<double>(capacity.cpus)),
          .per_memory = one_over(static_cast<double>(capacity.memory)),
          .usable = room_->in(fleet_.free(host)),
          .per_usable = one_over(std::max<double>(room_->in(capacity), ratio(capacity.cpus, 100))),
          .unpinned = static_cast<std::int16_t>(Lasting::kSure - pinned),
          .stale = false,
          .closing = view.closing};
  for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
    view.ended[horizon] = static_cast<std::int16_t>(Lasting::kSure - longest[horizon]);
    view.vacant[horizon] =
        static_cast<std::int16_t>(std::max(Lasting::kSure - held[horizon] * view.per_cpus, 0.0F));
  }
}

PackScorer::Ask PackScorer::ask(VmId vm) const {
  const auto& [size, lasting, unmovable] = tenancies_[vm];
  Ask ask{.cpus = static_cast<float>(size.cpus), .memory = static_cast<float>(size.memory)};
  std::ranges::copy(lasting.chances, ask.chances.begin());
  std::ranges::transform(weights_, ask.scales.begin(),
                         [](auto weight) { return static_cast<float>(weight); });
  constexpr float kMeanOfProducts = kPerSure * kPerSure / kHorizons.size();
  ask.scales[at(PackTerm::kFit)] *= 0.5F;
  ask.scales[at(PackTerm::kExtension)] *= slack_scale_ * kMeanOfProducts;
  ask.scales[at(PackTerm::kOccupancy)] *= kMeanOfProducts;
  ask.scales[at(PackTerm::kOrder)] *= slack_scale_ * one_over(static_cast<double>(index_.occupied_hosts()));
  ask.scales[at(PackTerm::kPinning)] *=
      unmovable ? static_cast<float>(ask.chances.back()) * kPerSure * kPerSure : 0;
  return ask;
}

[[gnu::always_inline]] inline PerTerm<float> PackScorer::costs(const Ask& ask, HostId host) {
  const View& seen = view(host);
  const float cpus_left = std::max(seen.free_cpus - ask.cpus, 0.0F);
  const float memory_left = std::max(seen.free_memory - ask.memory, 0.0F);
  int extension = 0;
  int vacancy = 0;
  for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon) {
    extension += ask.chances[horizon] * seen.ended[horizon];
    vacancy += ask.chances[horizon] * seen.vacant[horizon];
  }
  const auto& [fit, shape, extending, occupancy, order, pinning] = ask.scales;
  return {fit * (cpus_left * seen.per_cpus + memory_left * seen.per_memory),
          shape * (seen.usable - room_->in(cpus_left, memory_left) - ask.cpus) * seen.per_usable,
          extending * static_cast<float>(extension),
          occupancy * static_cast<float>(vacancy),
          order * static_cast<float>(host.index()),
          pinning * static_cast<float>(seen.unpinned)};
}

PerTerm<float> PackScorer::costs(VmId vm, HostId host) {
  catch_up();
  return costs(ask(vm), host);
}

bool PackScorer::admits(VmId vm, HostId host, const HostWishes& wishes) const {
  return (!wishes.allowed || wishes.allowed(host)) && may_place(fleet_, vm, host);
}

template <typename Visit>
void PackScorer::search(const Resources& need, bool occupied, const Visit& visit) {
  if (search_ == HostSearch::kIndex) return index_.search(need, occupied, visit);
  for (const HostId host : fleet_.hosts()) {
    const bool roomy = fleet_.state(host) == HostState::kOn && fleet_.free(host).covers(need);
    if (roomy && fleet_.occupied(host) == occupied && !visit(host)) return;
  }
}

HostId PackScorer::best_among(VmId vm, bool closing, const HostWishes& wishes) {
  catch_up();
  const Ask asked = ask(vm);
  const HostId own = fleet_.host_of(vm);
  HostId best;
  float least = std::numeric_limits<float>::infinity();
  std::size_t seen = 0;
  search(size(vm), true, [&](HostId host) {
    if (host == own || views_[host].closing != closing) return true;
    const auto [fit, shape, extension, occupancy, order, pinning] = costs(asked, host);
    float cost = (fit + shape) + (extension + occupancy) + (order + pinning);
    if (cost < least && wishes.cost) cost += wishes.cost(host);
    if (cost < least && admits(vm, host, wishes)) {
      best = host;
      least = cost;
    }
    return ++seen < kCandidates || !best;
  });
  return best;
}

HostId PackScorer::best_occupied_host(VmId vm, const HostWishes& wishes) {
  return best_among(vm, false, wishes);
}

HostId PackScorer::best_host(VmId vm, const HostWishes& wishes) {
  HostId best = best_among(vm, false, wishes);
  if (!best) best = best_among(vm, true, wishes);
  if (best) return best;
  search(size(vm), false, [&](HostId host) {
    if (admits(vm, host, wishes)) best = host;
    return !best;
  });
  if (best) set_closing(best, false);
  return best;
}

void PackScorer::exchange_state(StateArchive& archive) {
  std::vector weights(weights_.begin(), weights_.end());
  archive.list("weights", weights);
  weights.resize(weights_.size());
  std::ranges::copy(weights, weights_.begin());
  archive.column("lasting", tenancies_, &Tenancy::lasting);
  for (const VmId vm : tenancies_.ids()) set_lasting(vm, Lasting(lasting(vm)));
  archive.column("closing", views_, &View::closing);
  std::vector<Shape> shapes = room_->shapes();
  exchange_shapes(archive, "shapes", shapes);
  set_room(std::make_shared<UsableRoom>(std::move(shapes), fleet_));
}

}  // namespace berth
