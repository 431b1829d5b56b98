// The importers. Each is defined in the file of its name and listed in import.cpp.
#pragma once

#include "formats/import/import.h"

namespace berth {

ImportSummary import_alibaba(const ImportRequest& request);
ImportSummary import_azure(const ImportRequest& request);
ImportSummary import_azure_packing(const ImportRequest& request);
ImportSummary import_bitbrains(const ImportRequest& request);
ImportSummary import_huawei(const ImportRequest& request);
ImportSummary import_planetlab(const ImportRequest& request);

}  // namespace berth
