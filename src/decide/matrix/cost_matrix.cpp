#include "decide/matrix/cost_matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

namespace berth {
namespace {

constexpr float kInfinite = std::numeric_limits<float>::infinity();
// In a fleet too large for this, the VMs that cost most per cpu where they are get the columns.
constexpr std::size_t kMaxCells = 200'000;

class CostMatrix {
 public:
  CostMatrix(PowerDraft& draft, const PairPrices& prices, std::vector<PairPrices::Column> columns)
      : draft_(draft),
        prices_(prices),
        hosts_(draft.open_hosts().begin(), draft.open_hosts().end()),
        columns_(std::move(columns)) {
    if (const std::size_t most = kMaxCells / hosts_.size() + 1; columns_.size() > most) {
      std::ranges::stable_sort(columns_, std::greater(), [this](const auto& column) {
        return ratio(staying_price(column), std::max<MilliCpus>(column.size.cpus, 1));
      });
      columns_.resize(most);
    }
    cells_.resize(columns_.size() * hosts_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (std::size_t row = 0; row < hosts_.size(); ++row) update(column, row);
      staying_.push_back(staying_price(columns_[column]));
      cheapest_.push_back(cheapest_row(column));
    }
  }

  bool improve() {
    std::pair<float, std::size_t> best(0, 0);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const float gain = staying_[column] - cells(column)[cheapest_[column]];
      if (gain > best.first && draft_.movable(columns_[column].vm)) best = {gain, column};
    }
    const auto [gain, column] = best;
    if (gain == 0) return false;

    const VmId vm = columns_[column].vm;
    const HostId from = draft_.fleet().host_of(vm);
    const HostId to = hosts_[cheapest_[column]];
    if (!draft_.move(vm, to)) {
      cells(column)[cheapest_[column]] = kInfinite;
      cheapest_[column] = cheapest_row(column);
      return true;
    }
    draft_.explain(fmt::format("it costs {:.2g} less on {}", gain, draft_.fleet().spec(to).name));
    for (const HostId host : {from, to}) update_row(host);
    return true;
  }

 private:
  std::span<float> cells(std::size_t column) {
    return std::span(cells_).subspan(column * hosts_.size(), hosts_.size());
  }
  std::size_t cheapest_row(std::size_t column) {
    return std::ranges::min_element(cells(column)) - cells(column).begin();
  }
  float staying_price(const PairPrices::Column& column) const {
    return static_cast<float>(prices_.price(column, draft_.fleet().host_of(column.vm)));
  }

  void update(std::size_t column, std::size_t row) {
    // In a full fleet the first test settles most cells.
    const bool fits = draft_.fleet().free(hosts_[row]).covers(columns_[column].size) &&
                      draft_.can_take(columns_[column].vm, hosts_[row]);
    cells(column)[row] = fits ? static_cast<float>(prices_.price(columns_[column], hosts_[row])) : kInfinite;
  }

  void update_row(HostId host) {
    const std::size_t row = std::ranges::find(hosts_, host) - hosts_.begin();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (draft_.fleet().host_of(columns_[column].vm) == host)
        staying_[column] = staying_price(columns_[column]);
      if (row == hosts_.size()) continue;
      update(column, row);
      if (cheapest_[column] == row || cells(column)[row] < cells(column)[cheapest_[column]])
        cheapest_[column] = cheapest_[column] == row ? cheapest_row(column) : row;
    }
  }

  PowerDraft& draft_;
  const PairPrices& prices_;
  std::vector<HostId> hosts_;
  std::vector<PairPrices::Column> columns_;
  std::vector<float> cells_;           // Column by column.
  std::vector<float> staying_;         // For each column, the price where the VM is,
  std::vector<std::size_t> cheapest_;  // and its cheapest other row.
};

}  // namespace

void take_best_improvements(PowerDraft& draft, const PairPrices& prices,
                            std::vector<PairPrices::Column> columns) {
  if (draft.open_hosts().empty()) return;
  CostMatrix matrix(draft, prices, std::move(columns));
  while (draft.draft().moves_left() > 0 && matrix.improve()) {
  }
}

}  // namespace berth
