#include "report/checkup.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/document.h"
#include "report/terminal.h"
#include "report/text.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;

const char* verdict_name(Verdict verdict) {
  constexpr std::array kNames{"good", "warning", "bad"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Style style_of(Verdict verdict) {
  constexpr std::array kStyles{Style::kGood, Style::kWarning, Style::kBad};
  return kStyles.at(static_cast<std::size_t>(verdict));
}

std::string summary_of(const std::vector<Diagnosis>& findings) {
  std::vector<std::string> counts;
  if (const auto bad = std::ranges::count(findings, Verdict::kBad, &Diagnosis::verdict); bad > 0)
    counts.push_back(count_text(bad, "problem"));
  if (const auto doubts = std::ranges::count(findings, Verdict::kWarning, &Diagnosis::verdict); doubts > 0)
    counts.push_back(count_text(doubts, "warning"));
  return counts.empty() ? "All is well." : fmt::format("Found {}.", list_text(counts));
}

}  // namespace

// Lines are not wrapped, so that a fingerprint or a command can be copied.
std::string checkup_text(const std::vector<Diagnosis>& findings) {
  std::string text;
  for (const Diagnosis& found : findings) {
    text += styled(style_of(found.verdict), fmt::format("{:<9}", verdict_name(found.verdict)));
    text += fmt::format("{}: {}\n", printable(found.subject), printable(found.finding));
    if (!found.remedy.empty()) text += fmt::format("{:<9}  -> {}\n", "", printable(found.remedy));
  }
  return text + '\n' + summary_of(findings) + '\n';
}

std::string checkup_json(const std::vector<Diagnosis>& findings) {
  const auto finding_json = [](const Diagnosis& found) {
    return Json{{"verdict", verdict_name(found.verdict)},
                {"subject", found.subject},
                {"finding", found.finding},
                {"remedy", text_or_null(found.remedy)}};
  };
  return document_text({{"summary", summary_of(findings)}, {"findings", array_json(findings, finding_json)}});
}

}  // namespace berth
