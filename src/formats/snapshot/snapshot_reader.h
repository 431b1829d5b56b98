#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fleet/snapshot.h"

namespace berth {

struct JsonDocument;

// Reads JSON, plain or gzipped; see docs/snapshots.md. The path `-` is standard input.
// Throws InputError. Adds a line to `warnings` for each kind of thing that is odd but usable.
Snapshot read_snapshot(const std::filesystem::path& path, std::vector<std::string>& warnings);
Snapshot read_snapshot(const JsonDocument& document, std::vector<std::string>& warnings);

}  // namespace berth
