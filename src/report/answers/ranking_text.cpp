// The text of the two answers that rank hosts: for a new VM, and for one that exists.
#include <fmt/core.h>

#include "report/answers/answers.h"
#include "report/answers/layout.h"
#include "report/answers/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

constexpr int kScoreDecimals = 2;

constexpr std::string_view kPackingLegend =
    "Fuller hosts are preferred; --placement spread prefers roomy ones. Fit is the room left, and shape how "
    "much of it suits no usual VM. Extension, occupancy and pinning count against keeping a host from "
    "falling empty, and order favours those listed first.";

struct ListedHost {
  std::string rank;
  const RankedHost* host;
};

std::vector<ListedHost> candidates_of(const HostRanking& ranking) {
  std::vector<ListedHost> candidates;
  for (const RankedHost& host : ranking.best)
    candidates.push_back({whole_text(candidates.size() + 1), &host});
  return candidates;
}

// With the columns that name each candidate and give its score.
Table candidate_table(const Snapshot& snapshot, const std::vector<ListedHost>& candidates) {
  Table table{.columns = {{"#"}, {"Host", Align::kLeft}, {"Score"}}};
  for (const auto& [rank, host] : candidates) {
    table.rows.push_back({{rank, snapshot.hosts[host->host].spec.name + (host->keeps_spare ? "" : " *"),
                           number_text(host->score, kScoreDecimals)}});
  }
  return table;
}

std::string figures_section(std::string_view title, const Snapshot& snapshot,
                            const std::vector<ListedHost>& candidates) {
  Table table = candidate_table(snapshot, candidates);
  add_figure_columns(table);
  bool costs_spare = false;
  for (std::size_t row = 0; row < candidates.size(); ++row) {
    const RankedHost& host = *candidates[row].host;
    std::ranges::move(figure_cells(host.figures), std::back_inserter(table.rows[row].cells));
    costs_spare = costs_spare || !host.keeps_spare;
  }
  return table_section(title, table) +
         (costs_spare ? paragraph("* With the VM there, too little room is left for host failures.") : "");
}

// Terms that are zero for every candidate are left out.
std::string terms_section(const Snapshot& snapshot, const std::vector<ListedHost>& candidates) {
  if (candidates.empty()) return "";
  Table table = candidate_table(snapshot, candidates);
  const std::size_t naming_columns = table.columns.size();
  const std::vector<TermScore>& terms = candidates.front().host->terms;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const auto score = [term](const ListedHost& candidate) { return candidate.host->terms.at(term).score; };
    if (std::ranges::all_of(candidates, [&](const ListedHost& each) { return score(each) == 0; })) continue;
    table.columns.push_back({terms[term].term});
    for (std::size_t row = 0; row < candidates.size(); ++row) {
      table.rows[row].cells.push_back(number_text(score(candidates[row]), kScoreDecimals));
    }
  }
  const std::size_t counted = table.columns.size() - naming_columns;
  if (counted == 1) return paragraph("The scores come from one term: " + table.columns.back().heading + '.');
  if (counted == 0) return "";
  const bool packs = std::ranges::count(terms, kPackTermNames.front(), &TermScore::term) > 0;
  return table_section("What the scores are made of", table) + (packs ? paragraph(kPackingLegend) : "");
}

std::string ranking_sections(const Inquiry& inquiry, const HostRanking& ranking,
                             const std::vector<ListedHost>& candidates) {
  std::string text =
      figures_section("Hosts with the VM on them (a lower score is better)", inquiry.snapshot, candidates);
  if (ranking.fitting > ranking.best.size()) {
    text += fmt::format("  and {} more with room; see --top\n",
                        whole_text(ranking.fitting - ranking.best.size()));
  }
  text += terms_section(inquiry.snapshot, candidates);

  std::vector<std::string> refusals;
  for (const RuledOut& refusal : ranking.ruled_out) refusals.push_back(refusal.text);
  text += bullet_section("Ruled out", refusals, refusals.size());
  return ranking.remedy.empty() ? text : text + '\n' + paragraph(ranking.remedy, "To unblock: ");
}

std::string planned_section(const Inquiry& inquiry, const std::vector<Action>& planned) {
  const std::string plan = fmt::format("A plan with the goal '{}'", goal_name(inquiry.settings.goal));
  if (planned.empty()) return '\n' + paragraph(plan + " leaves it where it is.");
  return list_section(plan + " moves it", planned.size(), planned.size(), [&](std::size_t index) {
    return paragraph(action_headline(inquiry.snapshot, planned[index]), "  - ") +
           paragraph(planned[index].reason, "      ");
  });
}

}  // namespace

std::string placement_text(const Inquiry& inquiry, const HostRanking& ranking) {
  return paragraph(ranking.summary) + ranking_sections(inquiry, ranking, candidates_of(ranking));
}

std::string explanation_text(const Inquiry& inquiry, const VmExplanation& explanation) {
  std::string text = paragraph(explanation.summary);
  text += bullet_section("Why it stays or moves", explanation.facts, list_limit(inquiry));
  text += planned_section(inquiry, explanation.planned);
  text += bullet_section("Other hosts, before anything moves", {explanation.alternatives.summary}, 1);
  std::vector<ListedHost> candidates = candidates_of(explanation.alternatives);
  candidates.insert(candidates.begin(), {"now", &explanation.current});
  return text + ranking_sections(inquiry, explanation.alternatives, candidates);
}

}  // namespace berth
