#include "formats/import/imported_trace.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace berth {

ImportedTrace::ImportedTrace(const ImportRequest& request, TraceWriter::Columns columns)
    : request_(request), writer_(request.dir, std::move(columns)) {}

void ImportedTrace::add(const TraceVm& vm, std::span<const std::string_view> traits,
                        const std::function<std::string()>& place) {
  // A published trace cannot be corrected by its user, so one such row does not stop the import.
  if (vm.start && vm.end && *vm.end < *vm.start) {
    skip("VMs that end before they start");
    return;
  }
  const std::string& id = vm.spec.name;
  if (!ids_.add(id).is_new) throw InputError(place(), "the VM id " + in_quotes(id) + " is a duplicate");
  // The header takes a line.
  if (ids_.size() == limits::kLines)
    throw InputError(place(), fmt::format("there are more VMs than the limit of {} lines", limits::kLines));
  try {
    if (vm.start) span_.include(*vm.start);
    if (vm.end) span_.include(*vm.end);
  } catch (const InputError& error) {
    throw InputError(place(), fmt::format("the VM {} {}", in_quotes(id), error.what()));
  }
  demand_.add(vm);
  writer_.add_vm(vm, traits, vm.host ? host_name(vm.host) : "");
  summary_.already_running += vm.start ? 0 : 1;
  summary_.still_running += vm.end ? 0 : 1;
}

void ImportedTrace::skip(std::string_view what, std::size_t count) {
  if (count > 0) summary_.skipped[std::string(what)] += count;
}

void ImportedTrace::assume(std::string sentence) { summary_.assumptions.push_back(std::move(sentence)); }

ImportSummary ImportedTrace::commit(HostModel model, const UsageTable& usage) {
  const std::string source = request_.source.string();
  if (ids_.size() == 0) {
    std::string cause = "holds no usable VMs";
    for (const auto& [what, count] : summary_.skipped) cause += fmt::format("; {}: {}", what, count);
    throw InputError(source, cause);
  }
  std::vector<std::string> usage_names;
  if (!usage.times.empty()) {
    span_.include(usage.times.front());
    span_.include(usage.end);
    for (const std::uint32_t vm : usage.vms) usage_names.emplace_back(ids_.name(vm));
  }
  if (span_.empty())
    throw InputError(source, "no VM starts or ends within it, so there is no time to replay");

  const std::vector<HostSpec> hosts = make_hosts(std::move(model), request_, demand_, summary_.assumptions);
  writer_.commit(hosts, usage, usage_names);
  summary_.vms = ids_.size();
  summary_.hosts = hosts.size();
  summary_.span_ms = span_.last() - span_.first();
  return summary_;
}

}  // namespace berth
