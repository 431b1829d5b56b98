#include <fmt/core.h>

#include "report/answers/answers.h"
#include "report/answers/layout.h"
#include "report/answers/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

constexpr std::size_t kUsualVmsNamed = 5;

std::string hosts_section(const Inquiry& inquiry, std::vector<HostRoom> hosts) {
  std::ranges::stable_sort(hosts, std::greater(), &HostRoom::more_vms);
  Table table{.columns = {{"Host", Align::kLeft},
                          {"State", Align::kLeft},
                          {"More VMs"},
                          {"Beyond that, the host", Align::kLeft}}};
  for (const HostRoom& room : hosts) {
    const SnapshotHost& host = inquiry.snapshot.hosts[room.host];
    table.rows.push_back({{host.spec.name, std::string(state_name(host.state)), whole_text(room.more_vms),
                           room.limit == Misfit::kNone ? kAbsent : std::string(describe(room.limit))}});
  }
  return capped_table_section("Hosts, roomiest first", std::move(table), list_limit(inquiry));
}

std::string outcome_text(const Inquiry& inquiry, const FailureOutcome& outcome) {
  const auto names = [&inquiry](const std::vector<VmId>& vms) {
    return vm_list(inquiry.snapshot, vms, list_limit(inquiry, kUsualVmsNamed));
  };
  const std::string tied = "no other host can ever run " + names(outcome.tied);
  if (outcome.without_room.empty()) {
    return outcome.tied.empty() ? "all its VMs restart elsewhere" : tied + "; any others restart elsewhere";
  }
  return "no room for " + names(outcome.without_room) + (outcome.tied.empty() ? "" : "; " + tied);
}

const char* survival_word(const FailureOutcome& outcome) {
  if (!outcome.without_room.empty()) return "no";
  return outcome.tied.empty() ? "yes" : "partly";
}

Row failure_row(const Inquiry& inquiry, const FailureOutcome& outcome) {
  std::vector<std::string> hosts;
  for (const HostId host : outcome.hosts) hosts.push_back(inquiry.snapshot.hosts[host].spec.name);
  return {{list_text(hosts), survival_word(outcome), outcome_text(inquiry, outcome)}};
}

std::string failures_section(const Inquiry& inquiry, const CapacityReport& report) {
  std::vector<const FailureOutcome*> outcomes;
  if (report.fatal_combination) outcomes.push_back(&*report.fatal_combination);
  for (const FailureOutcome& outcome : report.failures) outcomes.push_back(&outcome);
  std::ranges::stable_sort(outcomes, std::greater(), [](const FailureOutcome* outcome) {
    return std::pair(outcome->without_room.size(), outcome->tied.size());
  });
  Table table{
      .columns = {{"Failing", Align::kLeft}, {"Survivable", Align::kLeft}, {"Outcome", Align::kLeft}}};
  for (const FailureOutcome* outcome : outcomes) table.rows.push_back(failure_row(inquiry, *outcome));
  return capped_table_section("Host failures today, worst first", std::move(table), list_limit(inquiry));
}

}  // namespace

std::string capacity_text(const Inquiry& inquiry, const CapacityReport& report, bool size_assumed) {
  std::string text = paragraph(report.summary);
  if (size_assumed) {
    text +=
        paragraph("The size is the commonest among the running VMs; --cpus and --memory ask about another.");
  }
  if (report.more_vms_on_sleeping_hosts > 0) {
    text += paragraph(fmt::format("Waking the hosts that are off would make room for {} more.",
                                  whole_text(report.more_vms_on_sleeping_hosts)));
  }
  text += hosts_section(inquiry, report.hosts);
  text += failures_section(inquiry, report);
  return text + failover_section("Failover: ", report.failover);
}

}  // namespace berth
