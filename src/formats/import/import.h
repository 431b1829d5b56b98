// Converts published traces to trace folders; see docs/import.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace berth {

struct ImportRequest {
  std::filesystem::path source;
  std::filesystem::path dir;
  // Each overrides what the format would assume.
  std::optional<std::size_t> hosts;
  std::optional<MilliCpus> host_cpus;
  std::optional<Mebibytes> host_memory;
  std::optional<std::int64_t> machine;  // For formats that size VMs per machine type.
};

struct ImportSummary {
  std::size_t vms = 0;
  std::size_t already_running = 0;
  std::size_t still_running = 0;
  std::size_t hosts = 0;
  Millis span_ms = 0;
  // How much of the source was left out, by a phrase such as "VMs that end before they start".
  std::map<std::string, std::size_t, std::less<>> skipped;
  std::vector<std::string> assumptions;  // Sentences.
};

struct ImportFormat {
  std::string_view name;
  std::string_view source;  // What the source is, for the help.
  ImportSummary (*convert)(const ImportRequest&);
  bool has_machine_types = false;
};

std::span<const ImportFormat> import_formats();

// Replaces any trace in `request.dir`, or throws InputError and changes nothing.
ImportSummary import_trace(const ImportFormat& format, const ImportRequest& request);

}  // namespace berth
