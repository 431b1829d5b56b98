#include "predict/lifetime/learning.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "predict/lifetime/examples.h"
#include "predict/trees/boosting.h"

namespace berth {
namespace {

// Bounds the cost of one job, however long the history.
constexpr std::size_t kMostVms = 100'000;
// With fewer examples of either label, an edge is left to the fallbacks.
constexpr std::size_t kLeastRowsPerLabel = 20;

// The newest VMs, which show drift soonest, and an even sample of the older ones, which alone
// have had time to prove long-lived.
std::vector<VmId> vms_to_study(const History& history, const LifetimeJob& job) {
  const auto indexes = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(history.size()));
  const auto seen = [&](std::uint32_t index) { return history.record(VmId(index)).first_seen <= job.until; };
  const auto count = static_cast<std::size_t>(std::ranges::partition_point(indexes, seen) - indexes.begin());
  const std::size_t newest = std::min(count, kMostVms / 4);
  const std::size_t older = count - newest;
  const std::size_t sampled = std::min(older, kMostVms - newest);

  std::vector<VmId> vms;
  const auto add = [&](std::size_t index) {
    if (history.record(VmId(index)).ran) vms.emplace_back(index);
  };
  for (std::size_t pick = 0; pick < sampled; ++pick) add(pick * older / sampled);
  for (std::size_t index = older; index < count; ++index) add(index);
  return vms;
}

// Describes each example by a table that leaves it out. Otherwise its own outcome would leak into
// its features, and the trees would trust small categories too much.
class CrossTables {
 public:
  CrossTables(const History& history, std::span<const VmId> vms, Millis until) : history_(history) {
    std::array<std::vector<VmId>, 2> halves;
    for (const VmId vm : vms) halves[half_of(vm)].push_back(vm);
    tables_ = {SurvivalTable(history, halves[0], until), SurvivalTable(history, halves[1], until)};
  }

  const SurvivalTable& without(VmId vm) const { return tables_[1 - half_of(vm)]; }

 private:
  // VMs requested together tend to end together, so they stay in one half.
  std::size_t half_of(VmId vm) const {
    const VmRecord& record = history_.record(vm);
    return mix(0, record.age_known ? record.first_seen / (10 * kMinute) : vm.index()) % 2;
  }

  const History& history_;
  std::array<SurvivalTable, 2> tables_;
};

std::optional<Forest> fit_edge(const History& history, const CrossTables& tables,
                               const std::vector<Example>& examples, Millis edge) {
  const auto outlasted = static_cast<std::size_t>(std::ranges::count_if(examples, &Example::outlasted));
  if (std::min(outlasted, examples.size() - outlasted) < kLeastRowsPerLabel) return std::nullopt;
  TrainingSet rows;
  for (const Example& example : examples) {
    Question::about(history, example.vm, example.time)
        .append_features(tables.without(example.vm), edge, rows.features);
    rows.labels.push_back(example.outlasted ? 1 : 0);
    rows.weights.push_back(example.weight);
  }
  return fit_classifier(rows, BoostingSettings());
}

}  // namespace

LifetimeModel learn_lifetimes(const History& history, const LifetimeJob& job) {
  const LifetimeSettings& settings = job.settings;
  const std::vector<Millis>& edges = settings.classes.edges;
  const std::vector<VmId> vms = vms_to_study(history, job);
  const CrossTables tables(history, vms, job.until);

  const auto fit_layer = [&](bool new_vms, bool wanted) {
    const Random random =
        Random(job.seed, new_vms ? "initial examples" : "remaining examples").for_item(job.version);
    LifetimeModel::Layer layer(edges.size());
    for (std::size_t index = 0; wanted && index < edges.size(); ++index) {
      const ExampleQuery query{new_vms, edges[index], job.until, settings.max_rows_per_label};
      const std::vector<Example> examples = draw_examples(history, vms, query, random.for_item(index));
      layer[index] = fit_edge(history, tables, examples, edges[index]);
    }
    return layer;
  };
  return {.version = job.version,
          .edges = edges,
          .initial = fit_layer(true, settings.initial_model),
          .remaining = fit_layer(false, settings.remaining_model),
          .table = SurvivalTable(history, vms, job.until),
          .falls_back_on_table = settings.tenant_table};
}

}  // namespace berth
