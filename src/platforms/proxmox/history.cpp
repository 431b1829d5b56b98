#include "platforms/proxmox/history.h"

#include <algorithm>
#include <array>

#include "io/clock.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

struct Timeframe {
  const char* name;
  Millis span_ms;
};

// The longer, the coarser.
constexpr std::array kTimeframes{Timeframe{"hour", kHour}, Timeframe{"day", kDay},
                                 Timeframe{"week", 7 * kDay}, Timeframe{"month", 30 * kDay},
                                 Timeframe{"year", 360 * kDay}};

// Oldest first. A row's time is the end of its step.
template <typename Visit>
void visit_rows(Api& api, const std::string& owner, const char* timeframe, const Visit& visit) {
  try {
    api.get(owner + "/rrddata", {{"timeframe", timeframe}, {"cf", "AVERAGE"}}, [&](const JsonValue& rows) {
      for (const JsonValue& row : rows.items()) visit(member(row, "time").time(), row);
    });
  } catch (const Rejection& rejection) {
    // What is new has no file yet.
    if (!rejection.says("RRD error")) throw;
  }
}

std::optional<LastSeen> last_seen(Api& api, const std::string& owner, std::string_view memory_key) {
  std::optional<LastSeen> seen;
  for (const char* timeframe : {"hour", "week", "year"}) {
    visit_rows(api, owner, timeframe, [&](Millis, const JsonValue& row) {
      if (const auto size = size_at(row, "maxcpu", memory_key)) seen = {*size, number_at(row, "mem") > 0};
    });
    if (seen) break;
  }
  return seen;
}

class Mean {
 public:
  void add(std::optional<std::int64_t> value) {
    sum_ += value.value_or(0);
    count_ += value ? 1 : 0;
  }
  std::optional<std::int64_t> value() const {
    return count_ == 0 ? std::nullopt : std::optional(sum_ / count_);
  }

 private:
  std::int64_t sum_ = 0;
  std::int64_t count_ = 0;
};

// Means over steps that are counted from `from`.
std::vector<LoadSample> coarsened(const std::vector<LoadSample>& samples, Millis from, Millis to,
                                  Millis step_ms) {
  std::map<Millis, std::pair<Mean, Mean>> steps;
  for (const LoadSample& sample : samples) {
    auto& [cpu, memory] = steps[from + (sample.time - from + step_ms - 1) / step_ms * step_ms];
    cpu.add(sample.use.cpu);
    memory.add(sample.use.memory);
  }
  std::vector<LoadSample> means;
  for (const auto& [end, step] : steps) {
    if (end <= to) means.push_back({end, {step.first.value(), step.second.value()}});
  }
  return means;
}

class RrdHistory : public LoadHistory {
 public:
  explicit RrdHistory(std::shared_ptr<Api> api) : api_(std::move(api)) {}

  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& /*snapshot*/, Millis from, Millis to,
                                                      Millis step_ms) override {
    // With a minute's grace, "the last hour" is still that by the time it is asked for.
    const Millis age = wall_clock() - from - kMinute;
    const auto* timeframe = std::find_if(kTimeframes.begin(), kTimeframes.end() - 1,
                                         [&](const Timeframe& frame) { return frame.span_ms >= age; });
    std::map<std::string, std::vector<LoadSample>> loads;
    const Index index = read_index(*api_);
    for (const auto& [id, guest] : index.guests) {
      if (guest.state == VmState::kTemplate) continue;
      std::vector<LoadSample> samples = read(guest, timeframe->name, from, to, step_ms);
      if (!samples.empty()) loads[id] = std::move(samples);
    }
    return loads;
  }

 private:
  std::vector<LoadSample> read(const Guest& guest, const char* timeframe, Millis from, Millis to,
                               Millis step_ms) {
    std::vector<LoadSample> samples;
    Millis previous = -kNever;
    Millis own_step_ms = kNever;
    visit_rows(*api_, guest.path(), timeframe, [&](Millis time, const JsonValue& row) {
      if (time <= previous) return;
      own_step_ms = std::min(own_step_ms, time - std::exchange(previous, time));
      const VmUse use = use_at(row, guest.is_container);
      if (time > from && time <= to && (use.cpu || use.memory)) samples.push_back({time, use});
    });
    return own_step_ms < step_ms ? coarsened(samples, from, to, step_ms) : samples;
  }

  std::shared_ptr<Api> api_;
};

}  // namespace

NodeReport read_node_report(Api& api, const std::string& node) {
  constexpr Millis kFresh = 3 * kMinute;
  NodeReport report;
  std::optional<Millis> reported;
  // The rows go on to the present, so no clock need be compared with another.
  visit_rows(api, node_path(node), "hour", [&](Millis time, const JsonValue& row) {
    if (row.find("memused")) {
      reported = time;
      report.zfs_cache = bytes_at(row, "arcsize");
    }
    report.fresh = reported && time - *reported <= kFresh;
  });
  return report;
}

std::optional<LastSeen> last_seen_node(Api& api, const std::string& node) {
  return last_seen(api, node_path(node), "memtotal");
}

std::optional<LastSeen> last_seen_guest(Api& api, const Guest& guest) {
  return last_seen(api, guest.path(), "maxmem");
}

std::shared_ptr<LoadHistory> make_load_history(std::shared_ptr<Api> api) {
  return std::make_shared<RrdHistory>(std::move(api));
}

}  // namespace berth::proxmox
