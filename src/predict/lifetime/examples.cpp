#include "predict/lifetime/examples.h"

#include <array>

#include "predict/lifetime/age_steps.h"

namespace berth {
namespace {

// Most requests are short, but most running VMs are old, so each band of age is sampled apart.
constexpr std::size_t kBands = 3;

std::size_t band_of(const VmRecord& record, Millis age) {
  if (!record.age_known) return 0;
  return age < 6 * kHour ? 1 : 2;
}

// A uniform sample of what it is offered.
struct Reservoir {
  std::vector<Example> kept;
  std::size_t offered = 0;

  void offer(const Example& example, std::size_t limit, Random& random) {
    ++offered;
    if (kept.size() < limit) {
      kept.push_back(example);
    } else if (const std::size_t slot = random.below(offered); slot < limit) {
      kept[slot] = example;
    }
  }
};

void append_weighted(const std::array<Reservoir, 2>& labels, std::vector<Example>& examples) {
  for (const Reservoir& label : labels) {
    for (Example example : label.kept) {
      const double true_share = ratio(label.offered, labels[0].offered + labels[1].offered);
      const double kept_share = ratio(label.kept.size(), labels[0].kept.size() + labels[1].kept.size());
      example.weight = static_cast<float>(true_share / kept_share);
      examples.push_back(example);
    }
  }
}

}  // namespace

std::vector<Example> draw_examples(const History& history, std::span<const VmId> vms,
                                   const ExampleQuery& query, Random random) {
  const std::size_t limit = query.new_vms ? query.max_per_label : query.max_per_label / 2;
  std::array<std::array<Reservoir, 2>, kBands> bands;
  for (const VmId vm : vms) {
    const VmRecord& record = history.record(vm);
    const std::size_t first_running_step = record.age_known ? 1 : 0;
    const std::size_t end_step = query.new_vms ? first_running_step : kAgeStepCount;
    for (std::size_t step = query.new_vms ? 0 : first_running_step; step < end_step; ++step) {
      const Millis time = record.first_seen + kAgeSteps[step];
      if (time + query.edge > query.until || (!query.new_vms && record.ended_by(time))) break;
      const bool outlasted = !record.ended_by(time + query.edge);
      bands[band_of(record, kAgeSteps[step])][outlasted ? 1 : 0].offer({vm, time, outlasted}, limit, random);
    }
  }
  std::vector<Example> examples;
  for (const auto& labels : bands) append_weighted(labels, examples);
  return examples;
}

}  // namespace berth
