#include "config/starter.h"

#include <fmt/format.h>

#include <sstream>

namespace berth {
namespace {

constexpr const char* kHead =
    R"(# Berth's configuration. 'berth doctor' checks it, and docs/configuration.md describes every key.
version = 1
# Plans and records carry this name, so give each cluster its own, and keep it.
cluster = {}
# Berth's records, if not in ~/.local/state/berth, or /var/lib/berth for root.
# state = "berth.db"

)";

constexpr const char* kNoProposal = R"([defaults]
# For every host. 'berth init --propose' works these out from the running cluster.
# cpu_overcommit = 1
# memory_overcommit = 1
# reserved_memory_gib = 0
)";

constexpr const char* kTail = R"(
[plan]
# How many hosts may fail at once, with room left for their VMs.
# spare_hosts = 1
# A host that uses more of its cpus is relieved.
# hot_cpu = "85%"
# "berth" fills hosts so that few are needed. "spread" sends VMs to the roomiest.
# placement = "berth"
# A VM that moved this recently moves only for a drain.
# cooldown = "1h"
# "hybrid" and "post" finish any migration, but lose the VM if either host fails meanwhile.
# copy_mode = "pre"

[apply]
# How many migrations may run at once, on one host and in all.
# moves_per_host = 1
# parallel_moves = 4
# Nothing is started in these windows.
# time_zone = "Europe/Berlin"
# blackouts = ["Mon-Fri 08:00-18:00", "2026-12-24..2027-01-01"]

# One host, by its id.
# [hosts.node1]
# rack = "r1"
# keep_on = true

# One VM, by its id or name. The tags berth_advise and berth_ignore do the same.
# [vms.mail]
# automation = "advise"

# The tag berth_apart_databases, on each VM, does the same.
# [[rules]]
# type = "apart"
# vms = ["db1", "db2"]
)";

std::string commented_examples() {
  std::string text = "# Remove the leading # from one of these platforms.\n";
  for (const PlatformInfo& platform : platforms()) {
    std::istringstream lines(platform.starter_table({}));
    text += '\n';
    for (std::string line; std::getline(lines, line);) text += (line.empty() ? "#" : "# ") + line + '\n';
  }
  return text;
}

std::string trust_line(const Starter& starter) {
  if (!starter.ca_file.empty()) return fmt::format("ca_file = {}\n", json_quoted(starter.ca_file));
  if (starter.fingerprints.empty()) return {};
  const std::string why =
      "# Berth talks to no server with another certificate. Update this when one is renewed.\n";
  if (starter.fingerprints.size() == 1)
    return why + fmt::format("fingerprint = \"{}\"\n", starter.fingerprints.front());
  return why + fmt::format("fingerprints = [\n  \"{}\",\n]\n", fmt::join(starter.fingerprints, "\",\n  \""));
}

}  // namespace

std::string Starter::text() const {
  std::string table = platform ? platform->starter_table(addresses) : commented_examples();
  if (platform) {
    const std::size_t heading = table.find(fmt::format("[{}]", platform->name));
    table.insert(table.find('\n', heading) + 1, trust_line(*this));
  }
  return fmt::format(kHead, json_quoted(cluster)) + table + '\n' +
         (proposal.empty() ? kNoProposal : proposal) + kTail;
}

}  // namespace berth
