#include "formats/import/usage_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace/trace_files.h"

namespace berth {

namespace fs = std::filesystem;

std::vector<fs::path> list_vm_files(const fs::path& dir) {
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
  for (const fs::path& path : list_folder(dir)) {
    if (path.filename().string().starts_with('.')) continue;
    std::error_code reported_on_reading;
    (fs::is_directory(path, reported_on_reading) ? folders : files).push_back(path);
  }
  if (!folders.empty() && files.size() <= folders.size())
    throw InputError(dir.string(),
                     "holds folders; import one at a time, such as " + folders.front().string());
  if (files.empty()) throw InputError(dir.string(), "holds no files");
  std::ranges::stable_sort(files, {}, [](const fs::path& file) {
    const std::string stem = file.stem().string();
    return std::ranges::all_of(stem, is_digit) ? stem.size() : 0;
  });
  return files;
}

fs::path unpacked_name(const fs::path& file) {
  return lower_case(file.extension().string()) == ".gz" ? file.stem() : file.filename();
}

void check_usage_size(const fs::path& file, std::size_t vms, std::int64_t steps) {
  if (steps * kSampleStep > limits::kSpan)
    throw InputError(file.string(), "makes the samples span more than the limit of 10 years");
  if (vms >= limits::kColumns || vms * steps > limits::kCells) {
    throw InputError(file.string(), fmt::format("takes cpu.csv past the limit of {} columns or {} cells",
                                                limits::kColumns, limits::kCells));
  }
}

UsageTable add_sampled_vms(const std::vector<SampledVm>& vms, ImportedTrace& trace) {
  if (vms.empty()) return {};
  std::int64_t first = vms.front().first_step;
  std::int64_t end = first + 2;  // cpu.csv needs two rows to show its step.
  for (const SampledVm& vm : vms) {
    first = std::min(first, vm.first_step);
    end = std::max(end, vm.first_step + std::ssize(vm.percents));
    check_usage_size(vm.file, vms.size(), end - first);
  }

  UsageTable usage{.end = end * kSampleStep};
  for (std::int64_t step = first; step < end; ++step) usage.times.push_back(step * kSampleStep);
  usage.percents.assign(usage.times.size() * vms.size(), std::numeric_limits<float>::quiet_NaN());
  if (std::ranges::any_of(vms, [](const SampledVm& vm) { return !vm.memory_gib.empty(); }))
    usage.memory_gib.assign(usage.percents.size(), std::numeric_limits<float>::quiet_NaN());
  for (std::uint32_t column = 0; column < vms.size(); ++column) {
    const SampledVm& sampled = vms[column];
    const auto fill_column = [&](std::vector<float>& cells, const std::vector<float>& values) {
      std::int64_t row = sampled.first_step - first;
      for (const float value : values) cells[row++ * vms.size() + column] = value;
    };
    fill_column(usage.percents, sampled.percents);
    fill_column(usage.memory_gib, sampled.memory_gib);
    usage.vms.push_back(column);

    // Clocks differ, so missing one step at either edge does not show that a VM came or went.
    TraceVm vm{.spec = sampled.spec, .host = sampled.host};
    if (sampled.first_step > first + 1) vm.start = sampled.first_step * kSampleStep;
    const std::int64_t end_step = sampled.first_step + std::ssize(sampled.percents);
    if (end_step < end - 1) vm.end = end_step * kSampleStep;
    trace.add(vm, {}, [&] { return sampled.file.string(); });
  }
  return usage;
}

}  // namespace berth
