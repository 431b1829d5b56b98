// What the formats with one file of CPU samples per VM have in common.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "formats/import/imported_trace.h"
#include "formats/trace/trace.h"

namespace berth {

inline constexpr Millis kSampleStep = 5 * kMinute;

struct SampledVm {
  VmSpec spec;
  HostId host;
  std::filesystem::path file;
  std::int64_t first_step = 0;    // In steps since time zero.
  std::vector<float> percents;    // One for each step from the first; NaN where unknown.
  std::vector<float> memory_gib;  // Used memory, in the same way. Empty when unknown.
};

// The folder's visible files, with shorter numbers first: 2.csv before 10.csv. Throws InputError if
// there are none.
std::vector<std::filesystem::path> list_vm_files(const std::filesystem::path& dir);

// A file's name without any .gz.
std::filesystem::path unpacked_name(const std::filesystem::path& file);

// Throws InputError, naming `file`, if cpu.csv could not hold so much.
void check_usage_size(const std::filesystem::path& file, std::size_t vms, std::int64_t steps);

// Adds each VM, which runs for as long as it has samples, and returns their usage.
UsageTable add_sampled_vms(const std::vector<SampledVm>& vms, ImportedTrace& trace);

}  // namespace berth
