#include <fmt/core.h>

#include "report/answers/answers.h"
#include "report/answers/layout.h"
#include "report/answers/power_saving.h"
#include "report/answers/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

constexpr std::size_t kUsualActions = 50;
constexpr std::size_t kUsualWaits = 8;

std::string blockers_section(const Inquiry& inquiry, const std::vector<Blocker>& blockers) {
  if (blockers.empty()) return "";
  return list_section("Blocked", blockers.size(), list_limit(inquiry), [&](std::size_t index) {
    const Blocker& blocker = blockers[index];
    const bool names_subject = blocker.reason.starts_with(blocker.subject + ' ');
    const std::string text =
        paragraph((names_subject ? "" : blocker.subject + ": ") + blocker.reason, "  - ");
    return blocker.remedy.empty() ? text : text + paragraph(blocker.remedy, "    To unblock: ");
  });
}

// "after 1, 4-9 and 12", counting from 1.
std::string order_text(std::vector<std::size_t> after, std::size_t most_runs) {
  if (after.empty()) return "";
  std::ranges::sort(after);
  std::vector<std::string> runs;
  std::size_t first = 0;
  while (first < after.size() && runs.size() < most_runs) {
    std::size_t last = first;
    while (last + 1 < after.size() && after[last + 1] == after[last] + 1) ++last;
    if (last == first + 1) last = first;
    runs.push_back(last == first ? std::to_string(after[first] + 1)
                                 : fmt::format("{}-{}", after[first] + 1, after[last] + 1));
    first = last + 1;
  }
  if (first < after.size()) runs.push_back(whole_text(after.size() - first) + " more");
  return "after " + list_text(runs);
}

std::string actions_section(const Inquiry& inquiry, const ExplainedPlan& plan) {
  const std::vector<Action>& actions = plan.plan.actions;
  std::string title = "Actions";
  if (actions.size() > 1 && plan.estimate_ms > 0) {
    title += fmt::format(" ({} in all, with independent ones run together)", estimate_text(plan.estimate_ms));
  }
  const std::size_t limit = list_limit(inquiry, kUsualActions);
  const std::size_t digits = std::to_string(std::min(actions.size(), limit)).size();
  return list_section(title, actions.size(), limit, [&](std::size_t index) {
    const Action& action = actions[index];
    const std::string number = fmt::format("  {:>{}}. ", index + 1, digits);
    const std::string order = order_text(action.after, list_limit(inquiry, kUsualWaits));
    return paragraph(action_headline(inquiry.snapshot, action, order), number) +
           paragraph(action.reason, std::string(number.size() + 2, ' '));
  });
}

std::string transition(const std::string& before, const std::string& after) {
  return before == after ? after : before + " -> " + after;
}

Row host_row(const std::string& name, const HostFigures& before, const HostFigures& after) {
  Row row{{name, transition(std::string(state_name(before.state)), std::string(state_name(after.state)))}};
  const std::vector<std::string> was = figure_cells(before);
  const std::vector<std::string> now = figure_cells(after);
  for (std::size_t index = 0; index < was.size(); ++index)
    row.cells.push_back(transition(was[index], now[index]));
  return row;
}

std::string hosts_section(const Inquiry& inquiry, const ExplainedPlan& plan) {
  const std::size_t limit = list_limit(inquiry);
  const bool acts = !plan.plan.actions.empty();
  const bool only_changed = acts && plan.before.size() > limit;
  Table table{.columns = {{"Host", Align::kLeft}, {"State", Align::kLeft}}};
  add_figure_columns(table);
  for (const HostId host : plan.before.ids()) {
    if (only_changed && plan.before[host] == plan.after[host]) continue;
    table.rows.push_back(
        host_row(inquiry.snapshot.hosts[host].spec.name, plan.before[host], plan.after[host]));
  }
  std::string title = acts ? "Hosts, before -> after" : "Hosts";
  if (only_changed && table.rows.size() < plan.before.size()) {
    title += fmt::format(" (the {} of {} that change)", whole_text(table.rows.size()),
                         whole_text(plan.before.size()));
  }
  return capped_table_section(title, std::move(table), limit);
}

std::string costs_section(const std::vector<CostChange>& costs) {
  Table table{.columns = {{"Term", Align::kLeft}, {"Before"}, {"After"}}};
  for (const CostChange& cost : costs) {
    if (cost.before == 0 && cost.after == 0) continue;
    const bool counts = cost.before == std::round(cost.before) && cost.after == std::round(cost.after);
    const int decimals = counts ? 0 : 2;
    table.rows.push_back(
        {{cost.term, number_text(cost.before, decimals), number_text(cost.after, decimals)}});
  }
  return table_section("Costs, most important first", table);
}

std::string stopped_section(const Inquiry& inquiry, const std::vector<VmId>& stopped) {
  const std::string title = std::string("Stopped VMs and templates left on drained hosts") +
                            (inquiry.settings.move_stopped ? "" : " (--move-stopped moves them too)");
  return list_section(title, stopped.size(), list_limit(inquiry), [&](std::size_t index) {
    const SnapshotVm& vm = inquiry.snapshot.vms[stopped[index]];
    return paragraph(vm.spec.label() + " on " + inquiry.snapshot.hosts[vm.host].spec.name, "  - ");
  });
}

}  // namespace

std::string plan_text(const Inquiry& inquiry, const ExplainedPlan& plan) {
  std::string text = paragraph(plan.summary);
  text += blockers_section(inquiry, plan.blockers);
  text += actions_section(inquiry, plan);
  text += hosts_section(inquiry, plan);
  if (inquiry.settings.goal == Goal::kPack && !plan.plan.actions.empty())
    text += power_section(power_saving(inquiry.snapshot, plan));
  text += costs_section(plan.costs);
  text += failover_section(plan.plan.actions.empty() ? "Failover: " : "Failover afterwards: ", plan.failover);
  text += stopped_section(inquiry, plan.stopped_left);
  return text + bullet_section("Notes", plan.plan.notes, list_limit(inquiry));
}

}  // namespace berth
