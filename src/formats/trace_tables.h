// The steps of read_trace, one per file, and what they share.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table_reader.h"
#include "formats/time_span.h"
#include "formats/trace.h"
#include "formats/unique_ids.h"

namespace berth {

struct TraceDraft {
  Trace trace;
  UniqueIds host_ids;
  UniqueIds vm_ids;
  TimeSpan span;
  std::vector<std::string> warnings;
};

// Each step needs the ones above it.
void read_hosts_table(const std::filesystem::path& path, TraceDraft& draft);
void read_vms_table(const std::filesystem::path& path, TraceDraft& draft);
void read_usage_table(const std::filesystem::path& path, TraceDraft& draft);
void read_memory_table(const std::filesystem::path& path, TraceDraft& draft);
void read_failures_table(const std::filesystem::path& path, TraceDraft& draft);

// The host that a cell names, or none if it has no value. Throws InputError for an unknown one.
HostId read_host_id(const TableReader& table, std::size_t column, const NameIndex& hosts);

void warn_of_unknown_columns(const TableReader& table, std::span<const std::string_view> known,
                             std::vector<std::string>& warnings);

// "; did you mean migratable?" if `heading` is nearly one of `known` that the table lacks.
std::string spelling_hint(const TableReader& table, std::string_view heading,
                          std::span<const std::string_view> known);

}  // namespace berth
