#include "decide/matrix/pair_prices.h"

#include <algorithm>

#include "decide/power/hosts.h"

namespace berth {
namespace {

// Load and company change, so no cost is counted further ahead than this.
constexpr Millis kHorizon = 2 * kHour;
constexpr std::size_t kRisingSamples = 3;
constexpr double kUnusableAvailability = 0.9;
// A move costs double for a VM with this many times the move's length left to run.
constexpr double kShortRun = 20;
// For each VM of its application that is on another host, as a share of the price of a slow web VM.
constexpr double kSplitShare = 0.1;

bool is_web(const VmSpec& vm) { return vm.profile().service == Service::kWeb; }

}  // namespace

PairPrices::PairPrices(const Fleet& fleet, const PolicySettings& settings, PricedParts parts,
                       const RecentUse& use)
    : fleet_(fleet), settings_(settings), parts_(parts), use_(use), rows_(fleet.host_count()) {}

PairPrices::Column PairPrices::column(VmId vm, Millis left_ms, Millis age_ms) const {
  const std::optional<Millis> deadline = fleet_.spec(vm).profile().deadline_ms;
  return {.vm = vm,
          .size = fleet_.spec(vm).held(),
          .cpus = load_of(vm),
          .hours = to_hours(std::min(left_ms, kHorizon)),
          .left_ms = left_ms,
          .slack_ms = deadline ? *deadline - age_ms - left_ms : kNever};
}

void PairPrices::recount(HostId host) {
  Row& row = rows_[host];
  row = {.planned = row.planned};
  for_each_staying(fleet_, host, [&](VmId vm) {
    const VmSpec& spec = fleet_.spec(vm);
    row.cpus += load_of(vm);
    row.size += size_on(vm, host);
    ++(is_web(spec) ? row.web_vms : row.other_vms);
    if (!spec.profile().application.empty()) ++row.applications[spec.profile().application];
  });
  const auto leaving =
      std::ranges::count_if(fleet_.vms_on(host), [&](VmId vm) { return fleet_.has_target(vm); });
  row.operations = static_cast<int>(leaving + std::ssize(fleet_.vms_bound_for(host)));
}

void PairPrices::forget_planned_operations() {
  for (Row& row : rows_) row.planned = 0;
}

// It rises quickly and falls slowly.
double PairPrices::load_of(VmId vm) const {
  return std::max(use_.mean(vm, kSamplesKept), use_.mean(vm, kRisingSamples));
}

double PairPrices::size_on(VmId vm, HostId host) const {
  const Resources& size = fleet_.spec(vm).size;
  return std::max(
      {ratio(size.cpus, fleet_.capacity(host).cpus), ratio(size.memory, fleet_.capacity(host).memory), 1e-9});
}

double PairPrices::outage_price(VmId vm) const {
  return is_web(fleet_.spec(vm)) ? settings_.prices.web_down_per_hour : settings_.prices.batch_wait_per_hour;
}

double PairPrices::price(const Column& column, HostId host) const {
  const Row& row = rows_[host];
  const bool resident = destination(fleet_, column.vm) == host;
  Company others{row.cpus, row.web_vms, row.other_vms};
  if (resident) {
    others.cpus -= column.cpus;
    --(is_web(fleet_.spec(column.vm)) ? others.web_vms : others.other_vms);
  }
  const double other_size = row.size - (resident ? size_on(column.vm, host) : 0);
  return energy_per_hour(column, host, others.cpus, other_size) * column.hours +
         (parts_.service ? service_price(column, host, others, resident) : 0) +
         (parts_.overheads && !resident ? overhead_price(column, host) : 0);
}

// A VM pays for the power that it adds, and for its share of keeping the host on.
double PairPrices::energy_per_hour(const Column& column, HostId host, double other_cpus,
                                   double other_size) const {
  const HostSpec& spec = fleet_.spec(host);
  const double per_watt = settings_.prices.per_kwh / 1000;
  const double size = size_on(column.vm, host);
  const double added = watts_for(spec, other_cpus + column.cpus) - watts_for(spec, other_cpus);
  return added * per_watt +
         (watts_for(spec, 0) * per_watt + spec.cost_per_hour) * size / (size + std::max(other_size, 0.0));
}

// VMs other than web ones are taken to slow down from the upper threshold, since load varies.
double PairPrices::strain_per_hour(const Company& company, HostId host) const {
  const Prices& prices = settings_.prices;
  const double load = company.cpus / to_cpus(fleet_.spec(host).size.cpus);
  double web = load > kWebSlowLoad ? prices.web_slow_per_hour : 0;
  if (load > kWebVerySlowLoad) web = prices.web_very_slow_per_hour;
  const double slowdown = std::max(load / settings_.power.thresholds.upper - 1, 0.0);
  return company.web_vms * web +
         (company.web_vms + company.other_vms) * slowdown * prices.batch_wait_per_hour;
}

double PairPrices::service_price(const Column& column, HostId host, const Company& others,
                                 bool resident) const {
  const VmSpec& vm = fleet_.spec(column.vm);
  const HostSpec& spec = fleet_.spec(host);
  Company all = others;
  all.cpus += column.cpus;
  ++(is_web(vm) ? all.web_vms : all.other_vms);
  double per_hour = strain_per_hour(all, host) - strain_per_hour(others, host);

  const bool unusable = spec.availability <= kUnusableAvailability || fleet_.failing(host);
  per_hour += (unusable ? 1 : 1 - spec.availability) * outage_price(column.vm);

  // Its peers elsewhere cost the same wherever it goes, so a saving for those here ranks hosts alike.
  const std::map<std::string, int>& applications = rows_[host].applications;
  if (const auto peers = applications.find(vm.profile().application); peers != applications.end())
    per_hour -= (peers->second - (resident ? 1 : 0)) * kSplitShare * settings_.prices.web_slow_per_hour;

  const double slowdown = std::max(all.cpus / to_cpus(spec.size.cpus) - 1, 0.0);
  const Millis creation = fleet_.host_of(column.vm) ? 0 : spec.create_ms;
  const bool misses =
      column.slack_ms >= 0 && column.slack_ms != kNever &&
      slowdown * static_cast<double>(column.left_ms) > static_cast<double>(column.slack_ms - creation);
  return per_hour * column.hours + (misses ? settings_.prices.missed_deadline : 0);
}

double PairPrices::overhead_price(const Column& column, HostId host) const {
  const HostSpec& spec = fleet_.spec(host);
  const HostId from = fleet_.host_of(column.vm);
  const double busy_price = settings_.prices.batch_wait_per_hour;
  const int under_way = rows_[host].operations + rows_[host].planned;
  if (!from) return to_hours(spec.create_ms) * (outage_price(column.vm) + under_way * busy_price);

  const MigrationEstimate move =
      estimate_migration(fleet_.spec(column.vm), fleet_.spec(from), spec, settings_.migration);
  const double shortness = kShortRun * ratio(move.total_ms, std::max<Millis>(column.left_ms, 1));
  return to_hours(move.total_ms) * busy_price * (1 + shortness + under_way) +
         to_hours(move.downtime_ms) * outage_price(column.vm);
}

}  // namespace berth
