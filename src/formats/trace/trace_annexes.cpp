#include "formats/trace/trace_annexes.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/snapshot/snapshot_writer.h"
#include "formats/table/csv.h"
#include "formats/trace/trace_files.h"
#include "formats/trace/trace_words.h"
#include "formats/values.h"

namespace berth {
namespace {

std::string rules_text(const Trace& trace) {
  Snapshot names;
  for (const HostSpec& host : trace.hosts) names.hosts.add({.spec = {.name = host.name}});
  for (const TraceVm& vm : trace.vms) names.vms.add({.spec = {.name = vm.spec.name}});
  std::vector<std::string> rules;
  for (const Rule& rule : trace.rules) rules.push_back(rule_json(rule, names));
  return fmt::format("{{\"version\": 1, \"rules\": [\n  {}\n]}}\n", fmt::join(rules, ",\n  "));
}

void add_period(std::string& text, const Trace& trace, std::string_view subject, Millis start, Millis end,
                std::string_view fact) {
  const auto time_text = trace.dated ? iso_time_text : seconds_text;
  append_cell(text, subject);
  text += fmt::format(",{},{},", time_text(start), time_text(end));
  append_cell(text, fact);
  text += '\n';
}

std::string placements_text(const Trace& trace) {
  std::string text = "vm,start,end,host\n";
  for (const auto& [vm, start, end, host] : trace.placements)
    add_period(text, trace, trace.vms[vm].spec.name, start, end, trace.hosts[host].name);
  return text;
}

std::string host_states_text(const Trace& trace) {
  std::string text = "host,start,end,state\n";
  for (const auto& [host, start, end, state] : trace.host_periods) {
    add_period(text, trace, trace.hosts[host].name, start, end,
               kRecordedStateCells.at(static_cast<std::size_t>(state)));
  }
  return text;
}

std::string caveats_text(const Trace& trace) {
  std::string text;
  for (std::string sentence : trace.caveats) {
    std::ranges::replace_if(sentence, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text += sentence + '\n';
  }
  return text;
}

}  // namespace

std::vector<TraceAnnex> annexes_of(const Trace& trace) {
  std::vector<TraceAnnex> annexes;
  if (trace.campaign) annexes = campaign_annexes(*trace.campaign, trace.dated);
  if (!trace.rules.empty()) annexes.push_back({kRulesFile, rules_text(trace)});
  if (!trace.placements.empty()) annexes.push_back({kPlacementsFile, placements_text(trace)});
  if (!trace.host_periods.empty()) annexes.push_back({kHostStatesFile, host_states_text(trace)});
  if (!trace.caveats.empty()) annexes.push_back({kCaveatsFile, caveats_text(trace)});
  if (trace.synthetic) {
    annexes.push_back({kSyntheticMarker,
                       "Berth generated this trace. While this file is here, reports label it synthetic.\n"});
  }
  if (trace.survivors_only) {
    annexes.push_back({kSurvivorsMarker,
                       "This trace lacks VMs that were deleted unseen. While this file is here, reports say "
                       "so.\n"});
  }
  return annexes;
}

}  // namespace berth
