// `starix`: cover the forecast over the start-up delay, rise at once, and fall only as far as the whole
// horizon allows.
#include <fmt/core.h>

#include "decide/scale/rule.h"

namespace berth {
namespace {

constexpr std::size_t kLeastHorizon = 15;
// Over the present load. Most branches never see that load, so the floor under them needs some slack.
constexpr double kHeadroom = 1.1;

StarixSettings network_settings(const ScaleSettings& settings) {
  StarixSettings network{.horizon = std::max(kLeastHorizon, 2 * lead_rows(settings)),
                         .levels = {1 - settings.shortfall},
                         .branches = settings.branches,
                         .aggregation = settings.aggregation};
  for (std::size_t metric = 0; metric < settings.metrics.size(); ++metric) {
    if (settings.metrics[metric].outside) network.outside.push_back(metric);
  }
  return network;
}

class StarixRule : public ScaleRule {
 public:
  std::optional<Proposal> propose(const ScaleModel& model, const Situation& now) override {
    if (!model.starix || !model.starix->suits(now.history)) return std::nullopt;
    const ScaleSettings& settings = now.settings;
    const std::size_t horizon = network_settings(settings).horizon;
    const std::vector<QuantilePaths> paths = model.starix->predict(now.history, horizon);
    Proposal proposal;
    double soon = 0;
    double later = 0;
    std::size_t deciding = 0;
    for (std::size_t metric = 0; metric < paths.size(); ++metric) {
      const std::optional<double>& capacity = settings.metrics[metric].capacity;
      // A metric that has never varied is left to the floor.
      if (!capacity || paths[metric].empty()) continue;
      const double peak = std::ranges::max(std::span(paths[metric].front()).first(lead_rows(settings)));
      if (metric == 0) proposal.forecast = peak;
      if (peak / *capacity > soon) deciding = metric;
      soon = std::max(soon, peak / *capacity);
      later = std::max(later, std::ranges::max(paths[metric].front()) / *capacity);
    }
    const double floor = now.need * kHeadroom;
    const int wanted = whole_replicas(std::max(soon, floor));
    proposal.needed = std::max(wanted, whole_replicas(later));
    proposal.replicas = std::clamp(now.standing, wanted, proposal.needed);
    if (proposal.replicas > wanted) {
      proposal.reason = fmt::format("The next {} may need {}",
                                    duration_text(static_cast<Millis>(horizon) * settings.step_ms),
                                    count_text(proposal.needed, "replica"));
    } else if (floor > soon) {
      proposal.reason =
          fmt::format("The present load needs {}, more than was forecast", count_text(wanted, "replica"));
    } else {
      proposal.reason = fmt::format("The forecast of {} needs {}", settings.metrics[deciding].name,
                                    count_text(wanted, "replica"));
    }
    return proposal;
  }
};

std::unique_ptr<ScaleRule> make(const ScaleSettings& /*settings*/) { return std::make_unique<StarixRule>(); }

ScaleModel train(const TrainingJob& job) {
  const Starix* last = nullptr;
  if (job.last) {
    if (const std::optional<Starix>& earlier = job.last->starix) last = &*earlier;
  }
  return {.starix = Starix::train(job.history, network_settings(job.settings), last)};
}

ScaleModel restore(ParameterReader& parameters, const ScaleSettings& settings) {
  return {.starix = Starix::restore(parameters, network_settings(settings), settings.step_ms)};
}

}  // namespace

constexpr RuleMaker kStarixRule{make, train, restore};

}  // namespace berth
