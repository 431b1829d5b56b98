#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "app/serve/alert_book.h"
#include "app/serve/supervisor.h"
#include "report/answers/wording.h"
#include "report/exposition.h"
#include "server/routes/routes.h"
#include "store/pause.h"
#include "store/proposals.h"
#include "store/storage_error.h"

namespace berth::serve {
namespace {

// Samples come cluster by cluster, and the format wants them metric by metric.
class Page {
 public:
  template <typename Number>
  void add(const std::string& name, const char* help, const std::string& labels, Number value) {
    std::string& family = families_[name];
    if (family.empty()) family = metric_heading(name, help);
    family += labels.empty() ? fmt::format("{} {}\n", name, value)
                             : fmt::format("{}{{{}}} {}\n", name, labels, value);
  }

  std::string text() const {
    std::string text;
    for (const auto& [name, family] : families_) text += family;
    return text;
  }

 private:
  std::map<std::string, std::string> families_;
};

std::string cluster_label(const std::string& name) {
  return fmt::format(R"(cluster="{}")", label_value(name));
}

void add_fleet(Page& page, const std::string& labels, const ClusterView& view) {
  page.add("berth_last_look_timestamp_seconds", "When the cluster was last seen.", labels,
           view.time() / kSecond);
  page.add("berth_vms", "VMs of any state.", labels, view.snapshot.vms.size());
  for (int index = 0; index <= static_cast<int>(HostState::kShuttingDown); ++index) {
    const auto state = static_cast<HostState>(index);
    page.add("berth_hosts", "Hosts by state.", fmt::format(R"({},state="{}")", labels, state_name(state)),
             std::ranges::count(view.figures, state, &HostFigures::state));
  }
}

void add_cluster(Page& page, const ClusterBoard& board) {
  const std::string labels = cluster_label(board.name());
  const ClusterBoard::Status status = board.status();
  page.add("berth_cluster_up", "Whether the latest look succeeded.", labels,
           status.looks > 0 && status.problem.empty() ? 1 : 0);
  page.add("berth_cluster_owned", "Whether this replica is the one that acts.", labels, status.owned ? 1 : 0);
  for (const auto& [result, looks, actions] :
       {std::tuple("succeeded", status.looks, status.actions_done),
        std::tuple("failed", status.failed_looks, status.actions_failed)}) {
    const std::string with_result = fmt::format(R"({},result="{}")", labels, result);
    page.add("berth_looks_total", "Looks at the cluster.", with_result, looks);
    page.add("berth_actions_total", "Actions of plans that this replica saw end.", with_result, actions);
  }
  if (const auto view = board.view()) add_fleet(page, labels, *view);
}

// Returns whether the loops can write them too.
bool add_records(Page& page, const Supervisor& supervisor) {
  const auto [pause, open] = supervisor.records().use([](Database& records) {
    return std::pair(current_pause(records), Proposals(records).list({.open_only = true}));
  });
  const std::vector<Alert> alerts = supervisor.alerts();
  const bool can_write = std::ranges::count(alerts, kRecordsFailed, &Alert::kind) == 0;
  page.add("berth_paused", "Whether the service is paused.", "", pause ? 1 : 0);
  for (const std::string& scope : supervisor.scopes()) {
    page.add("berth_pending_plans", "Plans that await approval.", cluster_label(scope),
             std::ranges::count_if(open, [&](const PlanProposal& each) {
               return each.cluster == scope && each.state == PlanProposal::State::kPending;
             }));
    for (const std::string_view severity : Alert::kSeverityNames) {
      page.add("berth_alerts", "Alerts that stand.",
               fmt::format(R"({},severity="{}")", cluster_label(scope), severity),
               std::ranges::count_if(alerts, [&](const Alert& each) {
                 return each.cluster == scope && each.severity_name() == severity;
               }));
    }
  }
  return can_write;
}

std::string metrics_page(const Supervisor& supervisor) {
  Page page;
  for (const auto& board : supervisor.clusters()) add_cluster(page, *board);
  bool records_up = false;
  try {
    records_up = add_records(page, supervisor);
  } catch (const StorageError&) {
    records_up = false;
  }
  page.add("berth_records_up", "Whether the records can be read and written.", "", records_up ? 1 : 0);
  return page.text() + supervisor.service_metrics();
}

}  // namespace

Route metrics_route(const Supervisor& supervisor, std::function<std::string()> listener_metrics) {
  return {.method = "GET",
          .pattern = "/metrics",
          .handle = [&supervisor, more = std::move(listener_metrics)](const Request&) {
            return Response{.body = metrics_page(supervisor) + more(),
                            .content_type = "text/plain; version=0.0.4; charset=utf-8"};
          }};
}

}  // namespace berth::serve
