// What `berth import` and `berth export` say of the trace that they wrote. Each ends with a newline.
#pragma once

#include <string>
#include <string_view>

#include "formats/import/import.h"
#include "formats/trace/trace_writer.h"

namespace berth {

std::string import_text(const ImportSummary& summary, const std::string& dir);
std::string import_json(const ImportSummary& summary, const std::string& dir, std::string_view format);

struct ExportSummary {
  std::string dir;
  const Trace* trace = nullptr;  // Null if nothing was written.
  std::string reason;            // Why it starts where it does, or why there is none.
  Millis complete_from = 0;
  bool cut_short = false;
};

std::string export_text(const ExportSummary& summary);
std::string export_json(const ExportSummary& summary);

}  // namespace berth
