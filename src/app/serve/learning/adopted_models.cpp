#include <unordered_map>
#include <utility>

#include "app/serve/learning/duties.h"
#include "app/serve/learning/expected_lives.h"
#include "app/serve/learning/lifetime_guide.h"
#include "decide/pack/outlook.h"
#include "store/model_shelf.h"
#include "store/tuned_weights.h"

namespace berth::serve {

struct AdoptedModels::Cache {
  struct Beginning {
    Millis time = -kNever;
    Resources size;
  };

  std::int64_t model = 0;
  std::unique_ptr<const LifetimeGuide> guide;
  // Platforms tell at most when a VM was created, so its life is followed from view to view.
  std::unordered_map<std::string, Beginning> beginnings;
  Millis followed_until = -kNever;

  // Null if it cannot be read, which must not stop the cluster from being looked after.
  const LifetimeGuide* guide_of(const StoredModel& adopted, const ModelShelf& shelf, ClusterView& view) {
    try {
      if (!guide || model != adopted.id)
        guide = std::make_unique<LifetimeGuide>(shelf.parameters(adopted.id));
      model = adopted.id;
      return guide.get();
    } catch (const InputError&) {
      view.warnings.push_back(adopted.label() + " cannot be read, so VMs are judged by age; roll it back");
      return nullptr;
    }
  }

  void catch_up(const Lives& lives) {
    beginnings.clear();
    for (const Stint& stint : lives.stints) {
      if (stint.life.finish == kNever) beginnings[stint.spec.name] = {stint.life.begin, stint.spec.size};
    }
    followed_until = lives.record.finish;
  }

  Millis beginning_of(const SnapshotVm& vm, Millis now) const {
    if (vm.created > followed_until) return std::min(vm.created.value_or(now), now);
    const auto known = beginnings.find(vm.spec.name);
    return known != beginnings.end() && known->second.size == vm.spec.size ? known->second.time : now;
  }

  void follow(const Snapshot& snapshot, Millis now) {
    std::unordered_map<std::string, Beginning> present;
    for (const SnapshotVm& vm : snapshot.vms) {
      if (vm.spec.holds_room()) present[vm.spec.name] = {beginning_of(vm, now), vm.spec.size};
    }
    beginnings = std::move(present);
    followed_until = now;
  }
};

AdoptedModels::AdoptedModels(std::string cluster)
    : cluster_(std::move(cluster)), cache_(std::make_unique<Cache>()) {}

AdoptedModels::~AdoptedModels() = default;

void AdoptedModels::apply_to(ClusterView& view, Database& records) {
  const PackWeights weights = tuned_weights(records, cluster_);
  const ModelShelf shelf(records, cluster_);
  const std::optional<StoredModel> adopted = shelf.in_use(ModelKind::kLifetime);
  if (const LifetimeGuide* guide = adopted ? cache_->guide_of(*adopted, shelf, view) : nullptr) {
    const Snapshot& snapshot = view.snapshot;
    const Millis now = view.time();
    if (now - cache_->followed_until > kLongestGap)
      cache_->catch_up(read_lives(records, cluster_, snapshot, now));
    cache_->follow(snapshot, now);

    auto lives = std::make_shared<ExpectedLives>(ExpectedLives{.model = cache_->model});
    auto outlook = std::make_shared<PackOutlook>(snapshot, Fleet(snapshot), now);
    lives->vms.resize(snapshot.vms.size());
    for (const VmId id : snapshot.vms.ids()) {
      const SnapshotVm& vm = snapshot.vms[id];
      if (!vm.spec.holds_room()) continue;
      const Millis began = cache_->beginnings.at(vm.spec.name).time;
      lives->vms[id] = {began, guide->remaining_life({vm.spec.size, vm.tenant, began}, now)};
      outlook->lasting[id] = Lasting::of(lives->vms[id].remaining);
    }
    view.lives = std::move(lives);
    if (!view.settings.spread) view.settings.outlook = std::move(outlook);
  }
  view.settings.weights = weights;
}

}  // namespace berth::serve
