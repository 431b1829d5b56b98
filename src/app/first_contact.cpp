#include "app/first_contact.h"

#include "config/config.h"
#include "config/proposal.h"
#include "config/toml_document.h"

namespace berth {
namespace {

bool has_trust(const Starter& starter) { return !starter.ca_file.empty() || !starter.fingerprints.empty(); }

// By a request with no credential, so that this can be settled before the operator has one.
void confirm_certificates(Starter& starter, const Confirm& confirm) {
  std::vector<std::string> confirmed;
  for (const std::string& address : starter.addresses) {
    if (!address.starts_with("https://")) continue;
    try {
      HttpClient({}).send({.url = address});
    } catch (const UntrustedCertificate& unknown) {
      if (!confirm(address, unknown.fingerprint())) throw;
      confirmed.push_back(unknown.fingerprint());
    }
  }
  if (confirmed.size() == starter.addresses.size()) starter.fingerprints = confirmed;
}

Snapshot look(const Starter& starter, const std::filesystem::path& file, std::vector<std::string>& warnings) {
  const Config config =
      read_config(parse_toml(starter.text(), file.string()), std::filesystem::absolute(file).parent_path());
  return config.connect().inventory->snapshot(Inventory::Look::kThorough, warnings);
}

}  // namespace

Snapshot meet_cluster(Starter& starter, const std::filesystem::path& file, bool take_name,
                      const Confirm& confirm, std::vector<std::string>& warnings) {
  if (!has_trust(starter)) confirm_certificates(starter, confirm);
  Snapshot snapshot;
  try {
    snapshot = look(starter, file, warnings);
  } catch (const UntrustedCertificate& unknown) {
    // Only the adapter knows the address behind a cloud's name.
    if (has_trust(starter) || starter.addresses.size() > 1 ||
        !confirm(starter.addresses.at(0), unknown.fingerprint()))
      throw;
    starter.fingerprints = {unknown.fingerprint()};
    snapshot = look(starter, file, warnings);
  }
  if (take_name && !snapshot.cluster.empty()) starter.cluster = snapshot.cluster;
  starter.proposal = proposed_tables(snapshot);
  return snapshot;
}

}  // namespace berth
