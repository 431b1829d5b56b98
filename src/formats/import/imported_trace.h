// The output of an importer, which takes VMs one at a time and writes each at once.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import/host_list.h"
#include "formats/import/import.h"
#include "formats/name_index.h"
#include "formats/table/time_span.h"
#include "formats/trace/trace_writer.h"

namespace berth {

// Refuses what read_trace would refuse, so that every imported trace loads.
class ImportedTrace {
 public:
  // The traits may only name what is known when a VM is requested.
  ImportedTrace(const ImportRequest& request, TraceWriter::Columns columns);

  // `place` says where the VM is in the source, and is called only for an error.
  void add(const TraceVm& vm, std::span<const std::string_view> traits,
           const std::function<std::string()>& place);

  void skip(std::string_view what, std::size_t count = 1);
  void assume(std::string sentence);

  // Adds the hosts and puts the files in place. Any `usage` has a column per VM, in the order added.
  ImportSummary commit(HostModel model, const UsageTable& usage = {});

 private:
  const ImportRequest& request_;
  TraceWriter writer_;
  NameIndex ids_;
  TimeSpan span_;
  HostDemand demand_;
  ImportSummary summary_;
};

}  // namespace berth
