#include "app/serve/placement/ledger.h"

#include <fmt/core.h>

#include "app/serve/placement/vm_names.h"
#include "base/blocked.h"
#include "base/random.h"
#include "decide/reserve/booked_fleet.h"
#include "formats/text.h"

namespace berth::serve {
namespace {

constexpr std::size_t kBatch = 128;  // Of reservations, for one hold of the lock.
constexpr int kMostIdleLooks = 10;

std::size_t digest_of(const std::vector<std::string>& names) {
  std::size_t digest = 0;
  for (const std::string& name : names) digest = mix(digest, std::hash<std::string>()(name));
  return digest;
}

bool asks_the_same(const Reservation& earlier, const PlacementQuestion& question) {
  return earlier.vm.shape() == question.vm.shape() && earlier.vm.tenant == question.vm.tenant &&
         earlier.hosts_digest == digest_of(question.hosts);
}

}  // namespace

struct Ledger::Model {
  explicit Model(std::shared_ptr<const ClusterView> seen)
      : view(std::move(seen)), names(view->snapshot), fleet(view->snapshot, view->settings) {}

  void expect(const Step& step) {
    const auto& [type, name, host] = step;
    if (type == ActionType::kMigrate) {
      if (const VmId vm = names.find(name)) fleet.expect_move(vm, host);
    } else if (type != ActionType::kPowerOn) {
      fleet.expect_closing(host);
    }
  }

  void book(const Reservation& entry) {
    if (names.find(entry.id)) entry.fulfilled = true;
    if (!entry.fulfilled) fleet.book(entry.number, entry.vm, entry.placement.host);
  }

  void follow(const std::vector<Change>& changes) {
    for (const auto& [entry, is_release] : changes) is_release ? fleet.cancel(entry->number) : book(*entry);
  }

  std::shared_ptr<const ClusterView> view;
  VmNames names;
  BookedFleet fleet;
};

Ledger::Ledger() = default;
Ledger::~Ledger() = default;

void Ledger::refresh(std::shared_ptr<const ClusterView> view, Millis began) {
  const std::scoped_lock building(building_);
  expected_since_look_ = expected_;
  Look look{std::move(view), began};
  std::unique_ptr<Model> unused;
  {
    const std::scoped_lock lock(mutex_);
    idle_looks_ =
        std::exchange(asked_, false) || !by_id_.empty() ? 0 : std::min(idle_looks_ + 1, kMostIdleLooks);
    if (!model_ || idle_looks_ == kMostIdleLooks) {
      unused = std::move(model_);
      std::swap(look_, look);
      return;
    }
  }
  rebuild(look);
}

// The old model answers until the new one has caught up.
void Ledger::rebuild(const Look& look) {
  auto model = std::make_unique<Model>(look.view);
  std::unique_lock lock(mutex_);
  meanwhile_.emplace();
  lock.unlock();
  for (const Step& step : expected_since_look_) model->expect(step);
  carry_over(*model, look.began);
  model->fleet.open();
  while (true) {
    lock.lock();
    const std::vector<Change> changes =
        std::exchange(meanwhile_, std::vector<Change>()).value_or(std::vector<Change>());
    const bool is_last = changes.size() <= kBatch;
    if (!is_last) lock.unlock();
    model->follow(changes);
    if (is_last) break;
  }
  meanwhile_.reset();
  model_.swap(model);
  const Look earlier = std::exchange(look_, look);
  // They take long to destroy.
  lock.unlock();
}

// A VM may be made in a reservation's last moment, so only a look that began after that can do without it.
void Ledger::carry_over(Model& model, Millis look_began) {
  for_each([&](const Entry& entry) {
    if (entry->expires >= look_began) return model.book(*entry);
    const std::scoped_lock lock(mutex_);
    const auto found = by_id_.find(entry->id);
    if (found != by_id_.end() && found->second == entry) by_id_.erase(found);
  });
}

void Ledger::for_each(const std::function<void(const Entry&)>& visit) const {
  std::vector<Entry> batch;
  std::string last;
  do {
    batch.clear();
    {
      const std::scoped_lock lock(mutex_);
      for (auto next = by_id_.upper_bound(last); next != by_id_.end() && batch.size() < kBatch; ++next)
        batch.push_back(next->second);
    }
    for (const Entry& entry : batch) visit(entry);
    if (!batch.empty()) last = batch.back()->id;
  } while (batch.size() == kBatch);
}

void Ledger::expect(std::span<const NamedAction> actions) {
  const std::scoped_lock building(building_);
  expected_.clear();
  for (const NamedAction& action : actions) {
    const Step& step = *expected_.emplace(action.type, action.vm, action.host).first;
    if (!expected_since_look_.insert(step).second) continue;
    const std::scoped_lock lock(mutex_);
    if (model_) model_->expect(step);
  }
}

std::unique_lock<std::mutex> Ledger::lock_with_model() {
  const auto is_ready = [this] { return model_ && (meanwhile_ || !model_->fleet.is_worn()); };
  std::unique_lock lock(mutex_);
  while (!is_ready()) {
    lock.unlock();
    const std::scoped_lock building(building_);
    lock.lock();
    if (is_ready()) break;
    const Look look = look_;
    ensure(look.view != nullptr, "a look comes before a placement");
    lock.unlock();
    rebuild(look);
    lock.lock();
  }
  asked_ = true;
  return lock;
}

Placement Ledger::advise(const PlacementQuestion& question) {
  const std::unique_lock lock = lock_with_model();
  return model_->fleet.place(question);
}

Ledger::Entry Ledger::reserve(const ReservationRequest& request, Millis now) {
  const auto entry = std::make_shared<Reservation>();
  entry->id = request.id;
  entry->vm = request.question.vm;
  entry->hosts_digest = digest_of(request.question.hosts);
  entry->expires = now + request.hold_ms;

  const std::unique_lock lock = lock_with_model();
  if (const auto found = by_id_.find(request.id); found != by_id_.end()) {
    Entry earlier = found->second;
    if (earlier->expires > now) {
      if (asks_the_same(*earlier, request.question)) return earlier;
      throw Blocked(in_quotes(request.id) +
                    " is reserved for a different request; release it, or use another id");
    }
    drop(earlier);
  }
  if (const VmId vm = model_->names.find(request.id)) {
    const Snapshot& snapshot = model_->view->snapshot;
    throw Blocked(fmt::format("a VM {} is already on {}", in_quotes(request.id),
                              snapshot.hosts[snapshot.vms[vm].host].spec.name));
  }
  if (by_id_.size() >= kMostReservations)
    throw Blocked(fmt::format("there are {} reservations, which is the limit", kMostReservations));
  entry->placement = model_->fleet.place(request.question);
  if (entry->placement.host.empty()) return entry;
  entry->number = ++last_number_;
  by_id_.emplace(entry->id, entry);
  model_->fleet.book(entry->number, entry->vm, entry->placement.host);
  if (meanwhile_) meanwhile_->push_back({entry});
  return entry;
}

bool Ledger::release(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return false;
  drop(Entry(found->second));
  return true;
}

void Ledger::drop(const Entry& entry) {
  by_id_.erase(entry->id);
  // The look that shows the VM may not be in use yet.
  if (!entry->fulfilled) model_->fleet.cancel(entry->number);
  if (meanwhile_) meanwhile_->push_back({entry, true});
}

std::optional<Millis> Ledger::look_began() const {
  const std::scoped_lock lock(mutex_);
  return look_.view ? std::optional(look_.began) : std::nullopt;
}

bool Ledger::is_empty() const {
  const std::scoped_lock lock(mutex_);
  return by_id_.empty();
}

}  // namespace berth::serve
