// Writes trace folders, as plain CSV files that read_trace reads back.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files/output_file.h"
#include "formats/files/output_folder.h"
#include "formats/trace/profile_columns.h"
#include "formats/trace/trace.h"
#include "formats/trace/trace_annexes.h"

namespace berth {

// Creates `dir` if need be, and replaces any trace in it. Throws InputError.
void write_trace(const Trace& trace, const std::filesystem::path& dir);

// Throws an InputError that mentions --force if `dir` holds any file of a trace.
void refuse_to_replace_trace(const std::filesystem::path& dir);

// write_trace for VMs that come one at a time. An older trace stays whole until commit().
class TraceWriter {
 public:
  // What vms.csv has beyond its required columns.
  struct Columns {
    std::vector<std::string> traits;
    std::vector<ProfileColumn> profile;
    bool host = false;
    bool migratable = false;
    bool required_tags = false;
    bool automation = false;
    bool dated = false;  // Times are written as dates, not seconds.
  };

  TraceWriter(const std::filesystem::path& dir, Columns columns);

  // `traits` has a cell for each trait column, and `host` is the name of `vm.host`.
  void add_vm(const TraceVm& vm, std::span<const std::string_view> traits, std::string_view host = {});

  // `usage_names` are the ids of the VMs in `usage.vms`.
  void commit(std::span<const HostSpec> hosts, const UsageTable& usage,
              std::span<const std::string> usage_names, std::span<const HostFailure> failures = {},
              std::span<const TraceAnnex> annexes = {});

 private:
  std::string time_text(Millis time) const;
  void write_usage(OutputFile& file, std::span<const Millis> times, std::span<const float> cells,
                   std::span<const std::string> names) const;
  void write_failures(OutputFile& file, std::span<const HostFailure> failures,
                      std::span<const HostSpec> hosts) const;

  OutputFolder dir_;
  Columns columns_;
  OutputFile vms_;
  std::string row_;
};

}  // namespace berth
