// Calls to the cluster's API, through whichever of its nodes answers.
#pragma once

#include <string>
#include <vector>

#include "platforms/proxmox/settings.h"

namespace berth::proxmox {

// A reply that is not ok. Proxmox answers 500 for faults and refusals alike, and only the words differ.
class Rejection : public RemoteError {
 public:
  Rejection(const RemoteError& error, int status) : RemoteError(error), status_(status) {}

  int status() const { return status_; }
  bool says(std::string_view words) const;
  // This release has no such call.
  bool is_unknown_call() const { return status_ == 501; }

 private:
  int status_;
};

class Api {
 public:
  explicit Api(const Settings& settings);

  // Calls `read` with the reply's data. It falls back on the other addresses.
  template <typename Read>
  auto get(const std::string& path, const HttpFields& query, const Read& read) {
    const std::string body = fetch(query.empty() ? path : path + '?' + form_encoded(query));
    return read_reply(body, url() + " " + path,
                      [&](const JsonValue& root) { return read(member(root, "data")); });
  }

  // Writes are sent once, since one without an answer may have been done. This returns the task's id.
  std::string post(const std::string& path, const HttpFields& form);
  void remove(const std::string& path);

  const std::string& token_id() const { return settings_.token_id; }
  const Settings& settings() const { return settings_; }
  // The address in use, which stays so until it fails.
  const std::string& url() const { return settings_.addresses[current_].url; }
  void use_next_address() { current_ = (current_ + 1) % clients_.size(); }

 private:
  std::string fetch(const std::string& target);
  std::string send(const std::string& method, const std::string& target, const std::string& form);

  Settings settings_;
  std::vector<HttpClient> clients_;
  std::size_t current_ = 0;
};

std::string node_path(const std::string& node);

// What to blame when no single address is at fault.
inline constexpr const char* kPlatform = "Proxmox";

}  // namespace berth::proxmox
