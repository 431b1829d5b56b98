// The steps of read_trace, one per file, and what they share.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/table_reader.h"
#include "formats/table/time_span.h"
#include "formats/table/unique_ids.h"
#include "formats/trace/trace.h"

namespace berth {

struct TraceDraft {
  Trace trace;
  UniqueIds host_ids;
  UniqueIds vm_ids;
  TimeSpan span;
  std::vector<std::string> warnings;
};

struct CampaignPaths {
  std::filesystem::path upgrades;
  std::filesystem::path windows;
  std::optional<std::filesystem::path> history;
};

// Each step needs the ones above it.
void read_hosts_table(const std::filesystem::path& path, TraceDraft& draft);
void read_vms_table(const std::filesystem::path& path, TraceDraft& draft);
void read_usage_table(const std::filesystem::path& path, TraceDraft& draft);
void read_memory_table(const std::filesystem::path& path, TraceDraft& draft);
void read_placements_table(const std::filesystem::path& path, TraceDraft& draft);
void read_host_states_table(const std::filesystem::path& path, TraceDraft& draft);
void read_failures_table(const std::filesystem::path& path, TraceDraft& draft);
void read_rules_file(const std::filesystem::path& path, TraceDraft& draft);
void read_campaign_tables(const CampaignPaths& paths, TraceDraft& draft);

// The tags in a cell, sorted.
std::vector<std::string> read_tag_list(const TableReader& table, std::size_t column);

// The position in `words` of a cell, in any case.
std::size_t read_word(const TableReader& table, std::size_t column, std::span<const std::string_view> words);

// The host that a cell names, or none if it has no value. Throws InputError for an unknown one.
HostId read_host_id(const TableReader& table, std::size_t column, const NameIndex& hosts);
HostId read_required_host(const TableReader& table, std::size_t column, const NameIndex& hosts);

void warn_of_unknown_columns(const TableReader& table, std::span<const std::string_view> known,
                             std::vector<std::string>& warnings);

// "; did you mean migratable?" if `heading` is nearly one of `known` that the table lacks.
std::string spelling_hint(const TableReader& table, std::string_view heading,
                          std::span<const std::string_view> known);

}  // namespace berth
