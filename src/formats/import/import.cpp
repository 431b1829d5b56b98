#include "formats/import/import.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/error.h"
#include "formats/import/importers.h"
#include "formats/trace/trace_files.h"

namespace berth {
namespace {

constexpr std::array<ImportFormat, 6> kFormats{{
    {"azure", "vmtable.csv.gz of the Azure Public Dataset, 2017 or 2019", import_azure},
    {"azure-packing", "The SQLite file of the Azure Trace for Packing 2020", import_azure_packing, true},
    {"huawei", "Huawei-East-1.csv", import_huawei},
    {"alibaba", "disaggregated_DLRM_trace.csv of Alibaba's cluster-trace-gpu-v2025", import_alibaba},
    {"planetlab", "One day's folder of the PlanetLab traces", import_planetlab},
    {"bitbrains", "One month's folder of the Bitbrains traces (GWA-T-12)", import_bitbrains},
}};

void refuse_to_spoil_source(const ImportRequest& request) {
  std::error_code absent;
  if (!std::filesystem::is_directory(request.dir, absent)) return;
  std::vector<std::filesystem::path> changed{request.dir};
  for (const std::string_view name : kTraceFiles)
    std::ranges::copy(find_trace_files(request.dir, name), std::back_inserter(changed));
  for (const std::filesystem::path& path : changed) {
    if (std::filesystem::equivalent(path, request.source, absent))
      throw InputError(request.source.string(), "the trace would be written over it; choose another folder");
  }
}

}  // namespace

std::span<const ImportFormat> import_formats() { return kFormats; }

ImportSummary import_trace(const ImportFormat& format, const ImportRequest& request) {
  refuse_to_spoil_source(request);
  return format.convert(request);
}

}  // namespace berth
