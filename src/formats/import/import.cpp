#include "formats/import/import.h"

#include <array>

#include "base/error.h"
#include "formats/import/importers.h"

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

}  // namespace

std::span<const ImportFormat> import_formats() { return kFormats; }

ImportSummary import_trace(const ImportFormat& format, const ImportRequest& request) {
  std::error_code ignored;
  const bool dir_existed = std::filesystem::exists(std::filesystem::symlink_status(request.dir, ignored));
  try {
    return format.convert(request);
  } catch (const InputError&) {
    if (!dir_existed) std::filesystem::remove(request.dir, ignored);
    throw;
  }
}

}  // namespace berth
