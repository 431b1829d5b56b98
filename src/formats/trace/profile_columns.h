// The columns of vms.csv that make up a VmProfile.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/table_reader.h"
#include "formats/trace/trace.h"

namespace berth {

struct ProfileColumn {
  std::string_view name;
  bool is_feature;  // Lifetime prediction sees it too.
  // Reads a cell that has a value. The columns before it have been read.
  void (*read)(TableReader& table, std::size_t column, const VmSpec& vm, VmProfile& profile);
  // Empty for the default.
  std::string (*cell)(const VmProfile& profile);
};

std::span<const ProfileColumn> profile_columns();

// `key` is a heading as `column_key` gives it.
bool is_profile_column(std::string_view key);

// Those in which some VM differs from the default.
std::vector<ProfileColumn> profile_columns_used_by(std::span<const TraceVm> vms);

// Appends the columns that are features to the traits. Each value is spelt in one way, so that 2h and
// 7200 are the same number.
void add_profile_traits(Trace& trace);

}  // namespace berth
