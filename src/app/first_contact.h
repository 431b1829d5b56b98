// Meets a cluster for `berth init`.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "config/starter.h"

namespace berth {

// Whether the operator vouches for the certificate that a server showed.
using Confirm = std::function<bool(const std::string& server, const std::string& fingerprint)>;

// Connects as `starter` would from `file`, and adds to it the fingerprints that were confirmed, the
// cluster's own name if `take_name`, and a proposal. No credential goes to an unconfirmed server.
// What it has added stays when it throws.
Snapshot meet_cluster(Starter& starter, const std::filesystem::path& file, bool take_name,
                      const Confirm& confirm, std::vector<std::string>& warnings);

}  // namespace berth
